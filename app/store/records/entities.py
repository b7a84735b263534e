"""This module reads entities."""

from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import replace

from app.domain.model.filters import ListFilter
from app.domain.model.records import Entity
from app.store.graph import lookup, lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.codec import ENTITY
from app.store.graph.lookup import ENTITIES, FACTS
from app.store.graph.wire import Row
from app.store.records import facts


async def by_uuid(graph: GroupGraph, uuids: Iterable[str]) -> list[Entity]:
    return await _entities(await lookup.by_key(graph, ENTITIES, "uuid", uuids, "n.record"))


async def by_seq(graph: GroupGraph, seqs: Iterable[int]) -> list[Entity]:
    return await _entities(await lookup.by_key(graph, ENTITIES, "seq", seqs, "n.record"))


async def named(graph: GroupGraph, names: Iterable[str], short_forms: Iterable[str] = ()) -> list[Entity]:
    """Return the entities whose name or alias is spelled like one of `names`, or with a given short form."""
    tokens = [*map(lookup_tokens.entity_name, names), *map(lookup_tokens.short_form, short_forms)]
    # One collected row is never cut short.
    query = f"UNWIND $keys AS q {ENTITIES.search} RETURN collect(DISTINCT n.record)"
    rows = await graph.read_each(query, map(lookup_tokens.has, dict.fromkeys(tokens)))
    found = await ENTITY.load_all(list({record for (records,) in rows for record in records}))
    return sorted(found, key=lambda entity: entity.seq)


async def completing(graph: GroupGraph, prefix: str, limit: int) -> list[Entity]:
    """Return the entities with a word in their name that begins with the prefix, the likeliest first."""
    # The indexed terms are stemmed or hashed, so only the names themselves can answer this.
    query = (
        "MATCH (n:Entity) WITH n, toLower(n.name) AS name, toLower($prefix) AS prefix"
        " WHERE (' ' + replace(name, '-', ' ')) CONTAINS (' ' + replace(prefix, '-', ' '))"
        " WITH n, name = prefix AS whole, name STARTS WITH prefix AS leads,"
        " indegree(n, 'RELATES_TO') + outdegree(n, 'RELATES_TO') AS degree"
        " ORDER BY whole DESC, leads DESC, degree DESC, n.seq LIMIT $limit RETURN n.record"
    )
    return await _entities(await graph.read(query, prefix=prefix, limit=limit))


async def every(graph: GroupGraph) -> AsyncIterator[Iterator[Entity]]:
    """Yield all entities, a window at a time. Decoding is lazy, so a caller can leave it to a thread."""
    async for rows in lookup.scan(graph, ENTITIES, "n.record"):
        yield (ENTITY.load(record) for (record,) in rows)


async def page(graph: GroupGraph, wanted: ListFilter, after: int, limit: int) -> list[int]:
    """Return a page of seqs. Tags are the entity's own, and other filters select the endpoints of facts."""
    tagged = lookup_tokens.tagged(wanted.tags, wanted.tag_mode)
    through_facts = await facts.filter_query_with_approval(graph, replace(wanted, tags=()))
    if not through_facts:
        return await lookup.page_seqs(graph, ENTITIES, tagged, after, limit)
    reached = f"{FACTS.search} UNWIND [startNode(n).seq, endNode(n).seq] AS seq"
    return await lookup.page_reached(graph, ENTITIES, reached, through_facts, tagged, after, limit)


async def _entities(rows: list[Row]) -> list[Entity]:
    return await ENTITY.load_all([record for (record,) in rows])
