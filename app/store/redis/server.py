"""This module holds the connections to one primary, and notices when it restarts or stops answering."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from redis import exceptions
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.connection import AbstractConnection
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from app.store.redis.errors import unavailable

type Word = str | bytes | int | float
# Sends one command, always on the same connection.
type Send = Callable[..., Awaitable[Any]]

_MAX_CONNECTIONS = 64
_PROBE_SECONDS = 1.0
# A large commit keeps a healthy server from answering too, so commands under way get longer.
_SILENT_PROBES_TO_ABANDON = 3
CLIENT_OPTIONS: dict[str, Any] = {
    "decode_responses": True,
    "protocol": 2,
    "retry": Retry(NoBackoff(), 0),
    "socket_timeout": None,
    "socket_connect_timeout": 10.0,
}


class Server:
    """A server calls `on_change` whenever the data behind its address may have been reloaded."""

    def __init__(self, url: str, patience_seconds: float, on_change: Callable[[], None]) -> None:
        self.url = url
        self.identity: tuple[str, str] | None = None
        self._patience_seconds = patience_seconds
        self._on_change = on_change
        self._pool = self._new_pool()
        self._reply_parser = Redis(connection_pool=self._pool)
        self._deadlines: set[asyncio.Timeout] = set()
        self._silent_probes = 0
        self._watcher = asyncio.create_task(self._watch())

    def require_answering(self) -> None:
        if self._silent_probes:
            raise unavailable("is not answering")

    @asynccontextmanager
    async def session(self, deadline: asyncio.Timeout) -> AsyncIterator[Send]:
        """Lend one connection. The deadline is brought forward if the server is silent or is replaced."""
        self.require_answering()
        self._deadlines.add(deadline)
        try:
            pool = self._pool
            link = await pool.get_connection()  # type: ignore[no-untyped-call]
            try:
                yield partial(self._send, link)
            except exceptions.ReadOnlyError:
                await self._drop_connections()
                raise
            finally:
                if pool is not self._pool:
                    await link.disconnect(nowait=True)
                await pool.release(link)
        finally:
            self._deadlines.discard(deadline)

    async def close(self) -> None:
        self._watcher.cancel()
        self._abandon_sessions()
        await self._drop_connections()

    def _new_pool(self) -> BlockingConnectionPool:
        return BlockingConnectionPool.from_url(
            self.url,
            max_connections=_MAX_CONNECTIONS,
            timeout=None,
            redis_connect_func=self._on_connect,
            **CLIENT_OPTIONS,
        )

    async def _send(self, link: AbstractConnection, *command: Word) -> Any:
        await link.send_command(*command)
        return await self._reply_parser.parse_response(link, command[0])  # type: ignore[arg-type]

    async def _on_connect(self, link: AbstractConnection) -> None:
        """Identify the server before a new connection carries any command."""
        await link.on_connect()
        await self._identify(link)

    async def _identify(self, link: AbstractConnection) -> None:
        info = await self._send(link, "INFO", "server", "replication")
        if info["role"] != "master":  # A replica may lag, or be empty.
            raise exceptions.ReadOnlyError
        # The second part also tells of a spell as a replica, in which all data may have been replaced.
        identity = (str(info["run_id"]), str(info["master_replid"]))
        if identity != self.identity:
            former, self.identity = self.identity, identity
            self._silent_probes = 0
            self._on_change()
            if former is not None:  # Connections to the former server may be dead without a sign.
                await self._drop_connections()

    async def _watch(self) -> None:
        """Probe the server on a connection of its own, so that a full pool is not taken for silence."""
        link = self._pool.make_connection()  # type: ignore[no-untyped-call]
        try:
            while True:
                if not self._silent_probes:
                    await asyncio.sleep(_PROBE_SECONDS)
                await self._probe(link)
        finally:
            await link.disconnect(nowait=True)

    async def _probe(self, link: AbstractConnection) -> None:
        try:
            async with asyncio.timeout(self._patience_seconds):
                await link.connect()  # type: ignore[no-untyped-call]
                await self._identify(link)
        except (TimeoutError, exceptions.TimeoutError):
            self._silent_probes += 1
            if self._silent_probes >= _SILENT_PROBES_TO_ABANDON:
                self._abandon_sessions()
                await self._drop_connections()
            return
        except (OSError, exceptions.RedisError):
            # Demoted or gone. The address may lead elsewhere by now, while old connections do not.
            await link.disconnect(nowait=True)
            await self._drop_connections()
        self._silent_probes = 0

    def _abandon_sessions(self) -> None:
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(0)

    async def _drop_connections(self) -> None:
        """Start a new pool, and close the old one's connections: idle ones now, the rest after use.

        Closing them within a live pool would race with the commands that are just borrowing them.
        """
        retired, self._pool = self._pool, self._new_pool()
        with suppress(exceptions.RedisError, OSError):
            await retired.disconnect(inuse_connections=False)
