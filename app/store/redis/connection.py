"""This module sends commands to FalkorDB, be it one server, a primary that Sentinels name, or a cluster."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from redis import exceptions

from app.domain.model.errors import BackendUnavailable
from app.store.redis import replication
from app.store.redis.errors import CommandRefused, is_passing, translated, unavailable
from app.store.redis.permissions import missing_rules
from app.store.redis.server import Server, Word
from app.store.redis.topology import SeedClients, Topology, discover
from app.store.redis.url import StoreUrl
from app.telemetry.tracing import inner_span

__all__ = ["CommandRefused", "Connection", "unavailable"]

_REFRESH_SECONDS = 1.0
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.005, 0.1
# A command without a key goes to slot 0's primary.
_KEYLESS = frozenset({"INFO", "GRAPH.CONFIG", "BGREWRITEAOF", "CONFIG"})


class Connection:
    """A connection opens on first use and after every outage. It resends only what a server did not run.

    Every command goes to a primary. After `BackendUnavailable`, a write may or may not have happened.
    """

    def __init__(self, url: str, *, read_timeout_seconds: float, write_timeout_seconds: float) -> None:
        self._url = StoreUrl.parse(url)
        self.read_timeout_seconds = read_timeout_seconds
        self.write_timeout_seconds = write_timeout_seconds
        self._seed_clients = SeedClients(self._url)
        self._topology: Topology | None = None
        self._discovering = asyncio.Lock()
        self._follower: asyncio.Task[None] | None = None
        self._servers: dict[str, Server] = {}
        # Moves whenever a server may have restarted or taken over, and so may be building its indexes.
        self.generation = 0
        # Is given the name of each durable write before it is sent, and may refuse it by raising.
        self.admit_write: Callable[[str], Awaitable[None]] | None = None

    async def call(self, *command: Word) -> Any:
        return await self._call(command, self.read_timeout_seconds, durably=False)

    async def call_durably(self, *command: Word) -> Any:
        """Send a write that a caller will be told is safe, and return once the replicas have it too."""
        if self.admit_write is not None:
            await self.admit_write(str(command[0]))
        return await self._call(command, self.write_timeout_seconds, durably=True)

    async def server_of(self, key: str) -> Server:
        """Return the primary that holds the key now."""
        with translated():
            topology = self._topology or await self._discover()
            return self._server_at(topology.primary_of(key))

    async def primaries(self) -> list[str]:
        with translated():
            return sorted((self._topology or await self._discover()).primaries)

    async def call_primary(self, address: str, *command: Word) -> Any:
        """Send a command that concerns one server and no key."""
        with translated():
            async with (
                asyncio.timeout(self.read_timeout_seconds) as deadline,
                self._server_at(address).session(deadline) as send,
            ):
                return await send(*command)

    async def missing_acl_rules(self, address: str) -> list[str]:
        with translated():
            async with asyncio.timeout(self.read_timeout_seconds):
                return await missing_rules(self._url.of_server(address))

    async def close(self) -> None:
        if self._follower is not None:
            self._follower.cancel()
        while self._servers:
            await self._servers.popitem()[1].close()
        await self._seed_clients.close()

    async def _call(self, command: tuple[Word, ...], seconds: float, *, durably: bool) -> Any:
        loop = asyncio.get_running_loop()
        stop_retrying_at, pause = loop.time() + self.read_timeout_seconds / 2, _FIRST_PAUSE_SECONDS
        with inner_span("store", command=str(command[0])), translated():
            async with asyncio.timeout(seconds) as deadline:
                topology = self._topology or await self._discover()
                while True:
                    try:
                        return await self._exchange(topology, command, deadline, durably)
                    except exceptions.ResponseError as error:
                        moved = isinstance(error, exceptions.MovedError)
                        if not (moved or is_passing(error)) or loop.time() > stop_retrying_at:
                            raise
                        if moved:
                            await self._refresh(topology)
                    await asyncio.sleep(random.uniform(0, pause))
                    pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    async def _exchange(
        self, topology: Topology, command: tuple[Word, ...], deadline: asyncio.Timeout, durably: bool
    ) -> Any:
        address = topology.primary_of(_key_of(command))
        async with self._server_at(address).session(deadline) as send:
            reply = await send(*command)
            if durably:
                successors = partial(topology.successors, address, send)
                await replication.confirm(send, successors, self.read_timeout_seconds)
            return reply

    def _server_at(self, address: str) -> Server:
        if address not in self._servers:
            url = self._url.of_server(address)
            self._servers[address] = Server(url, self.read_timeout_seconds, self._move_generation)
        return self._servers[address]

    def _move_generation(self) -> None:
        self.generation += 1

    async def _discover(self) -> Topology:
        async with asyncio.timeout(self.read_timeout_seconds), self._discovering:
            if self._topology is None:
                self._topology = await discover(self._url, self._seed_clients)
                self._follower = asyncio.create_task(self._follow(self._topology))
            return self._topology

    async def _follow(self, topology: Topology) -> None:
        """Poll the topology, since a primary that is dead or paused cannot tell us of its successor."""
        while True:
            await asyncio.sleep(_REFRESH_SECONDS)
            with suppress(BackendUnavailable, CommandRefused), translated():
                async with asyncio.timeout(self.read_timeout_seconds):
                    await self._refresh(topology)

    async def _refresh(self, topology: Topology) -> None:
        if await topology.refresh():  # A graph that moved with its slot builds its indexes again.
            self._move_generation()
        for replaced in [self._servers.pop(address) for address in self._servers.keys() - topology.primaries]:
            await replaced.close()


def _key_of(command: tuple[Word, ...]) -> str | None:
    if command[0] in _KEYLESS:
        return None
    return str(command[3 if command[0] == "EVAL" else 1])  # A script and the count of its keys come first.
