"""This module finds the facts around seed entities, one hop and one tier at a time, in `seq` order."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import orjson

from app.domain.model.exploration import EntityKey, Link, Walk
from app.store.graph import lookup, lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.lookup import ENTITIES, FACTS

_FIRST_SWEEP_BUCKETS, _MOST_SWEEP_BUCKETS = 2, 64


@dataclass(frozen=True, slots=True)
class Frontier:
    """The frontier is the entities that the first hop reaches, other than the seeds."""

    entity_seqs: frozenset[int]
    onward_facts: int  # An estimate, which only picks the cheaper way to take the second hop.


async def present(graph: GroupGraph, entity_uuids: Iterable[str]) -> list[str]:
    return await lookup.stored_uuids(graph, ENTITIES, entity_uuids)


async def links(graph: GroupGraph, seqs: Iterable[int]) -> dict[int, Link]:
    columns = "n.seq, n.uuid, n.name, n.source_node_uuid, n.target_node_uuid"
    group_id = graph.group_id
    return {
        seq: Link(uuid, relation, EntityKey(group_id, source), EntityKey(group_id, target))
        for seq, uuid, relation, source, target in await lookup.facts_at(graph, seqs, columns)
    }


async def first_hop(graph: GroupGraph, walk: Walk, approved: bool, after: int, limit: int) -> list[int]:
    """Return the seqs of the next facts that touch a seed."""
    query = lookup_tokens.both(
        lookup_tokens.any_of(map(lookup_tokens.endpoint, walk.seed_uuids)), _filter_query(walk, approved)
    )
    if not walk.labels:
        return await lookup.page_seqs(graph, FACTS, query, after, limit)
    admitted = " AND ".join(
        f"({endpoint}.uuid IN $seeds OR {_labelled(walk, endpoint)})" for endpoint in "ab"
    )
    search = f"{FACTS.search} WITH n, startNode(n) AS a, endNode(n) AS b WHERE {admitted}"
    return await lookup.page_seqs(graph, replace(FACTS, search=search), query, after, limit, **_params(walk))


async def frontier(graph: GroupGraph, walk: Walk) -> Frontier:
    query = (
        f"{_reached(walk)} RETURN toJSON(collect(a.seq)),"
        " sum(indegree(a, 'RELATES_TO') + outdegree(a, 'RELATES_TO') - 1)"
    )
    rows = await graph.read(query, **_params(walk))
    seqs, onward = rows[0] if rows else ("[]", 0)
    return Frontier(frozenset(orjson.loads(seqs)), int(onward))


async def second_hop(
    graph: GroupGraph, walk: Walk, reached: Frontier, approved: bool, after: int, limit: int
) -> list[int]:
    """Return the seqs of the next facts that touch the frontier and no seed.

    Following every fact of the frontier costs as many steps as there are. Where they are many, a sweep
    through the group meets a page of them sooner.
    """
    if not reached.entity_seqs:
        return []
    if reached.onward_facts**2 > limit * graph.state.fact_count:
        return await _sweep(graph, walk, reached, approved, after, limit)
    # A condition on `n.seq` itself would use its index, whose scan follows only one direction.
    query = (
        f"{_reached(walk)} MATCH (a)-[n:RELATES_TO]-(b) WITH n, b, n.seq AS seq WHERE seq > $after"
        f" AND n.approved = $approved AND {_related(walk)} AND {_beyond_seeds(walk, 'b')}"
        " WITH DISTINCT seq ORDER BY seq LIMIT $limit RETURN toJSON(collect(seq))"
    )
    rows = await graph.read(query, after=after, approved=approved, limit=limit, **_params(walk))
    return sorted(orjson.loads(rows[0][0])) if rows else []


async def _sweep(
    graph: GroupGraph, walk: Walk, reached: Frontier, approved: bool, after: int, limit: int
) -> list[int]:
    query = (
        f"UNWIND $queries AS q {FACTS.search} WITH n, startNode(n) AS a, endNode(n) AS b"
        f" WHERE n.seq > $after AND {_beyond_seeds(walk, 'a')} AND {_beyond_seeds(walk, 'b')}"
        " RETURN toJSON(collect([n.seq, a.seq, b.seq]))"
    )
    wanted, near = _filter_query(walk, approved), reached.entity_seqs
    buckets = range(
        (after + 1) // lookup_tokens.BUCKET_SIZE, graph.state.next_fact_seq // lookup_tokens.BUCKET_SIZE + 1
    )
    found: list[int] = []
    step = _FIRST_SWEEP_BUCKETS
    while buckets and len(found) < limit:
        queries = [
            lookup_tokens.both(lookup_tokens.has(lookup_tokens.bucket(number)), wanted)
            for number in buckets[:step]
        ]
        for (facts,) in await graph.read(query, queries=queries, after=after, **_params(walk)):
            found += sorted(seq for seq, a, b in orjson.loads(facts) if a in near or b in near)
        buckets, step = buckets[step:], min(2 * step, _MOST_SWEEP_BUCKETS)
    return found[:limit]


def _reached(walk: Walk) -> str:
    """Return Cypher that binds `a` to each entity of the frontier. An unbound fact need not be read."""
    hop = f"[n:RELATES_TO]-(a) WITH n, a WHERE {_related(walk)}" if walk.relations else "[:RELATES_TO]-(a)"
    return (
        "UNWIND $seeds AS uuid MATCH (seed:Entity) WHERE seed.uuid = uuid"
        f" WITH seed MATCH (seed)-{hop} WITH DISTINCT a WHERE {_beyond_seeds(walk, 'a')}"
    )


def _filter_query(walk: Walk, approved: bool) -> str:
    return lookup_tokens.both(
        lookup_tokens.has(lookup_tokens.tier(approved)),
        lookup_tokens.any_of(map(lookup_tokens.relation, walk.relations)),
    )


def _related(walk: Walk) -> str:
    return "n.name IN $relations" if walk.relations else "true"


def _labelled(walk: Walk, entity: str) -> str:
    return f"any(label IN {entity}.labels WHERE label IN $labels)" if walk.labels else "true"


def _beyond_seeds(walk: Walk, entity: str) -> str:
    return f"NOT {entity}.uuid IN $seeds AND {_labelled(walk, entity)}"


def _params(walk: Walk) -> dict[str, Any]:
    return {"seeds": walk.seed_uuids, "relations": walk.relations, "labels": walk.labels}


async def neighbours(graph: GroupGraph, uuid: str, fact_limit: int) -> list[str]:
    """Return the other endpoints of up to `fact_limit` of the entity's facts."""
    query = (
        f"WITH $touching AS q {FACTS.search} WITH n LIMIT $limit"
        " UNWIND [n.source_node_uuid, n.target_node_uuid] AS other RETURN DISTINCT other"
    )
    rows = await graph.read(query, touching=lookup_tokens.has(lookup_tokens.endpoint(uuid)), limit=fact_limit)
    return [other for (other,) in rows if other != uuid]


async def joined_to(graph: GroupGraph, uuid: str, others: Iterable[str]) -> set[str]:
    """Return those of the other entities that share a fact with this one."""
    distinct = list(set(others) - {uuid})
    queries = [
        lookup_tokens.all_of([lookup_tokens.endpoint(uuid), lookup_tokens.endpoint(other)])
        for other in distinct
    ]
    found = await lookup.counts(graph, FACTS, queries)
    return {other for other, count in zip(distinct, found, strict=False) if count}
