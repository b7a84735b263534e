"""Changes to single facts and entities."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

from app.curation.loading import load_entity, load_fact, load_facts, load_timelines
from app.domain.model.errors import InvalidRequest
from app.domain.model.records import Entity, Fact
from app.domain.model.scope import Scope
from app.domain.model.tracked_fact import TimelineKey, TrackedFact
from app.domain.rules import curation
from app.domain.rules.draft import Draft
from app.store.records import facts
from app.store.write.commit import Committer, Plan


class Curator:
    def __init__(self, committer: Committer) -> None:
        self._committer = committer

    async def set_approval(self, scope: Scope, uuid: str, approved: bool, reason: str | None) -> Fact:
        return await self._revise(scope, uuid, reason, partial(curation.set_approval, approved=approved))

    async def invalidate(
        self, scope: Scope, uuid: str, invalid_at: datetime | None, reason: str | None
    ) -> Fact:
        return await self._revise(scope, uuid, reason, partial(curation.invalidate, invalid_at=invalid_at))

    async def merge(self, scope: Scope, uuid: str, into_uuid: str, reason: str | None) -> Entity:
        async def planner(plan: Plan) -> Draft:
            plan.draft.reason = reason
            merged, into = await load_entity(plan, uuid), await load_entity(plan, into_uuid)
            if merged.uuid == into.uuid:
                raise InvalidRequest("An entity cannot be merged into itself.")
            moving = await facts.tracked_touching(plan.graph, [uuid])
            await load_facts(plan, moving)
            await load_timelines(
                plan,
                (
                    (_timeline_after_merge(fact, merged, into), fact.valid_at)
                    for fact in moving
                    if fact.is_state
                ),
            )
            curation.merge_entities(plan.draft, merged, into, [fact.uuid for fact in moving])
            return plan.draft

        return (await self._committer.change(scope, planner, about="entity")).entities.current[into_uuid]

    async def _revise(
        self, scope: Scope, uuid: str, reason: str | None, rule: Callable[[Draft, str], None]
    ) -> Fact:
        async def planner(plan: Plan) -> Fact:
            plan.draft.reason = reason
            await load_fact(plan, uuid)
            rule(plan.draft, uuid)
            return plan.draft.fact(uuid).view()

        return await self._committer.change(scope, planner, about="fact")


def _timeline_after_merge(fact: TrackedFact, merged: Entity, into: Entity) -> TimelineKey:
    subject_uuid, line = fact.timeline
    return into.uuid if subject_uuid == merged.uuid else subject_uuid, line
