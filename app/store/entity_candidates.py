"""The entities that a query may mean."""

from collections.abc import Iterable, Sequence
from itertools import batched

from app.domain.model.records import Entity
from app.domain.model.vectors import Vector
from app.store.graph import lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.codec import ENTITY
from app.store.graph.lookup import BRANCHES_PER_QUERY, ENTITIES, branches

_PER_TERM_GROUP = 400


async def entity_candidates(
    graph: GroupGraph,
    vector: Vector,
    term_groups: Iterable[Sequence[str]],
    also_uuids: Iterable[str],
    marked: str,
    count: int,
) -> list[tuple[Entity, float]]:
    """Entities with a term of some group in their name, and those listed, each with its name's cosine."""
    scored = (
        "WITH DISTINCT n RETURN n.record, vec.cosineDistance(n.name_embedding, vecf32($vector)) AS distance"
    )
    listed = f"UNWIND $keys AS uuid MATCH (n:Entity) WHERE n.uuid = uuid {scored}"
    rows = await graph.read_each(listed, also_uuids, vector=vector)
    queries = [
        lookup_tokens.both(lookup_tokens.any_of(terms, "terms"), marked) for terms in term_groups if terms
    ]
    for chunk in batched(queries, BRANCHES_PER_QUERY):
        named = branches(ENTITIES, "queries", len(chunk), f"RETURN n LIMIT {_PER_TERM_GROUP}")
        cypher = f"CALL {{ {named} }} {scored} ORDER BY distance LIMIT $count"
        rows += await graph.read(cypher, vector=vector, queries=chunk, count=count)
    return [
        (ENTITY.load(record), 1.0 - distance) for record, distance in {row[0]: row[1] for row in rows}.items()
    ]
