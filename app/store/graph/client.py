"""This module runs Cypher on one group's graph, which is opened at a known revision."""

import asyncio
import math
import secrets
import sys
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import batched
from typing import Any

from app.domain.model.errors import EmbedderMismatch
from app.domain.model.policy import Policy
from app.domain.model.scope import Scope
from app.domain.model.vectors import EmbedderIdentity
from app.store.graph.barrier import Barrier
from app.store.graph.wire import Params, Row, rows_of, with_params
from app.store.redis.connection import CommandRefused, Connection, unavailable
from app.store.redis.errors import WarmingUp

# Below the official image's limit, past which it cuts results without a word.
MAX_ROWS = 5_000
_KEYS_PER_QUERY = 500
_INDEX_WAIT_SECONDS = 0.5
_INDEX_POLL_SECONDS = 0.02
_NO_SUCH_GRAPH = "Invalid graph operation on empty key"
_DELETED_MEANWHILE = ("Encountered an empty key", "Encountered different graph value")
_OVER_TIMEOUT_MAX = "The query TIMEOUT parameter value cannot exceed"


@dataclass(frozen=True, slots=True)
class GroupState:
    """This is what the group's `MemoryGroup` node holds."""

    format: int
    epoch: str  # Random, so nothing planned or cached outlives a deleted group.
    revision: int
    embedder: str
    dimension: int
    grown: bool  # Whether it has the growth indexes.
    fact_count: int
    entity_count: int
    next_fact_seq: int
    next_entity_seq: int
    next_job_seq: int  # An episode takes its job's.
    node_labels: list[str]
    ontology: str  # A digest of the group's ontology, or empty.
    # Random for each commit. A group has none until it has been migrated from storage format 1.
    commit_id: str | None


def new_commit_id() -> str:
    return secrets.token_hex(8)


class GraphClient:
    """This class runs Cypher on a graph by name.

    Only the store itself uses it; everything else has a `GroupGraph`.
    """

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._indexed_in_generation: dict[str, int] = {}
        self._timeout_max_ms = sys.maxsize

    async def read(self, name: str, query: str, params: Params) -> list[Any]:
        """Return the raw reply, once the graph's indexes are whole. A missing graph gives no rows."""
        while True:
            generation = await self.require_indexes(name)
            reply = await self.read_unchecked(name, query, params, generation)
            if generation == self.connection.generation:
                return reply

    async def read_unchecked(
        self, name: str, query: str, params: Params, generation: int | None = None
    ) -> list[Any]:
        try:
            command = ("GRAPH.RO_QUERY", name, with_params(query, params))
            return await self._run(self.connection.call, command, self.connection.read_timeout_seconds)
        except CommandRefused as error:
            restarted = generation is not None and generation != self.connection.generation
            if restarted or str(error).startswith(_NO_SUCH_GRAPH):
                return []
            raise

    async def write(self, name: str, query: str, params: Params) -> list[Row]:
        """Run a query that writes. If the graph is deleted meanwhile, it writes and returns nothing."""
        try:
            # The vectors of a large commit take long enough to encode to hold up other requests.
            command = ("GRAPH.QUERY", name, await asyncio.to_thread(with_params, query, params))
            return rows_of(
                await self._run(self.connection.call_durably, command, self.connection.write_timeout_seconds)
            )
        except CommandRefused as error:
            if str(error).startswith(_DELETED_MEANWHILE):
                return []
            raise

    async def _run(
        self, call: Callable[..., Awaitable[list[Any]]], command: tuple[str, ...], seconds: float
    ) -> list[Any]:
        """Send the command with our timeout, since the server's is too short for a large commit."""
        while True:
            timeout_ms = min(math.ceil(seconds * 1000), self._timeout_max_ms)
            try:
                return await call(*command, "--compact", "TIMEOUT", timeout_ms)
            except CommandRefused as error:
                if not str(error).startswith(_OVER_TIMEOUT_MAX):
                    raise
                _, allowed_ms = await self.connection.call("GRAPH.CONFIG", "GET", "TIMEOUT_MAX")
                if not 0 < allowed_ms < timeout_ms:
                    raise unavailable("has nodes that differ in TIMEOUT_MAX") from None
                self._timeout_max_ms = allowed_ms

    async def require_indexes(self, name: str) -> int:
        """Raise unless the graph's indexes are whole, and return the connection's generation.

        After a restart the server answers while it rebuilds them, and a full-text query finds nothing.
        """
        generation = self.connection.generation
        if self._indexed_in_generation.get(name) != generation:
            if await self.wait_for_indexes(name, _INDEX_WAIT_SECONDS):
                self._indexed_in_generation[name] = generation
            else:
                self._indexed_in_generation.pop(name, None)
        return generation

    async def wait_for_indexes(self, name: str, seconds: float) -> bool:
        """Wait until the graph's indexes are whole, and return whether it has any."""
        deadline = asyncio.get_running_loop().time() + seconds
        while True:
            rows = rows_of(
                await self.read_unchecked(name, "CALL db.indexes() YIELD status RETURN status", {})
            )
            if all(status == "OPERATIONAL" for (status,) in rows):
                return bool(rows)
            if asyncio.get_running_loop().time() > deadline:
                raise unavailable("is still building this group's indexes", WarmingUp)
            await asyncio.sleep(_INDEX_POLL_SECONDS)


