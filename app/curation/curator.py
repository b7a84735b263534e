"""The curator plans and commits what people decide about stored facts and entities."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from app.curation.loading import (
    load_effects,
    load_entity,
    load_facts,
    load_followers,
    load_named_statements,
    load_statements,
    load_timelines,
)
from app.curation.preconditions import require_match
from app.curation.redaction import give_reason, redacted_revision
from app.curation.rewording import reword
from app.curation.rivals import Rivals
from app.domain.model.authority import Source
from app.domain.model.errors import InvalidRequest
from app.domain.model.records import Entity, Fact
from app.domain.model.scope import Scope
from app.domain.model.tracked_fact import TimelineKey, TrackedFact
from app.domain.rules import curation, revision
from app.domain.rules.curation import Decision
from app.domain.rules.draft import Draft
from app.domain.rules.ordering import approved_facts_first
from app.domain.rules.revision import Revision
from app.store.records import facts
from app.store.write.commit import Committer, Plan


class Curator:
    """Each change to a fact takes a `reason` for its history, and the caller's `If-Match` header."""

    def __init__(self, committer: Committer, rivals: Rivals) -> None:
        self._committer = committer
        self._rivals = rivals

    async def review(
        self, scope: Scope, uuids: Sequence[str], decision: Decision, reason: str | None, if_match: str | None
    ) -> list[Fact]:
        async def planner(plan: Plan) -> list[Fact]:
            members = await _open(plan, uuids, reason, if_match)
            if decision is Decision.REJECT:
                await load_effects(plan, members, reopen=True)
            elif decision is Decision.UNDO:
                links = (review.former_outdated_by for fact in members if (review := fact.last_review))
                await load_facts(plan, await facts.tracked_by_uuid(plan.graph, filter(None, links)))
            await asyncio.to_thread(curation.review, plan.draft, uuids, decision)
            if decision is Decision.APPROVE:
                # A proposal has claimed nothing so far. Now it enters memory as a rule would.
                await self._settle(plan, [fact.uuid for fact in members if fact.proposed])
            return approved_facts_first(plan.draft.fact(uuid).view() for uuid in dict.fromkeys(uuids))

        return await self._committer.change(scope, planner, about="fact")

    async def revoke(self, scope: Scope, uuid: str, reason: str | None, if_match: str | None) -> Fact:
        async def planner(plan: Plan) -> Fact:
            await _open(plan, [uuid], reason, if_match)
            curation.revoke(plan.draft, uuid)
            return plan.draft.fact(uuid).view()

        return await self._committer.change(scope, planner, about="fact")

    async def invalidate(
        self, scope: Scope, uuid: str, invalid_at: datetime | None, reason: str | None, if_match: str | None
    ) -> Fact:
        async def planner(plan: Plan) -> Fact:
            await load_followers(plan, await _open(plan, [uuid], reason, if_match))
            curation.invalidate(plan.draft, uuid, invalid_at)
            return plan.draft.fact(uuid).view()

        return await self._committer.change(scope, planner, about="fact")

    async def revise(
        self, scope: Scope, uuid: str, given: Revision, reason: str | None, if_match: str | None
    ) -> Fact:
        """Return the revised fact, which is a successor if its content has changed."""

        async def planner(plan: Plan) -> Fact:
            draft, wanted = plan.draft, redacted_revision(plan.graph.policy, given)
            members = await _open(plan, [uuid], reason, if_match)
            await load_followers(plan, members)
            rewords = wanted.rewords(draft.fact(uuid))
            if rewords or wanted.valid_at is not None:
                await load_effects(plan, members, reopen=False)
                states = (fact for fact in members if fact.is_state)
                since = wanted.valid_at or draft.now
                await load_timelines(plan, ((fact.timeline, min(since, fact.valid_at)) for fact in states))
            if rewords:
                successor = await reword(plan, uuid, wanted)
                await self._settle(plan, [successor])
                return draft.fact(successor).view()
            await asyncio.to_thread(revision.edit, draft, uuid, wanted)
            return draft.fact(uuid).view()

        return await self._committer.change(scope, planner, about="fact")

    async def merge(self, scope: Scope, uuid: str, into_uuid: str, reason: str | None) -> Entity:
        async def planner(plan: Plan) -> Draft:
            give_reason(plan, reason)
            merged, into = await load_entity(plan, uuid), await load_entity(plan, into_uuid)
            if merged.uuid == into.uuid:
                raise InvalidRequest("An entity cannot be merged into itself.")
            names = (name for entity in (merged, into) for name in (entity.name, *entity.aliases))
            if await facts.any_rule_applies_to(plan.graph, names):
                doing = "Merging an entity that a rule applies to"
                plan.draft.actor.require_authority(Source.APPROVED_RULE.rank, doing)
            moving = await facts.tracked_touching(plan.graph, [uuid])
            await load_facts(plan, moving)
            await load_statements(plan, [fact for fact in moving if fact.is_state])
            await load_timelines(
                plan,
                (
                    (_timeline_after_merge(fact, merged, into), fact.valid_at)
                    for fact in moving
                    if fact.is_state
                ),
            )
            uuids = [fact.uuid for fact in moving]
            await asyncio.to_thread(curation.merge_entities, plan.draft, merged, into, uuids)
            return plan.draft

        return (await self._committer.change(scope, planner, about="entity")).entities.current[into_uuid]

    async def _settle(self, plan: Plan, uuids: Sequence[str]) -> None:
        if uuids:
            await self._rivals.settle(plan, dict.fromkeys(uuids, plan.draft.actor))


async def _open(
    plan: Plan, uuids: Sequence[str], reason: str | None, if_match: str | None
) -> list[TrackedFact]:
    """Begin a change to the statements of these facts, and return all their facts."""
    give_reason(plan, reason)
    members = await load_named_statements(plan, uuids)
    require_match(plan.draft, uuids, if_match)
    return members


def _timeline_after_merge(fact: TrackedFact, merged: Entity, into: Entity) -> TimelineKey:
    subject_uuid, line = fact.timeline
    return into.uuid if subject_uuid == merged.uuid else subject_uuid, line
