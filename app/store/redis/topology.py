"""Finds which server holds a key, and how many replicas could take its place.

redis-py's cluster client is not used: it resends commands, has no hook for a new connection, and
cannot send `WAIT` on the connection that wrote.
"""

import asyncio
import time
from bisect import bisect_right
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, Protocol

from redis import exceptions
from redis.asyncio import Redis
from redis.crc import key_slot

from app.store.redis.errors import unavailable
from app.store.redis.replication import Replication
from app.store.redis.server import CLIENT_OPTIONS, Send
from app.store.redis.url import StoreUrl, address_of

_ASK_SECONDS = 2.0
# Time for whatever moves the address to demote a primary that has lost its replica to a failover.
_MISSING_REPLICA_SECONDS = 5.0


class Topology(Protocol):
    primaries: frozenset[str]

    async def refresh(self) -> bool:
        """Read the topology again, and return whether any key has another primary than before."""

    def primary_of(self, key: str | None) -> str: ...

    async def successors(self, address: str, send: Send, replication: Replication) -> int:
        """Count this primary's replicas that could be promoted, or may just have been."""


class SeedClients:
    """These clients are asked one by one until a server answers, starting with the last that did."""

    def __init__(self, url: StoreUrl) -> None:
        self._url = url
        self._addresses = list(url.seeds)
        self._clients: dict[str, Redis] = {}

    def know_of(self, addresses: Iterable[str]) -> None:
        known = {*self._url.seeds, *addresses}
        self._addresses = [a for a in self._addresses if a in known] + sorted(known - set(self._addresses))

    async def ask[T](self, question: Callable[[str, Redis], Awaitable[T]]) -> T:
        failure: Exception = exceptions.ConnectionError()
        for address in list(self._addresses):
            if address not in self._clients:
                self._clients[address] = Redis.from_url(self._url.of_seed(address), **CLIENT_OPTIONS)
            try:
                async with asyncio.timeout(_ASK_SECONDS if len(self._addresses) > 1 else None):
                    return await question(address, self._clients[address])
            except (OSError, exceptions.RedisError) as error:
                failure = error
                self._addresses.sort(key=address.__eq__)
        raise failure

    async def close(self) -> None:
        for client in self._clients.values():
            await client.aclose()


class OneAddress:
    """The store is a single server, or an address that something else keeps pointed at the primary."""

    def __init__(self, address: str) -> None:
        self._address = address
        self.primaries = frozenset([address])
        self._history = ""
        self._expected = 0
        self._missing_since: float | None = None

    async def refresh(self) -> bool:
        return False

    def primary_of(self, key: str | None) -> str:
        return self._address

    async def successors(self, address: str, send: Send, replication: Replication) -> int:
        """Count a missing replica for a while longer, since nobody can say whether it was promoted."""
        if replication.history == self._history and replication.following < self._expected:
            self._missing_since = self._missing_since or time.monotonic()
            if time.monotonic() - self._missing_since < _MISSING_REPLICA_SECONDS:
                return self._expected
        self._history, self._expected, self._missing_since = replication.history, replication.following, None
        return self._expected


class Sentinels:
    def __init__(self, seed_clients: SeedClients, name: str) -> None:
        self._seed_clients = seed_clients
        self._name = name
        self.primaries: frozenset[str] = frozenset()

    async def refresh(self) -> bool:
        named = frozenset([await self._seed_clients.ask(self._primary)])
        before, self.primaries = self.primaries, named
        return named != before

    def primary_of(self, key: str | None) -> str:
        return next(iter(self.primaries))

    async def successors(self, address: str, send: Send, replication: Replication) -> int:
        async def count(sentinel: str, client: Redis) -> int:
            replicas = await _command(client, "SENTINEL", "REPLICAS", self._name)
            if await self._primary(sentinel, client) != address:
                raise unavailable("is changing its primary")
            states = [dict(zip(fields[::2], fields[1::2], strict=True)) for fields in replicas]
            # One that has yet to load its first copy reports an offset of 0 or 1.
            return sum("s_down" not in s["flags"] and int(s["slave-repl-offset"]) > 1 for s in states)

        return await self._seed_clients.ask(count)

    async def _primary(self, _sentinel: str, client: Redis) -> str:
        found = await _command(client, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", self._name)
        if found is None:
            raise unavailable("has no primary of the name that MEMORY_FALKORDB_URL gives its Sentinels")
        return address_of(*found)


class Cluster:
    def __init__(self, seed_clients: SeedClients) -> None:
        self._seed_clients = seed_clients
        self._ranges: list[tuple[int, int, str]] = []
        self.primaries: frozenset[str] = frozenset()

    async def refresh(self) -> bool:
        ranges = await self._seed_clients.ask(self._slots)
        self._seed_clients.know_of(address for _, _, addresses in ranges for address in addresses)
        before = self._ranges
        self._ranges = sorted((first, last, addresses[0]) for first, last, addresses in ranges)
        self.primaries = frozenset(address for _, _, address in self._ranges)
        return self._ranges != before

    def primary_of(self, key: str | None) -> str:
        slot = 0 if key is None else key_slot(key.encode())
        index = bisect_right(self._ranges, slot, key=lambda held: held[0]) - 1
        if index < 0 or slot > self._ranges[index][1]:
            raise unavailable("has no node for some of its slots")
        return self._ranges[index][2]

    async def successors(self, address: str, send: Send, replication: Replication) -> int:
        """Count the listed replicas. Those without data, or that a majority holds failed, are not listed."""
        own_id = await send("CLUSTER", "MYID")
        for _first, _last, primary, *replicas in await send("CLUSTER", "SLOTS"):
            if primary[2] == own_id:
                return len(replicas)
        raise unavailable("is changing its primary")

    async def _slots(self, asked: str, client: Redis) -> list[tuple[int, int, list[str]]]:
        if "cluster_state:ok" not in await _command(client, "CLUSTER", "INFO"):
            raise exceptions.ClusterDownError("")  # Its view may be that of a minority.
        own_host = asked.rpartition(":")[0].strip("[]")  # For a node that does not know its own address.
        return [
            (first, last, [address_of(host or own_host, port) for host, port, *_ in nodes])
            for first, last, *nodes in await _command(client, "CLUSTER", "SLOTS")
        ]


async def discover(url: StoreUrl, seed_clients: SeedClients) -> Topology:
    async def by_mode(address: str, client: Redis) -> Topology:
        mode = (await client.info("server")).get("redis_mode")
        if mode == "cluster":
            return Cluster(seed_clients)
        if mode == "sentinel" or len(url.seeds) > 1:
            raise unavailable("is no cluster: give MEMORY_FALKORDB_URL its primary, or use redis+sentinel://")
        return OneAddress(address)

    name = url.sentinel_name
    topology = await seed_clients.ask(by_mode) if name is None else Sentinels(seed_clients, name)
    await topology.refresh()
    return topology


async def _command(client: Redis, *words: str) -> Any:
    return await client.execute_command(*words)  # type: ignore[no-untyped-call]
