"""What lies around an entity."""

from collections.abc import Iterable

from app.store import lookup, marks
from app.store.graph import GroupGraph
from app.store.lookup import FACTS


async def neighbours(graph: GroupGraph, uuid: str, fact_limit: int) -> list[str]:
    """The other ends of up to `fact_limit` of the entity's facts."""
    query = (
        f"WITH $marked AS q {FACTS.search} WITH n LIMIT $limit"
        " UNWIND [n.source_node_uuid, n.target_node_uuid] AS other RETURN DISTINCT other"
    )
    rows = await graph.read(query, marked=marks.has(marks.end(uuid)), limit=fact_limit)
    return [other for (other,) in rows if other != uuid]


async def joined_to(graph: GroupGraph, uuid: str, others: Iterable[str]) -> set[str]:
    """Those of the other entities that share a fact with this one."""
    distinct = list(set(others) - {uuid})
    queries = [marks.all_of([marks.end(uuid), marks.end(other)]) for other in distinct]
    found = await lookup.counts(graph, FACTS, queries)
    return {other for other, count in zip(distinct, found, strict=False) if count}
