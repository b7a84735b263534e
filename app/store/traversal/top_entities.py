"""This module ranks entities by a metric, and reads the counts behind their profiles."""

from collections.abc import Iterable
from typing import NamedTuple

import orjson

from app.domain.model.exploration import Metric, RankingFilter, Standing
from app.store.graph import lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.lookup import FACTS
from app.store.records.evidence_pages import ALL_EPISODES

_METRICS = ", ".join(f"t.{metric}" for metric in Metric)
_BEST = "ORDER BY value DESC, name LIMIT $top_k"
_HAS_LABEL = "any(label IN entity.labels WHERE label IN $labels)"
# Each fact once for each distinct endpoint. `other` is null where it joins an entity to itself.
_ENDPOINTS = (
    "WITH n, episodes, startNode(n) AS a, endNode(n) AS b"
    " UNWIND CASE WHEN a = b THEN [[a, null]] ELSE [[a, b], [b, a]] END AS ends"
    " WITH n, episodes, ends[0] AS entity, ends[1] AS other"
)
_COUNTS = {
    Metric.RELATION_COUNT: "WITH entity, count(n) AS facts WITH entity, facts, facts AS value",
    Metric.DISTINCT_NEIGHBORS: "WITH entity, count(n) AS facts, count(DISTINCT id(other)) AS value",
    Metric.DISTINCT_EPISODE_COUNT: (
        "UNWIND episodes AS episode"
        " WITH entity, count(DISTINCT id(n)) AS facts, count(DISTINCT episode) AS value"
    ),
    Metric.RELATION_TYPE_COUNT: "WITH entity, count(n) AS facts, count(DISTINCT n.name) AS value",
}


class Measures(NamedTuple):
    name: str
    values: dict[Metric, int]
    relations: dict[str, int]


async def measures(graph: GroupGraph, entity_uuids: Iterable[str]) -> dict[str, Measures]:
    query = (
        "UNWIND $keys AS uuid MATCH (t:MemoryTally) WHERE t.uuid = uuid"
        f" RETURN uuid, t.name, t.relations, {_METRICS}"
    )
    metrics = tuple(Metric)
    return {
        uuid: Measures(name, dict(zip(metrics, values, strict=True)), orjson.loads(relations))
        for uuid, name, relations, *values in await graph.read_each(query, entity_uuids)
    }


async def top(
    graph: GroupGraph, metric: Metric, top_k: int, wanted: RankingFilter, cutoff: int
) -> list[Standing]:
    """Return the top entities, ties by name. `cutoff` is the lowest value in the group's unfiltered top k."""
    rows = await graph.read(
        _over_facts(metric, wanted) if wanted.relations else _over_stats(graph, metric, wanted, cutoff),
        top_k=top_k,
        cutoff=cutoff,
        minimum=wanted.minimum_relation_count,
        labels=wanted.labels,
        relations=lookup_tokens.any_of(map(lookup_tokens.relation, wanted.relations)),
    )
    return [Standing(graph.group_id, *row) for row in rows]


def _over_facts(metric: Metric, wanted: RankingFilter) -> str:
    episodes = ALL_EPISODES if metric is Metric.DISTINCT_EPISODE_COUNT else "WITH n, [] AS episodes"
    return (
        f"WITH $relations AS q {FACTS.search} {episodes} {_ENDPOINTS}"
        f" {f'WHERE {_HAS_LABEL}' if wanted.labels else ''}"
        f" {_COUNTS[metric]} WHERE facts >= $minimum"
        f" RETURN entity.uuid, entity.name AS name, value {_BEST}"
    )


def _over_stats(graph: GroupGraph, metric: Metric, wanted: RankingFilter, cutoff: int) -> str:
    if wanted.labels:
        found = (
            f"{_labelled(graph, wanted.labels)} MATCH (t:MemoryTally) WHERE t.uuid = uuid"
            " WITH t, t.relation_count AS facts WHERE facts >= $minimum"
        )
    elif wanted.minimum_relation_count:
        found = "MATCH (t:MemoryTally) WHERE t.relation_count >= $minimum"
    elif cutoff:
        found = f"MATCH (t:MemoryTally) WHERE t.{metric} >= $cutoff"
    else:  # An index that was loaded from a snapshot lacks the value 0.
        found = "MATCH (t:MemoryTally)"
    return f"{found} RETURN t.uuid, t.name AS name, t.{metric} AS value {_BEST}"


def _labelled(graph: GroupGraph, labels: tuple[str, ...]) -> str:
    """Return Cypher that binds `uuid`. Labels cannot be parameters, but `node_labels` are validated."""
    if set(labels) <= set(graph.state.node_labels):
        scans = (f"MATCH (entity:`{label}`) RETURN entity.uuid AS uuid" for label in labels)
        return f"CALL {{ {' UNION '.join(scans)} }}"
    return f"MATCH (entity:Entity) WHERE {_HAS_LABEL} WITH entity.uuid AS uuid"
