"""One FalkorDB primary: its connections, and a watch on whether it still is what it was."""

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
    """Calls `on_change` whenever the data behind the address may have been loaded anew."""

    def __init__(self, url: str, patience_seconds: float, on_change: Callable[[], None]) -> None:
        self.url = url
        self.identity: tuple[str, str] | None = None
        self._patience_seconds = patience_seconds
        self._on_change = on_change
        self._pool = BlockingConnectionPool.from_url(
            url,
            max_connections=_MAX_CONNECTIONS,
            timeout=None,
            redis_connect_func=self._on_connect,
            **CLIENT_OPTIONS,
        )
        self._client = Redis(connection_pool=self._pool)
        self._deadlines: set[asyncio.Timeout] = set()
        self._silent_probes = 0
        self._watcher = asyncio.create_task(self._watch())

    def require_answering(self) -> None:
        if self._silent_probes:
            raise unavailable("is not answering")

    @asynccontextmanager
    async def session(self, deadline: asyncio.Timeout) -> AsyncIterator[Send]:
        """One connection. The deadline is brought forward if the server falls silent or is replaced."""
        self.require_answering()
        self._deadlines.add(deadline)
        try:
            link = await self._pool.get_connection()  # type: ignore[no-untyped-call]
            try:
                yield partial(self._send, link)
            except exceptions.ReadOnlyError:
                await self._drop_connections()
                raise
            finally:
                await self._pool.release(link)
        finally:
            self._deadlines.discard(deadline)

    async def close(self) -> None:
        self._watcher.cancel()
        self._abandon_sessions()
        await self._drop_connections()

    async def _send(self, link: AbstractConnection, *command: Word) -> Any:
        await link.send_command(*command)
        return await self._client.parse_response(link, command[0])  # type: ignore[arg-type]

    async def _on_connect(self, link: AbstractConnection) -> None:
        """No connection carries a command before we know whom it reaches."""
        await link.on_connect()
        await self._identify(link)

    async def _identify(self, link: AbstractConnection) -> None:
        info = await self._send(link, "INFO", "server", "replication")
        if info["role"] != "master":  # A replica may lag, or be empty.
            raise exceptions.ReadOnlyError
        # The second part also tells of a spell as a replica, in which all data may have been replaced.
        identity = (str(info["run_id"]), str(info["master_replid"]))
        if identity != self.identity:
            self.identity = identity
            self._on_change()

    async def _watch(self) -> None:
        """Has its own connection, so that a full pool does not pass for silence."""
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
        await self._pool.update_active_connections_for_reconnect()  # type: ignore[no-untyped-call]
        with suppress(exceptions.RedisError, OSError):
            await self._pool.disconnect(inuse_connections=False)
