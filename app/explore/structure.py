"""This module finds the entities that stand out by a structural count."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from app.domain.model.exploration import EntityKey, Metric, RankingFilter, Standing
from app.domain.model.scope import Scope
from app.explore.profiles import Profile, Profiler
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.store.traversal import top_entities


@dataclass(frozen=True, slots=True)
class RankedEntity:
    group_id: str
    uuid: str
    name: str
    value: int
    profile: Profile


@dataclass(frozen=True, slots=True)
class Ranking:
    metric: Metric
    entities: list[RankedEntity]


@dataclass(frozen=True, slots=True)
class RankingCoverage:
    group_id: str
    uuid: str
    name: str
    metrics: list[Metric]


@dataclass(frozen=True, slots=True)
class Structure:
    rankings: list[Ranking]
    ranking_coverage: list[RankingCoverage]


class Ranker:
    def __init__(self, groups: Groups, profiler: Profiler) -> None:
        self._groups = groups
        self._profiler = profiler

    async def rank(
        self, scopes: Sequence[Scope], asked: Sequence[tuple[Metric, int]], wanted: RankingFilter
    ) -> Structure:
        """Return one list for each metric and `top_k` that is asked for."""
        graphs = await self._groups.open_all(scopes)
        longest = dict(sorted(asked))  # Of a metric's `top_k`s, the largest comes last and stays.
        best = {metric: await self._top(graphs, metric, top_k, wanted) for metric, top_k in longest.items()}
        keys = (standing.key for standings in best.values() for standing in standings)
        profiles = await self._profiler.profiles(scopes, graphs, keys)
        ranked = {
            metric: [RankedEntity(*one, profiles[one.key]) for one in standings if one.key in profiles]
            for metric, standings in best.items()
        }
        lists = [Ranking(metric, ranked[metric][:top_k]) for metric, top_k in asked]
        return Structure(lists, _coverage(lists))

    async def _top(
        self, graphs: Iterable[GroupGraph], metric: Metric, top_k: int, wanted: RankingFilter
    ) -> list[Standing]:
        found: list[Standing] = []
        for graph in graphs:
            histograms = await self._profiler.histograms(graph)
            found += await top_entities.top(graph, metric, top_k, wanted, histograms[metric].cutoff(top_k))
        return sorted(found, key=lambda one: (-one.value, one.name, one.group_id))[:top_k]


def _coverage(lists: Iterable[Ranking]) -> list[RankingCoverage]:
    metrics: defaultdict[tuple[str, EntityKey], list[Metric]] = defaultdict(list)
    for ranking in lists:
        for entity in ranking.entities:
            metrics[entity.name, EntityKey(entity.group_id, entity.uuid)].append(ranking.metric)
    covered = [RankingCoverage(*key, name, found) for (name, key), found in metrics.items() if len(found) > 1]
    return sorted(covered, key=lambda entity: (-len(entity.metrics), entity.name, entity.group_id))
