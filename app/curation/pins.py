"""A group may pin only so many rules, because every reply has to hold them all."""

from collections.abc import Iterable
from datetime import datetime

from app.domain.model.errors import Conflict
from app.domain.model.records import FactStatus, status_of
from app.domain.model.tracked_fact import TrackedFact
from app.store.graph.client import GroupGraph
from app.store.records import facts
from app.store.write.commit import Plan

MAX_PINNED = 50


class PinLimit:
    """This commit observer refuses any change that would pin too many rules."""

    async def before_commit(self, plan: Plan) -> None:
        draft = plan.draft
        edits = await plan.compute(lambda _: draft.facts.edits())
        before = _pinned_texts((edit.before for edit in edits if edit.before), draft.now)
        after = _pinned_texts((edit.after for edit in edits if edit.after), draft.now)
        if len(after) > len(before):
            edited = {edit.latest.uuid for edit in edits}
            others = (fact for fact in await facts.tracked_pinned(plan.graph) if fact.uuid not in edited)
            _require_within_limit(after | _pinned_texts(others, draft.now))

    async def after_commit(self, plan: Plan) -> None:
        pass


async def require_room_for_pins(graph: GroupGraph, texts: set[str], now: datetime) -> None:
    """Raise `Conflict` if the group cannot pin these rules beside those that it has pinned."""
    if texts:
        _require_within_limit(texts | _pinned_texts(await facts.tracked_pinned(graph), now))


def _pinned_texts(found: Iterable[TrackedFact], now: datetime) -> set[str]:
    return {
        fact.text
        for fact in found
        if fact.pinned
        and fact.approved
        and status_of(fact.valid_at, fact.invalid_at, now) is not FactStatus.ENDED
    }


def _require_within_limit(texts: set[str]) -> None:
    if len(texts) > MAX_PINNED:
        raise Conflict(
            f"A group has at most {MAX_PINNED} pinned rules, and this would make {len(texts)}. "
            "Unpin or end some first, or bind this one with applies_to."
        )
