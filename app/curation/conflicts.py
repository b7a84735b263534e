"""This service lists and resolves conflicts. Each is a pair of facts that name each other as rivals."""

from dataclasses import dataclass
from datetime import datetime

from app.curation.loading import load_statements
from app.curation.preconditions import require_match
from app.curation.redaction import give_reason
from app.domain.model.errors import InvalidRequest, NotFound
from app.domain.model.records import Fact, Page, conflict_uuid
from app.domain.model.scope import Scope
from app.domain.rules import curation
from app.domain.rules.ordering import approved_facts_first
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.store.keyspace.cursors import START, Cursors
from app.store.records import facts
from app.store.write.commit import Committer, Plan


@dataclass(frozen=True, slots=True)
class FactConflict:
    uuid: str
    group_id: str
    facts: list[Fact]
    created_at: datetime

    @property
    def fact_uuids(self) -> list[str]:
        return [fact.uuid for fact in self.facts]


type _Position = tuple[int, int]


class Conflicts:
    def __init__(self, groups: Groups, committer: Committer, cursors: Cursors) -> None:
        self._groups = groups
        self._committer = committer
        self._cursors = cursors

    async def open(self, scope: Scope, limit: int, cursor: str | None) -> Page[FactConflict]:
        """List the open conflicts, ordered by the seqs of the newer fact and then the older."""
        graph = await self._groups.open(scope)
        request = ["conflicts", scope.group_id, graph and graph.state.epoch]
        newer, older = await self._cursors.position(request, cursor, [0, START])
        found = [] if graph is None else await _following(graph, (newer, older), limit + 1)
        page = await self._cursors.cut(request, found, limit, lambda placed: placed[0])
        return Page(items=[conflict for _, conflict in page.items], next_cursor=page.next_cursor)

    async def resolve(
        self, scope: Scope, uuid: str, keep: str, reason: str | None, if_match: str | None
    ) -> FactConflict:
        """Return the conflict as it was settled: one of its facts has ended."""

        async def planner(plan: Plan) -> FactConflict:
            draft = plan.draft
            give_reason(plan, reason)
            pair = await load_statements(plan, await facts.tracked_in_conflict(plan.graph, uuid))
            if len(pair) != 2:
                raise NotFound.of("open conflict")
            if keep not in pair:
                raise InvalidRequest(f"keep must be one of the conflict's facts: {pair[0]} or {pair[1]}.")
            require_match(draft, [keep], if_match)
            (dropped,) = set(pair) - {keep}
            since = next(
                dispute.since for dispute in draft.fact(keep).disputes if dispute.rival_uuid == dropped
            )
            curation.resolve_conflict(draft, keep, dropped)
            return _conflict(draft.fact(pair[0]).view(), draft.fact(pair[1]).view(), since)

        return await self._committer.change(scope, planner, about="open conflict")


async def _following(
    graph: GroupGraph, position: _Position, count: int
) -> list[tuple[_Position, FactConflict]]:
    found: list[tuple[_Position, FactConflict]] = []
    after = position[0] - 1
    while len(found) < count and (disputed := await facts.disputed_page(graph, after, count)):
        rival_uuids = (uuid for fact in disputed for uuid in fact.rival_uuids)
        rivals = {rival.uuid: rival for rival in await facts.by_uuid(graph, rival_uuids)}
        found += [
            ((fact.seq, rival.seq), _conflict(rival, fact.view(), dispute.since))
            for fact in disputed
            for dispute in fact.disputes
            if (rival := rivals.get(dispute.rival_uuid))
            and rival.seq < fact.seq
            and (fact.seq, rival.seq) > position
        ]
        after = disputed[-1].seq
    return sorted(found, key=lambda item: item[0])


def _conflict(older: Fact, newer: Fact, since: datetime) -> FactConflict:
    return FactConflict(
        conflict_uuid(older.uuid, newer.uuid), older.group_id, approved_facts_first([older, newer]), since
    )
