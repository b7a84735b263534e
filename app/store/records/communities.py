"""Communities are stored in Graphiti's schema, as `Community` nodes with `HAS_MEMBER` edges."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import batched
from typing import Any, NamedTuple

from app.domain.model.clock import to_micros
from app.domain.model.records import new_uuid
from app.domain.model.vectors import Vector
from app.domain.rules.communities import Community, Description
from app.store.graph import lookup_tokens
from app.store.graph.client import MAX_ROWS, GroupGraph
from app.store.graph.codec import stamp
from app.store.graph.lookup import FACTS
from app.store.graph.statement import Step
from app.store.graph.wire import Row
from app.text.terms import name_terms, text_terms

# Bounds the commit that replaces them, and the vectors that a search compares.
MAX_COMMUNITIES = MAX_ROWS
_LINKS_PER_ROW, _LINK_COST = 400, 20
_KEYWORD_WEIGHT = 0.3
# Counted on reading, because a deleted entity takes its edge along.
_COLUMNS = "c.uuid, c.group_id, c.name, c.summary, outdegree(c)"


class NewCommunity(NamedTuple):
    description: Description
    member_seqs: Sequence[int]


async def search(
    graph: GroupGraph, vector: Vector, terms: Sequence[str], limit: int
) -> list[tuple[Community, float]]:
    """Return the best communities by meaning and keywords, each with its cosine."""
    nearest = (
        "WITH c WHERE c.name_embedding IS NOT NULL"
        " RETURN c, vec.cosineDistance(c.name_embedding, vecf32($vector)) AS distance"
        " ORDER BY distance LIMIT $limit"
    )
    query = (
        f"CALL {{ MATCH (c:Community) {nearest} UNION UNWIND $queries AS q"
        f" CALL db.idx.fulltext.queryNodes('Community', q) YIELD node AS c {nearest} }}"
        f" RETURN distance, c.terms, {_COLUMNS}"
    )
    queries = [lookup_tokens.any_of(terms, "terms")] if terms else []
    scored = []
    for distance, own_terms, *row in await graph.read(query, vector=vector, queries=queries, limit=limit):
        shared = len(set(terms).intersection((own_terms or "").split())) / max(len(terms), 1)
        scored.append((distance - _KEYWORD_WEIGHT * shared, _community(row), 1.0 - distance))
    scored.sort(key=lambda item: (item[0], item[1].name))
    return [(community, cosine) for _, community, cosine in scored[:limit]]


async def page(graph: GroupGraph, after: int, limit: int) -> list[tuple[int, Community]]:
    """Return a page of communities, each with its position. Those that stock Graphiti built have no rank."""
    query = (
        "MATCH (c:Community) WITH c, coalesce(c.rank, ID(c)) AS position WHERE position > $after"
        f" WITH c, position ORDER BY position LIMIT $limit RETURN position, {_COLUMNS}"
    )
    return [(row[0], _community(row[1:])) for row in await graph.read(query, after=after, limit=limit)]


async def any_exist(graph: GroupGraph) -> bool:
    return bool(await graph.read("MATCH (c:Community) RETURN 1 LIMIT 1"))


async def described_by(graph: GroupGraph, fact_uuids: Iterable[str]) -> dict[str, list[str]]:
    """Return the communities that quote one of the facts, each with all the facts that it draws on."""
    query = (
        "UNWIND $keys AS q CALL db.idx.fulltext.queryNodes('Community', q) YIELD node AS c"
        " WITH DISTINCT c RETURN c.uuid, c.fact_uuids"
    )
    rows = await graph.read_each(
        query, (lookup_tokens.has(_source_term(uuid), "terms") for uuid in fact_uuids)
    )
    return {row[0]: row[1] for row in rows}


async def untraceable_around(graph: GroupGraph, entity_uuids: Iterable[str]) -> set[str]:
    """Return these entities' communities that stock Graphiti built, which may quote any member's facts."""
    query = (
        "UNWIND $keys AS uuid MATCH (n:Entity) WHERE n.uuid = uuid WITH n"
        " MATCH (n)<-[:HAS_MEMBER]-(c) WHERE c.fact_uuids IS NULL RETURN DISTINCT c.uuid"
    )
    return {uuid for (uuid,) in await graph.read_each(query, entity_uuids)}


async def link_windows(graph: GroupGraph, now: datetime) -> list[str]:
    """Return every fact as four integers: its seq, its endpoints' seqs and whether it has ended.

    They come as JSON arrays, which cost the event loop nothing to receive.
    """
    query = (
        f"MATCH {FACTS.pattern} WHERE n.seq >= $start AND n.seq < $stop"
        " RETURN toJSON(collect([n.seq, startNode(n).seq, endNode(n).seq,"
        " CASE WHEN n.invalid_us <= $now THEN 1 ELSE 0 END]))"
    )
    return [
        window
        for start in range(0, graph.state.next_fact_seq, MAX_ROWS)
        for (window,) in await graph.read(query, start=start, stop=start + MAX_ROWS, now=to_micros(now))
    ]


def replacement_steps(
    graph: GroupGraph, now: datetime, built: Sequence[NewCommunity], vectors: Mapping[str, Vector]
) -> list[Step]:
    stamped = stamp(graph.group_id, now)
    rows = [
        {
            "properties": {"uuid": new_uuid(), "rank": rank, **stamped, **wording_properties(description)},
            "vector": vectors[description.text],
            "members": member_seqs,
        }
        for rank, (description, member_seqs) in enumerate(built)
    ]
    # An entity is a member of one community at most, and a community has at least two.
    entity_count = graph.state.entity_count
    return [
        *_thinning_steps("(:Community)-[x:HAS_MEMBER]->()", entity_count),
        *_thinning_steps("(x:Community)", min(entity_count // 2, MAX_COMMUNITIES)),
        Step("MATCH (c:Community) DETACH DELETE c", [0], exact=False),
        *creation_steps(rows, "seq"),
    ]


def _thinning_steps(pattern: str, count: int) -> list[Step]:
    """Return steps that delete up to `count` matches `x` of a pattern, but for the last few."""
    cypher = f"MATCH {pattern} WITH x LIMIT {_LINKS_PER_ROW} DELETE x"
    return [Step(cypher, [0], exact=False, costs=_LINK_COST * _LINKS_PER_ROW)] * (count // _LINKS_PER_ROW)


def creation_steps(rows: Sequence[Mapping[str, Any]], member_key: str) -> list[Step]:
    """Create a community from each row's `properties`, `vector` and those `members` that still exist."""
    link = (
        "WITH c, row.members AS members UNWIND members AS member"
        f" MATCH (n:Entity) WHERE n.{member_key} = member"
        " CREATE (c)-[:HAS_MEMBER {uuid: randomUUID(), group_id: c.group_id, created_at: c.created_at}]->(n)"
    )
    first = [{**row, "members": row["members"][:_LINKS_PER_ROW]} for row in rows]
    further = [
        {"uuid": row["properties"]["uuid"], "members": members}
        for row in rows
        for members in batched(row["members"][_LINKS_PER_ROW:], _LINKS_PER_ROW)
    ]
    return [
        Step(f"{start} {link}", some, exact=False, costs=[_LINK_COST * (5 + len(r["members"])) for r in some])
        for start, some in (
            ("CREATE (c:Community) SET c = row.properties, c.name_embedding = vecf32(row.vector)", first),
            ("MATCH (c:Community) WHERE c.uuid = row.uuid", further),
        )
    ]


