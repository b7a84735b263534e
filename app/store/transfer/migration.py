"""This module migrates a group from storage format 1 or 2 to the current one, in place.

Each entity and fact is read from the JSON that held all of it, and written again. That is done a window at a
time, in one statement with the position reached. So a migration that is killed goes on where it stopped.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from app.domain.model.tracked_fact import TrackedFact
from app.store.graph import schema
from app.store.graph.client import GroupGraph, new_commit_id
from app.store.graph.codec import ENTITY, Json, Properties, entity_properties, fact_properties
from app.store.graph.lookup import ENTITIES, FACTS, Kind
from app.store.graph.rank_features import VECTOR_PROPERTY, packed
from app.store.graph.wire import Row
from app.store.redis import aof_rewrite
from app.store.transfer import foreign_attributes

_WINDOW = 500
_WHOLE_FACT = Json(TrackedFact)
# In a graph that is being adopted, this also passes over the elements that are still stock Graphiti's.
_HAS_WHOLE_RECORD = """left(toStringOrNull(n.record), 8) = '{"uuid":'"""
# Format 2 left these names free, so a fact's foreign attributes may have them.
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
        lambda stored: fact_properties(_WHOLE_FACT.load(stored)),
        _ONLY_IN_FORMAT_1,
    ),
)
_NO_CURSORS = dict.fromkeys(part.cursor for part in _PARTS)


async def migrate(graph: GroupGraph) -> None:
    """Migrate the group, or go on with its migration. This returns early if the group is deleted."""
    # The server may be building this index, which takes minutes and holds up every other.
    await schema.drop_indexes(graph.client, graph.group_id, ["RELATES_TO"], only="VECTOR")
    await schema.build_indexes(graph.client, graph.group_id, ())
    if graph.state.format < schema.FORMAT_VERSION and not await _begin(graph):
        return
    # Until the store's log is rewritten, each start would load the old format and replay the migration.
    async with aof_rewrite.noted(graph.client.connection):
        for part in _PARTS:
            if not await _migrate_part(graph, part):
                return
        # Nothing reads this field. Dropping it builds the index anew, which frees the old tokens too.
        await schema.drop_indexes(graph.client, graph.group_id, ["RELATES_TO"], of="place")
        growth = schema.GROWTH_INDEXES if graph.state.grown else ()  # Earlier formats had fewer.
        await schema.build_indexes(graph.client, graph.group_id, growth)
    await _write(graph, "SET g += $finished", finished={"commit_id": new_commit_id()} | _NO_CURSORS)


async def _begin(graph: GroupGraph) -> bool:
    """From here on an earlier release refuses the group, and what it has planned no longer commits."""
    is_adopted = graph.state.format != schema.BEING_ADOPTED
    # An earlier release may have left the cursors of its own migration.
    update = {"commit_id": None, **_NO_CURSORS} | ({"format": schema.FORMAT_VERSION} if is_adopted else {})
    query = "SET g += $update, g.revision = g.revision + 1 RETURN 1"
    params = {"update": update, "format": graph.state.format}
    return bool(await graph.write(query, params, guard="g.format = $format"))


async def _migrate_part(graph: GroupGraph, part: _Part) -> bool:
    bounds = f"MATCH (g:MemoryGroup) RETURN coalesce(g.{part.cursor}, 0), g.{part.kind.next_seq_field}"
    read = (
        f"MATCH {part.kind.pattern} WHERE n.seq >= $start AND n.seq < $stop WITH n WHERE {_HAS_WHOLE_RECORD}"
        f" RETURN n.uuid, n.record, coalesce(n.{foreign_attributes.NAMES}, []),"
        f" CASE WHEN n.{VECTOR_PROPERTY} IS NULL AND typeOf(n.{part.vector}) = 'Vectorf32'"
        f" THEN n.{part.vector} END"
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
                return False
    return True


def _derived(part: _Part, rows: Sequence[Row]) -> list[tuple[str, Properties]]:
    derived = []
    for uuid, record, foreign_names, vector in rows:
        properties = part.properties_of(record)
        if vector:  # Format 2 has packed it already, and a graph that is being adopted may have none yet.
            properties[VECTOR_PROPERTY] = packed(np.array(vector, dtype=np.float32))
        removed = (name for name in part.removed if name not in foreign_names)
        derived.append((uuid, properties | dict.fromkeys(removed)))
    return derived


async def _write(graph: GroupGraph, query: str, **params: object) -> bool:
    """Write unless the group has been deleted, or another process has finished its migration."""
    return bool(await graph.write(f"{query} RETURN 1", params, guard="g.commit_id IS NULL"))
