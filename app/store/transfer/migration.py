"""This module migrates a group from storage format 1 to format 2, in place.

The stored records stay as they are. Only what is derived from them is written again, a window at a time, in
one statement with the position reached. So a migration that is killed goes on where it stopped.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from app.store.graph import schema
from app.store.graph.client import GroupGraph, new_commit_id
from app.store.graph.codec import ENTITY, TRACKED_FACT, Properties, entity_properties, fact_properties
from app.store.graph.filter_tokens import NUMBERS_PROPERTY
from app.store.graph.lookup import ENTITIES, FACTS, Kind
from app.store.graph.rank_features import FEATURES_PROPERTY, VECTOR_PROPERTY, packed
from app.store.graph.wire import Row
from app.store.redis import aof_rewrite

_WINDOW = 500
_DERIVED = ("card", "terms", "marks", FEATURES_PROPERTY, NUMBERS_PROPERTY)
_ONLY_IN_FORMAT_1 = (
    *("approved_embedding", "sketch", "traits"),
    *("once_approved", "valid_us", "changed_us"),
)


@dataclass(frozen=True, slots=True)
class _Part:
    kind: Kind
    vector: str
    cursor: str  # The property of the group's node that holds the first seq still to do.
    properties_of: Callable[[str], Properties]
    removed: tuple[str, ...] = ()


_PARTS = (
    _Part(ENTITIES, "name_embedding", "next_entity_to_migrate", lambda s: entity_properties(ENTITY.load(s))),
    _Part(
        FACTS,
        "fact_embedding",
        "next_fact_to_migrate",
        lambda stored: fact_properties(TRACKED_FACT.load(stored)),
        _ONLY_IN_FORMAT_1,
    ),
)


async def migrate(graph: GroupGraph) -> None:
    """Migrate the group, or go on with its migration. This returns early if the group is deleted."""
    # The server may be building this index, which takes minutes and holds up every other.
    await schema.drop_indexes(graph.client, graph.group_id, ["RELATES_TO"], only="VECTOR")
    await schema.build_indexes(graph.client, graph.group_id, ())
    # From here on an earlier release refuses the group, and what it has planned no longer commits.
    version = schema.BEING_ADOPTED if graph.state.format == schema.BEING_ADOPTED else schema.FORMAT_VERSION
    if not await _write(graph, "SET g.format = $version, g.revision = g.revision + 1", version=version):
        return
    # Until the store's log is rewritten, each start would build the vector index again, only to drop it.
    async with aof_rewrite.noted(graph.client.connection):
        for part in _PARTS:
            await _migrate_part(graph, part)
    finished = {"commit_id": new_commit_id()} | dict.fromkeys(part.cursor for part in _PARTS)
    await _write(graph, "SET g += $finished", finished=finished)


async def _migrate_part(graph: GroupGraph, part: _Part) -> None:
    bounds = f"MATCH (g:MemoryGroup) RETURN coalesce(g.{part.cursor}, 0), g.{part.kind.next_seq_field}"
    read = (
        f"MATCH {part.kind.pattern} WHERE n.seq >= $start AND n.seq < $stop"
        f" RETURN n.uuid, n.record, CASE WHEN typeOf(n.{part.vector}) = 'Vectorf32' THEN n.{part.vector} END"
    )
    store = (
        f"SET g.{part.cursor} = $stop WITH g CALL {{ UNWIND $rows AS row MATCH {part.kind.pattern}"
        " WHERE n.uuid = row[0] SET n += row[1] RETURN count(*) AS stored }"
    )
    for first, end in await graph.read(bounds):
        for start in range(first, end, _WINDOW):
            stop = start + _WINDOW
            rows = await asyncio.to_thread(_derived, part, await graph.read(read, start=start, stop=stop))
            if not await _write(graph, store, rows=rows, stop=stop):
                return


def _derived(part: _Part, rows: Sequence[Row]) -> list[tuple[str, Properties]]:
    derived = []
    for uuid, record, vector in rows:
        properties = {name: value for name, value in part.properties_of(record).items() if name in _DERIVED}
        if vector:  # A graph that is being adopted may have none yet.
            properties[VECTOR_PROPERTY] = packed(np.array(vector, dtype=np.float32))
        derived.append((uuid, properties | dict.fromkeys(part.removed)))
    return derived


async def _write(graph: GroupGraph, query: str, **params: object) -> bool:
    """Write unless the group has been deleted, or another process has finished its migration."""
    return bool(await graph.write(f"{query} RETURN 1", params, guard="g.commit_id IS NULL"))
