"""This module provides leases: locks across processes that expire when their holder dies."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from app.domain.model.errors import BackendUnavailable
from app.store.redis.connection import Connection, unavailable
from app.store.redis.shared_values import ALLOW_OOM

_LEASE_MS = 10_000
_RENEW_SECONDS = 2.5
_POLL_SECONDS = 0.02
# Deleting a group takes a lease, and is how an operator makes room on a server that is out of memory.
_TAKE = ALLOW_OOM + "return redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2])"
_IF_HELD = "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call({}) end"
_RENEW = _IF_HELD.format("'PEXPIRE', KEYS[1], ARGV[2]")
_RELEASE = _IF_HELD.format("'DEL', KEYS[1]")


@asynccontextmanager
async def try_lease(connection: Connection, name: str) -> AsyncIterator[bool]:
    """Take a lease if it is free, and yield whether it was. It saves work; guards keep data right."""
    key, token = _key(name), secrets.token_hex(8)
    if not await connection.call("EVAL", _TAKE, 1, key, token, _LEASE_MS):
        yield False
        return

    async def keep() -> None:
        while True:
            await asyncio.sleep(_RENEW_SECONDS)
            with suppress(BackendUnavailable):
                await connection.call("EVAL", _RENEW, 1, key, token, _LEASE_MS)

    keeper = asyncio.create_task(keep())
    try:
        yield True
    finally:
        keeper.cancel()
        with suppress(BackendUnavailable):
            await connection.call("EVAL", _RELEASE, 1, key, token)


@asynccontextmanager
async def lease(connection: Connection, name: str) -> AsyncIterator[None]:
    """Take a lease, waiting until its holder releases it or it expires."""
    deadline = asyncio.get_running_loop().time() + 2 * _LEASE_MS / 1000
    while asyncio.get_running_loop().time() < deadline:
        async with try_lease(connection, name) as held:
            if held:
                yield
                return
        await asyncio.sleep(_POLL_SECONDS)
    raise unavailable("is busy with this group")


async def is_held(connection: Connection, name: str) -> bool:
    return bool(await connection.call("EXISTS", _key(name)))


def _key(name: str) -> str:
    return f"memory:lease:{name}"
