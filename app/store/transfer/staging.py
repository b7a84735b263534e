"""A staged graph is filled out of sight, and then becomes a group's or is removed."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from itertools import count

from redis.crc import key_slot

from app.domain.model.errors import BackendUnavailable
from app.domain.model.scope import Scope
from app.store.graph import schema
from app.store.graph.client import GraphClient, GroupGraph, GroupState
from app.store.graph.groups import create_state, delete_query_copies
from app.store.redis import aof_rewrite
from app.store.redis.connection import CommandRefused, Connection
from app.store.redis.leases import lease, try_lease

_REGISTRY = "memory:staged"


@dataclass(frozen=True, slots=True)
class StagedGraph(GroupGraph):
    name: str

    @property
    def group_id(self) -> str:
        """Return the name that queries go to. Records take their group from `scope`."""
        return self.name


@asynccontextmanager
async def staged(connection: Connection, scope: Scope, state: GroupState) -> AsyncIterator[StagedGraph]:
    """Yield a new staged graph. Whatever is still under the staging name at the end is removed."""
    name = await asyncio.to_thread(_name_beside, scope.group_id)
    client = GraphClient(connection)
    async with lease(connection, name):
        await connection.call_durably("SADD", _REGISTRY, name)
        try:
            growth = schema.GROWTH_INDEXES if state.grown else ()
            await schema.build_indexes(client, name, [*schema.BASE_INDEXES, *growth])
            await create_state(client, name, state)
            yield StagedGraph(scope, state, client, _nothing, name)
        finally:
            with suppress(BackendUnavailable):  # Left to `remove_abandoned`.
                await asyncio.shield(_remove(connection, name))


async def remove_abandoned(connection: Connection) -> None:
    """Remove what a killed process was filling, since it holds a tenant's text."""
    for name in await connection.call("SMEMBERS", _REGISTRY):
        async with try_lease(connection, name) as abandoned:
            if abandoned:
                await _remove(connection, name)


def _name_beside(group_id: str) -> str:
    """Return a new name in the group's cluster slot, as a rename requires. About one in 16,384 is.

    With a hash tag in the name, the graph's `telemetry{name}` would fall in another node's slot, where
    no command could delete it.
    """
    prefix, slot = f"{_REGISTRY}:{group_id}:{secrets.token_hex(8)}:", key_slot(group_id.encode())
    names = (f"{prefix}{number}" for number in count())
    return next(name for name in names if key_slot(name.encode()) == slot)


async def _remove(connection: Connection, name: str) -> None:
    if await connection.call("EXISTS", name):
        async with aof_rewrite.noted(connection):
            with suppress(CommandRefused):  # Another process removed it.
                await connection.call_durably("GRAPH.DELETE", name)
    await delete_query_copies(connection, name)  # A rename leaves them under the old name.
    await connection.call("SREM", _REGISTRY, name)


async def _nothing() -> None:
    pass
