"""These functions measure the graph that a set of facts forms."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from app.domain.model.exploration import EntityKey, Link, Walk

_REPEATED = 2


@dataclass(frozen=True, slots=True)
class NodeMetrics:
    relation_count: int
    distinct_neighbors: int
    seed_coverage: int


@dataclass(frozen=True, slots=True)
class Pattern:
    group_id: str
    entity_uuid: str
    relation: str
    count: int
    edge_uuids: list[str]


@dataclass(frozen=True, slots=True)
class Repetitions:
    repeated_relation_types: dict[str, int]
    same_source_patterns: list[Pattern]
    same_target_patterns: list[Pattern]


def node_metrics(links: Iterable[Link], walk: Walk) -> dict[EntityKey, NodeMetrics]:
    facts = Counter[EntityKey]()
    neighbours: defaultdict[EntityKey, set[EntityKey]] = defaultdict(set)
    for link in links:
        facts[link.source] += 1
        if link.source != link.target:
            facts[link.target] += 1
            neighbours[link.source].add(link.target)
            neighbours[link.target].add(link.source)
    seed_uuids = set(walk.seed_uuids)
    coverage = Counter[EntityKey]()
    for seed in (key for key in facts if key.uuid in seed_uuids):
        reached = {seed}
        for _ in range(walk.depth):
            reached = reached.union(*(neighbours[key] for key in reached))
        coverage.update(reached)
    return {key: NodeMetrics(count, len(neighbours[key]), coverage[key]) for key, count in facts.items()}


def repetitions(links: Sequence[Link]) -> Repetitions:
    """Return the patterns, most frequent first. A pattern's facts keep the order of `links`."""
    relations = sorted(Counter(link.relation for link in links).items(), key=lambda item: (-item[1], item[0]))
    return Repetitions(
        repeated_relation_types={relation: count for relation, count in relations if count >= _REPEATED},
        same_source_patterns=_patterns(links, lambda link: link.source),
        same_target_patterns=_patterns(links, lambda link: link.target),
    )


def _patterns(links: Iterable[Link], end_of: Callable[[Link], EntityKey]) -> list[Pattern]:
    alike: defaultdict[tuple[str, EntityKey], list[str]] = defaultdict(list)
    for link in links:
        alike[link.relation, end_of(link)].append(link.uuid)
    patterns = [
        Pattern(endpoint.group_id, endpoint.uuid, relation, len(uuids), uuids)
        for (relation, endpoint), uuids in alike.items()
        if len(uuids) >= _REPEATED
    ]
    return sorted(patterns, key=lambda pattern: (-pattern.count, pattern.relation))
