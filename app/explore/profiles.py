"""A profile gives an entity's stats, and where they stand among the entities in scope."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from cachetools import LRUCache

from app.domain.model.exploration import EntityKey, Histogram, Metric
from app.domain.model.scope import Scope
from app.store.graph.client import GroupGraph
from app.store.records import entity_stats as stored_histograms
from app.store.traversal import top_entities

_CACHED_REVISIONS = 256


@dataclass(frozen=True, slots=True)
class PercentileScope:
    group_ids: list[str]
    entity_count: int


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    relation_count: int
    distinct_neighbors: int
    distinct_episode_count: int
    relation_type_count: int
    relation_histogram: dict[str, int]
    dataspace_percentiles: dict[str, float]
    percentile_scope: PercentileScope


class Profiler:
    def __init__(self) -> None:
        self._histograms: LRUCache[object, dict[Metric, Histogram]] = LRUCache(_CACHED_REVISIONS)

    async def histograms(self, graph: GroupGraph) -> Mapping[Metric, Histogram]:
        if (found := self._histograms.get(graph.version)) is None:
            found = self._histograms[graph.version] = await stored_histograms.read_histograms(graph)
        return found

    async def profiles(
        self, scopes: Sequence[Scope], graphs: Sequence[GroupGraph], keys: Iterable[EntityKey]
    ) -> dict[EntityKey, Profile]:
        """Return each entity's profile. One that has just been deleted has none."""
        if not (wanted := set(keys)):
            return {}
        per_group = [await self.histograms(graph) for graph in graphs]
        joint = {metric: Histogram.joined([group[metric] for group in per_group]) for metric in Metric}
        among = PercentileScope([scope.group_id for scope in scopes], joint[Metric.RELATION_COUNT].total)

        @cache
        def share(metric: Metric, value: int) -> float:
            return joint[metric].share_below(value)

        profiles = {}
        for graph in graphs:
            uuids = (key.uuid for key in wanted if key.group_id == graph.group_id)
            for uuid, (name, values, relations) in (await top_entities.measures(graph, uuids)).items():
                profiles[EntityKey(graph.group_id, uuid)] = Profile(
                    name=name,
                    **{metric.value: value for metric, value in values.items()},
                    relation_histogram=dict(sorted(relations.items(), key=lambda item: (-item[1], item[0]))),
                    dataspace_percentiles={metric: share(metric, value) for metric, value in values.items()},
                    percentile_scope=among,
                )
        return profiles
