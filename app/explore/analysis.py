"""This module measures the facts that an expansion would return."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.domain.model.exploration import Walk
from app.domain.model.scope import Scope
from app.explore.loading import records_at
from app.explore.profiles import Profile, Profiler
from app.explore.subgraph_metrics import NodeMetrics, Repetitions, node_metrics, repetitions
from app.explore.walker import BEGINNING, Walker
from app.store.graph.groups import Groups
from app.store.traversal import expansion

_MAX_FACTS = 5_000


@dataclass(frozen=True, slots=True)
class MeasuredNode:
    group_id: str
    uuid: str
    name: str
    local_metrics: NodeMetrics
    global_profile: Profile


@dataclass(frozen=True, slots=True)
class Subgraph:
    node_count: int
    edge_count: int
    truncated: bool
    missing_seed_uuids: list[str]
    nodes: list[MeasuredNode]
    local_metrics: Repetitions


class SubgraphAnalyzer:
    def __init__(self, groups: Groups, walker: Walker, profiler: Profiler) -> None:
        self._groups = groups
        self._walker = walker
        self._profiler = profiler

    async def analyse(self, scopes: Sequence[Scope], walk: Walk) -> Subgraph:
        graphs = await self._groups.open_all(scopes)
        stretch = await self._walker.walk(graphs, walk, BEGINNING, _MAX_FACTS)
        links = await records_at(graphs, stretch.fact_keys, expansion.links)
        local = node_metrics(links, walk)
        profiles = await self._profiler.profiles(scopes, graphs, local)
        nodes = [MeasuredNode(*key, profile.name, local[key], profile) for key, profile in profiles.items()]
        nodes.sort(key=lambda node: (-node.local_metrics.relation_count, node.name, node.group_id))
        return Subgraph(
            len(nodes), len(links), stretch.truncated, stretch.missing_seed_uuids, nodes, repetitions(links)
        )
