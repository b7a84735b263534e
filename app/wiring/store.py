"""This module opens the connection, and starts the embedded server behind it if there is no outside one."""

import asyncio
from contextlib import AsyncExitStack
from functools import partial

from app.domain.container import memory_limit_bytes
from app.settings.loading import Settings, revealed
from app.store.redis.capacity import Capacity
from app.store.redis.connection import Connection
from app.store.redis.embedded import DirectoryInUse, EmbeddedServer

# The rest is for this process, its search indexes, and the server's fork while it rewrites its log.
_STORE_SHARE_OF_MEMORY = 0.6


async def open_store(settings: Settings, stack: AsyncExitStack, *, may_attach: bool) -> Connection:
    """Connect to the store. With `may_attach`, an embedded server that another process runs is used."""
    if (url := revealed(settings.falkordb_url)) is not None:
        return _connect(url, settings, stack)
    capacity = _capacity(settings)
    server = EmbeddedServer(settings.data_dir, capacity)
    try:
        await stack.enter_async_context(server)
    except DirectoryInUse:
        if not may_attach:
            raise
    connection = _connect(server.url, settings, stack)
    connection.admit_write = partial(capacity.require_room, connection)
    stack.callback(asyncio.create_task(capacity.keep_sync_policy(connection)).cancel)
    return connection


def _capacity(settings: Settings) -> Capacity:
    max_memory = settings.store_max_memory_bytes
    if max_memory is None:
        max_memory = int((memory_limit_bytes() or 0) * _STORE_SHARE_OF_MEMORY)
    return Capacity(settings.data_dir, max_memory, settings.store_min_free_disk_bytes)


def _connect(url: str, settings: Settings, stack: AsyncExitStack) -> Connection:
    connection = Connection(
        url,
        read_timeout_seconds=settings.store_read_timeout_seconds,
        write_timeout_seconds=settings.store_write_timeout_seconds,
    )
    stack.push_async_callback(connection.close)
    return connection
