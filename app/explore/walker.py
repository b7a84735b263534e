"""An expansion meets facts by tier, then by hop, then by group, then oldest first.

A fact keeps its position in that order until it changes, so a page can resume after any other.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from cachetools import LRUCache

from app.domain.model.exploration import Walk
from app.domain.rules.ordering import TIERS
from app.store.graph.client import GroupGraph
from app.store.keyspace.cursors import START
from app.store.traversal import expansion

_CACHED_FRONTIER_ENTITIES = 200_000
# What an entry costs beside its entities, so that empty frontiers cannot pile up.
_ENTRY_WEIGHT = 500


class Position(NamedTuple):
    """A position says where an expansion met a fact. Positions sort in the expansion's order."""

    tier: int
    hop: int
    group_id: str
    seq: int


BEGINNING = Position(0, 1, "", START)


@dataclass(frozen=True, slots=True)
class Stretch:
    positions: list[Position]
    truncated: bool
    missing_seed_uuids: list[str]

    @property
    def fact_keys(self) -> list[tuple[str, int]]:
        """Group ids and seqs. A fact that changed its tier meanwhile was met twice."""
        return [(position.group_id, position.seq) for position in self.positions]


class Walker:
    def __init__(self) -> None:
        self._frontiers: LRUCache[object, expansion.Frontier] = LRUCache(_CACHED_FRONTIER_ENTITIES, _weight)

    async def walk(self, graphs: Sequence[GroupGraph], walk: Walk, after: Position, limit: int) -> Stretch:
        seeded = [
            (graph, replace(walk, seed_uuids=tuple(seeds)))
            for graph in sorted(graphs, key=lambda graph: graph.group_id)
            if (seeds := await expansion.present(graph, walk.seed_uuids))
        ]
        positions: list[Position] = []
        for tier, hop, (graph, own) in product(range(len(TIERS)), range(1, walk.depth + 1), seeded):
            lane = (tier, hop, graph.group_id)
            if lane >= after[:3] and len(positions) <= limit:
                start = after if lane == after[:3] else Position(*lane, START)
                seqs = await self._next(graph, own, start, limit + 1 - len(positions))
                positions += [Position(*lane, seq) for seq in seqs]
        known = {uuid for _, own in seeded for uuid in own.seed_uuids}
        return Stretch(
            positions[:limit], len(positions) > limit, [u for u in walk.seed_uuids if u not in known]
        )

    async def _next(self, graph: GroupGraph, walk: Walk, after: Position, limit: int) -> list[int]:
        approved = TIERS[after.tier]
        if after.hop == 1:
            return await expansion.first_hop(graph, walk, approved, after.seq, limit)
        if (frontier := self._frontiers.get((graph.version, walk))) is None:
            frontier = self._frontiers[graph.version, walk] = await expansion.frontier(graph, walk)
        return await expansion.second_hop(graph, walk, frontier, approved, after.seq, limit)


def _weight(frontier: expansion.Frontier) -> int:
    """Capped, because the cache refuses an entry that is heavier than itself."""
    return min(len(frontier.entity_seqs) + _ENTRY_WEIGHT, _CACHED_FRONTIER_ENTITIES)
