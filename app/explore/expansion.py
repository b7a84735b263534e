"""An expansion returns the facts around some entities, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.domain.model.exploration import Walk
from app.domain.model.records import Entity, Fact
from app.domain.model.scope import Scope
from app.domain.rules.ordering import approved_facts_first
from app.explore.loading import endpoint_keys, entities_at, facts_at
from app.explore.summaries import with_summaries
from app.explore.walker import BEGINNING, Position, Walker
from app.store.graph.groups import Groups
from app.store.keyspace.cursors import START, Cursors


@dataclass(frozen=True, slots=True)
class Expansion:
    nodes: list[Entity]
    edges: list[Fact]
    truncated: bool
    next_cursor: str | None
    missing_seed_uuids: list[str]


class Expander:
    def __init__(self, groups: Groups, cursors: Cursors, walker: Walker) -> None:
        self._groups = groups
        self._cursors = cursors
        self._walker = walker

    async def expand(self, scopes: Sequence[Scope], walk: Walk, limit: int, cursor: str | None) -> Expansion:
        graphs = await self._groups.open_all(scopes)
        epochs = {graph.group_id: graph.state.epoch for graph in graphs}
        group_ids = sorted(scope.group_id for scope in scopes)
        request = ["expand", group_ids, sorted(walk.seed_uuids), walk.depth, walk.relations, walk.labels]
        after = await self._resume(request, cursor, epochs)
        stretch = await self._walker.walk(graphs, walk, after, limit)
        edges = approved_facts_first(await facts_at(graphs, stretch.fact_keys))
        following = None
        if stretch.truncated:
            last = stretch.positions[-1]
            following = await self._cursors.issue(request, [*last, epochs[last.group_id]])
        nodes = await with_summaries(graphs, await entities_at(graphs, endpoint_keys(edges)))
        return Expansion(nodes, edges, stretch.truncated, following, stretch.missing_seed_uuids)

    async def _resume(self, request: object, cursor: str | None, epochs: dict[str, str]) -> Position:
        if cursor is None:
            return BEGINNING
        tier, hop, group_id, seq, epoch = await self._cursors.position(request, cursor, [""])
        # A group that was deleted and written again numbers its facts anew.
        return Position(int(tier), int(hop), group_id, int(seq) if epochs.get(group_id) == epoch else START)