@dataclass(frozen=True, slots=True)
class GroupGraph:
    """This is a group's graph as one caller opened it.

    Each read sees whole commits only, but a record that one read sees may be gone by the next.
    """

    scope: Scope
    state: GroupState
    client: GraphClient
    after_missed_write: Callable[[], Awaitable[None]]
    policy: Policy = field(default_factory=Policy, kw_only=True)  # With the deployment's defaults.
    # Much restated facts are then read without their pages. See `app.domain.model.abridged_fact`.
    abridges_facts: bool = field(default=False, kw_only=True)
    barrier: Barrier = field(default_factory=Barrier.none, kw_only=True)

    @property
    def group_id(self) -> str:
        return self.scope.group_id

    @property
    def version(self) -> tuple[str, str, str | None]:
        """Return a value that changes with every commit, as a key for caches."""
        return self.group_id, self.state.epoch, self.state.commit_id

    def require_embedder(self, embedder: EmbedderIdentity) -> None:
        if (self.state.embedder, self.state.dimension) != (embedder.name, embedder.dimension):
            raise EmbedderMismatch(
                f"This group was written with the embedder {self.state.embedder} ({self.state.dimension} "
                f"dimensions), and this service uses {embedder.name} ({embedder.dimension}). "
                "Configure the group's embedder, or move the group with `memory-sidecar reembed`."
            )

    async def read(self, query: str, **params: object) -> list[Row]:
        return rows_of(await self.read_raw(query, params))

    async def read_raw(self, query: str, params: Params) -> list[Any]:
        return await self.barrier.read(partial(self.client.read, self.group_id, query, params))

    async def read_each(self, query: str, keys: Iterable[object], **params: object) -> list[Row]:
        """Run a query over `$keys`, a bounded number at a time."""
        chunks = batched(keys, _KEYS_PER_QUERY)
        return [row for chunk in chunks for row in await self.read(query, keys=chunk, **params)]

    async def write(self, query: str, params: Params, *, guard: str = "true") -> list[Row]:
        """Run `query` atomically, with `g` bound to the group's node, if that is still the same group.

        The query must return a row whenever it ran: no rows means that the guard failed.
        """
        guarded = f"MATCH (g:MemoryGroup) WHERE g.epoch = $epoch AND g.next_part IS NULL AND {guard} {query}"
        await self.client.require_indexes(self.group_id)
        rows = await self.barrier.write(
            partial(self.client.write, self.group_id, guarded, {**params, "epoch": self.state.epoch})
        )
        if not rows:
            await self.after_missed_write()
        return rows
