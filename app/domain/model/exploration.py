"""These records hold what the graph tools ask for and measure."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Self


class Metric(StrEnum):
    """A metric is a count over the facts that touch an entity."""

    RELATION_COUNT = "relation_count"
    DISTINCT_NEIGHBORS = "distinct_neighbors"
    DISTINCT_EPISODE_COUNT = "distinct_episode_count"
    RELATION_TYPE_COUNT = "relation_type_count"


class EntityKey(NamedTuple):
    """An import keeps uuids, so one uuid may stand for an entity in each of several groups."""

    group_id: str
    uuid: str


@dataclass(frozen=True, slots=True)
class Walk:
    """A walk selects the facts around some entities. An empty filter admits everything."""

    seed_uuids: tuple[str, ...]
    depth: int
    relations: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()


class Link(NamedTuple):
    """A link is a fact's place in the graph, without its text."""

    uuid: str
    relation: str
    source: EntityKey
    target: EntityKey


@dataclass(frozen=True, slots=True)
class RankingFilter:
    relations: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    minimum_relation_count: int = 0


class Standing(NamedTuple):
    """A standing is an entity's value in one ranking."""

    group_id: str
    uuid: str
    name: str
    value: int

    @property
    def key(self) -> EntityKey:
        return EntityKey(self.group_id, self.uuid)


class Histogram:
    """A histogram counts the entities that have each value of one metric."""

    def __init__(self, counts: Mapping[int, int]) -> None:
        self.counts = dict(sorted(counts.items()))
        self.total = sum(counts.values())

    @classmethod
    def joined(cls, histograms: Sequence[Self]) -> Self:
        if len(histograms) == 1:
            return histograms[0]
        return cls(sum((Counter(histogram.counts) for histogram in histograms), Counter[int]()))

    def share_below(self, value: int) -> float:
        below = 0
        for known, count in self.counts.items():
            if known >= value:
                break
            below += count
        return below / self.total if self.total else 0.0

    def cutoff(self, top_k: int) -> int:
        """Return the lowest value among the `top_k` highest."""
        for value, count in reversed(self.counts.items()):
            top_k -= count
            if top_k <= 0:
                return value
        return 0