def revision_steps(revised: Mapping[str, Description | None], vectors: Mapping[str, Vector]) -> list[Step]:
    """Reword each community, or remove it for None. One without a vector is not searched until rebuilt."""
    rows = [
        {"uuid": uuid, "words": wording_properties(description), "vector": vectors.get(description.text)}
        for uuid, description in revised.items()
        if description is not None
    ]
    removed = [uuid for uuid, description in revised.items() if description is None]
    return [
        Step(
            "MATCH (c:Community) WHERE c.uuid = row.uuid"
            " SET c += row.words, c.name_embedding = vecf32(row.vector)",
            rows,
        ),
        Step("MATCH (c:Community) WHERE c.uuid = row DETACH DELETE c", removed),
    ]


def wording_properties(description: Description) -> dict[str, object]:
    words = dict.fromkeys([*name_terms(description.name), *text_terms(description.summary)])
    return {
        "name": description.name,
        "summary": description.summary,
        "fact_uuids": description.fact_uuids,
        "terms": " ".join([*map(lookup_tokens.term, words), *map(_source_term, description.fact_uuids)]),
    }


def _source_term(fact_uuid: str) -> str:
    """Return the term that marks a quoted fact. It holds a space, so no query's word can match it."""
    return lookup_tokens.term(f"fact {fact_uuid}")


def _community(row: Row) -> Community:
    uuid, group_id, name, summary, members = row
    return Community(uuid=uuid, group_id=group_id, name=name, summary=summary or "", member_count=members)
