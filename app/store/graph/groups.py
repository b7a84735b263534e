"""This module opens, creates, grows and deletes groups, and keeps the registry that lists them."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import asdict, fields
from functools import lru_cache, partial

from app.domain.model.errors import BackendUnavailable, Conflict
from app.domain.model.policy import Policy
from app.domain.model.scope import Scope
from app.domain.model.vectors import EmbedderIdentity
from app.store.graph import schema
from app.store.graph.barrier import Barrier, Sighting
from app.store.graph.client import GraphClient, GroupGraph, GroupState, new_commit_id
from app.store.graph.codec import Json
from app.store.graph.redo import MARK_COLUMNS, Redo, ignores_marks
from app.store.graph.wire import rows_of
from app.store.redis.connection import CommandRefused, Connection
from app.store.redis.leases import lease

# Group ids by the time they last had work. `list_graphs` fails on a cluster.
_REGISTRY = "memory:groups"
# The groups that may hold episodes which expire, by the time that was last noted.
_EXPIRING = "memory:expiring"
_REGISTERED = """
local found = {}
for _, id in ipairs(ARGV) do if redis.call('ZSCORE', KEYS[1], id) then found[#found + 1] = id end end
return found
"""
_POLICY = Json(Policy)
STATE_COLUMNS = ", ".join(f"g.{field.name}" for field in fields(GroupState))
_READ_STATE = f"MATCH (g:MemoryGroup) RETURN g.policy, {MARK_COLUMNS}, {STATE_COLUMNS}"
_IF_VACANT = (
    "MATCH (g:MemoryGroup) WHERE g.entity_count = 0 AND g.ontology = '' AND g.next_part IS NULL"
    " CALL { MATCH (p:Episodic) RETURN count(p) AS episodes } WITH episodes WHERE episodes = 0"
)
# One statement, so a write is either accepted before it and stops it, or finds no group.
_VACATE = f"{_IF_VACANT} MATCH (n) DETACH DELETE n"


def new_state(embedder: EmbedderIdentity) -> GroupState:
    return GroupState(
        format=schema.FORMAT_VERSION,
        epoch=secrets.token_hex(8),
        revision=0,
        embedder=embedder.name,
        dimension=embedder.dimension,
        grown=False,
        fact_count=0,
        entity_count=0,
        next_fact_seq=schema.FIRST_SEQ,
        next_entity_seq=schema.FIRST_SEQ,
        next_job_seq=schema.FIRST_SEQ,
        node_labels=[],
        ontology="",
        commit_id=new_commit_id(),
    )


def policy_update(policy: Policy) -> dict[str, object]:
    """Return the property of the group's node that holds its own policy."""
    return {"policy": _POLICY.dump(policy)}


async def save_policy(graph: GroupGraph, policy: Policy) -> None:
    """Give a staged graph its policy. A group in use gets one through a commit."""
    await graph.write("SET g += $update RETURN 1", {"update": policy_update(policy)})


@lru_cache(maxsize=1_000)
def _policy_of(stored: str | None, default: Policy) -> Policy:
    return default if stored is None else _POLICY.load(stored).over(default)


async def create_state(client: GraphClient, name: str, state: GroupState) -> None:
    await client.write(name, "MERGE (g:MemoryGroup) ON CREATE SET g = $state", {"state": asdict(state)})


async def delete_query_copies(connection: Connection, name: str) -> None:
    """Delete the stream to which a server with CMD_INFO on copies a graph's queries, text included."""
    await connection.call_durably("DEL", f"telemetry{{{name}}}")


class Groups:
    """This class opens, creates and deletes groups.

    `migrate` brings a group of an earlier storage format up to date, or raises while that is under way.
    """

    def __init__(
        self, connection: Connection, migrate: Callable[[Scope], Awaitable[None]] | None = None
    ) -> None:
        self.connection = connection
        self.client = GraphClient(connection)
        self.redo = Redo(self.client, self._drop_if_stray)
        self.default_policy = Policy()
        self._migrate = migrate
        self._all_indexed_in_generation = -1

    async def open(self, scope: Scope) -> GroupGraph | None:
        """Return the group's graph, or None if it holds nothing. This never creates a group."""
        graph = await self.open_in_any_format(scope)
        if graph is None:
            if await self._is_foreign(scope):
                raise Conflict(
                    "This group's graph was written by stock Graphiti or another program. "
                    "Run `memory-sidecar adopt` on it first."
                )
        elif graph.state.format == schema.BEING_ADOPTED:
            raise Conflict(
                "This group is being adopted from stock Graphiti. "
                "Wait for `memory-sidecar adopt` to finish, or run it again if it was interrupted."
            )
        elif graph.state.format > schema.FORMAT_VERSION:
            raise Conflict(f"This group is in storage format {graph.state.format}. Upgrade memory-sidecar.")
        elif schema.awaits_migration(graph.state):
            if self._migrate is None:
                raise Conflict("This group is in an earlier storage format. The service migrates it.")
            await self._migrate(scope)
            return await self.open(scope)
        return graph

    async def open_in_any_format(self, scope: Scope) -> GroupGraph | None:
        """Open a group once no commit is half applied to it."""
        asked_at = time.monotonic()
        # The state needs no index, so a migration can drop one that the server is still building.
        rows = rows_of(await self.client.read_unchecked(scope.group_id, _READ_STATE, {}))
        if not rows:
            return None
        own_policy, journal, next_part, *state = rows[0]
        if ignores_marks():
            barrier = Barrier.none()
        elif next_part is None:
            barrier = Barrier(Sighting(journal, asked_at), partial(self.redo.settle, scope.group_id))
        else:
            await self.redo.settle(scope.group_id)
            return await self.open_in_any_format(scope)
        return GroupGraph(
            scope,
            GroupState(*state),
            self.client,
            partial(self._drop_if_stray, scope.group_id),
            policy=_policy_of(own_policy, self.default_policy),
            barrier=barrier,
        )

    async def policy_in_force(self, scope: Scope) -> Policy:
        return (await self.own_policy(scope)).over(self.default_policy)

    async def own_policy(self, scope: Scope) -> Policy:
        """Return what the group has set itself, without the deployment's defaults."""
        rows = rows_of(await self.client.read_unchecked(scope.group_id, _READ_STATE, {}))
        return _policy_of(rows[0][0] if rows else None, Policy())

    async def reopen(self, scope: Scope) -> GroupGraph:
        """Open a group that is being rewritten, and raise if it has been deleted."""
        graph = await self.open_in_any_format(scope)
        if graph is None:
            raise Conflict("The group was deleted meanwhile.")
        return graph

    async def is_current(self, graph: GroupGraph) -> bool:
        """Return whether the group has had no commit since the graph was opened."""
        current = await self.open(graph.scope)
        return current is not None and current.version == graph.version

    async def open_all(self, scopes: Iterable[Scope]) -> list[GroupGraph]:
        graphs = [await self.open(scope) for scope in scopes]
        return [graph for graph in graphs if graph is not None]

    async def open_or_create(self, scope: Scope, embedder: EmbedderIdentity) -> GroupGraph:
        while (graph := await self.open(scope)) is None:
            async with self._lifecycle(scope.group_id):
                if await self.open(scope) is None:
                    await self._initialise(scope, embedder)
        return graph

    async def grow_for(self, graph: GroupGraph, record_count: int) -> None:
        """Add the growth indexes if the group is about to have held this many facts or jobs."""
        if graph.state.grown or record_count <= schema.SMALL_GROUP_LIMIT:
            return
        async with self._lifecycle(graph.group_id):
            current = await self.open(graph.scope)
            if current is not None and not current.state.grown:
                await self._build_indexes(graph.scope, schema.GROWTH_INDEXES)
                await self.client.write(graph.group_id, "MATCH (g:MemoryGroup) SET g.grown = true", {})

    async def install(self, scope: Scope, staged_name: str) -> bool:
        """Make a finished graph the group's, in one step. False if the group holds anything."""
        async with self._lifecycle(scope.group_id):
            await self.note_activity(scope)
            await self.note_expiry(scope)
            # A late write to the vacated group can bring its key back, empty.
            while not await self.connection.call_durably("RENAMENX", staged_name, scope.group_id):
                if graph := await self.open(scope):
                    await self.client.write(graph.group_id, _VACATE, {})
                if not await self._is_empty(scope.group_id):
                    return False
                await self._delete_graph(scope.group_id)
        return True

    async def holds_data(self, scope: Scope) -> bool:
        graph = await self.open(scope)
        return graph is not None and not await graph.read(f"{_IF_VACANT} RETURN 1")

    async def delete(self, scope: Scope) -> None:
        async with self._lifecycle(scope.group_id):
            await self._delete_graph(scope.group_id)
            for registry in (_REGISTRY, _EXPIRING):
                await self.connection.call("ZREM", registry, scope.group_id)

    async def note_activity(self, scope: Scope) -> None:
        """Register the group as busy before a job is stored, so that the sweep finds a lost wake-up."""
        await self.connection.call_durably("ZADD", _REGISTRY, time.time(), scope.group_id)

    async def group_ids(self, *, active_within_seconds: float | None = None) -> list[str]:
        return await self._noted_in(_REGISTRY, active_within_seconds)

    async def registered(self, group_ids: Sequence[str]) -> set[str]:
        """Return those of the groups that exist."""
        return set(await self.connection.call("EVAL", _REGISTERED, 1, _REGISTRY, *group_ids))

    async def note_expiry(self, scope: Scope) -> None:
        """Register the group before it gets a retention or an episode that expires, for the sweep to find."""
        await self.connection.call_durably("ZADD", _EXPIRING, time.time(), scope.group_id)

    async def expiring_ids(self, *, noted_within_seconds: float | None = None) -> list[str]:
        return await self._noted_in(_EXPIRING, noted_within_seconds)

    async def _noted_in(self, registry: str, within_seconds: float | None) -> list[str]:
        since = "-inf" if within_seconds is None else time.time() - within_seconds
        return list(await self.connection.call("ZRANGEBYSCORE", registry, since, "+inf"))

    async def require_ready(self) -> None:
        """Raise `BackendUnavailable` unless every group can be served."""
        await self.connection.call("EXISTS", _REGISTRY)  # Unlike PING, this fails while data loads.
        generation = self.connection.generation
        if self._all_indexed_in_generation != generation:
            for group_id in await self.group_ids():
                await self.client.require_indexes(group_id)
            self._all_indexed_in_generation = generation

    async def wait_until_loaded(self, seconds: float) -> None:
        """Wait until a server that has just started has read its data."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            with suppress(BackendUnavailable):
                await self.connection.call("EXISTS", _REGISTRY)
                return
            await asyncio.sleep(0.2)
        await self.connection.call("EXISTS", _REGISTRY)

    async def wait_for_indexes(self, scope: Scope) -> None:
        """Wait for the group's indexes however long they take. A request waits only briefly."""
        await schema.build_indexes(self.client, scope.group_id, ())

    async def _is_foreign(self, scope: Scope) -> bool:
        """Return whether the graph has nodes but not ours, in one query, as it may be created meanwhile."""
        query = "MATCH (n) WITH n LIMIT 1 OPTIONAL MATCH (g:MemoryGroup) RETURN g IS NULL"
        return rows_of(await self.client.read_unchecked(scope.group_id, query, {})) == [[True]]

    async def _initialise(self, scope: Scope, embedder: EmbedderIdentity) -> None:
        """Create the group. Its node comes last, so an existing key does not mean a finished group."""
        await self.note_activity(scope)
        await self._build_indexes(scope, schema.BASE_INDEXES)
        await create_state(self.client, scope.group_id, new_state(embedder))

    async def _build_indexes(self, scope: Scope, statements: Iterable[str]) -> None:
        await schema.build_indexes(
            self.client, scope.group_id, statements, self.connection.write_timeout_seconds
        )

    def _lifecycle(self, group_id: str) -> AbstractAsyncContextManager[None]:
        return lease(self.connection, f"lifecycle:{group_id}")

    async def _drop_if_stray(self, group_id: str) -> None:
        """Remove the empty graph that a write creates when it comes after the group's deletion."""
        if await self._is_empty(group_id):
            async with self._lifecycle(group_id):
                if await self._is_empty(group_id):
                    await self._delete_graph(group_id)

    async def _is_empty(self, group_id: str) -> bool:
        return not rows_of(await self.client.read_unchecked(group_id, "MATCH (n) RETURN 1 LIMIT 1", {}))

    async def _delete_graph(self, group_id: str) -> None:
        with suppress(CommandRefused):  # There was no such graph.
            await self.connection.call_durably("GRAPH.DELETE", group_id)
        await delete_query_copies(self.connection, group_id)
