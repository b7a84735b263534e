"""These functions load into a draft what the rules need around the facts that they change."""

import asyncio
from collections.abc import Iterable, Sequence
from datetime import datetime

from app.domain.model.errors import NotFound
from app.domain.model.records import Entity, Episode
from app.domain.model.tracked_fact import TimelineKey, TrackedFact
from app.store.records import entities, facts
from app.store.write.commit import Plan

_FEW = 200  # Indexing more facts than this would hold up the event loop.


async def load_facts(plan: Plan, found: Sequence[TrackedFact]) -> list[str]:
    """Load the facts with their rivals, whose conflicts close when a fact ends. Return the facts' uuids."""
    uuids = [fact.uuid for fact in found]
    draft = plan.draft
    if len(found) > _FEW:
        await asyncio.to_thread(draft.load_facts, found)
    else:
        draft.load_facts(found)
    while rivals := {r for fact in found for r in fact.rival_uuids if not draft.facts.knows(r)}:
        found = await facts.tracked_by_uuid(plan.graph, rivals)
        draft.load_facts(found)
    return uuids


async def load_statements(plan: Plan, found: Sequence[TrackedFact]) -> list[str]:
    """Load the facts with their twins, for `Draft.twins`. Return the uuids of the given facts."""
    await load_facts(plan, [*found, *await facts.tracked_twins(plan.graph, found)])
    return [fact.uuid for fact in found]


async def load_named_statements(plan: Plan, uuids: Sequence[str]) -> list[TrackedFact]:
    """Load the facts that a caller named, and return them with their twins."""
    found = await load_statements(plan, await facts.tracked_by_uuid(plan.graph, uuids))
    if missing := sorted(set(uuids).difference(found)):
        if len(uuids) == 1:
            raise NotFound.of("fact")
        raise NotFound(f"This group has no fact with the uuid at uuids[{uuids.index(missing[0])}].")
    return statement_members(plan, uuids)


def statement_members(plan: Plan, uuids: Iterable[str]) -> list[TrackedFact]:
    draft = plan.draft
    return list({m.uuid: m for uuid in uuids for m in draft.statement_of(draft.fact(uuid))}.values())


async def load_entity(plan: Plan, uuid: str) -> Entity:
    plan.draft.load_entities(await entities.by_uuid(plan.graph, [uuid]))
    if uuid not in plan.draft.entities.current:
        raise NotFound.of("entity")
    return plan.draft.entities.current[uuid]


async def load_timelines(
    plan: Plan, starts: Iterable[tuple[TimelineKey, datetime]], *, changes_only: bool = False
) -> None:
    since: dict[TimelineKey, datetime] = {}
    for key, start in starts:
        since[key] = min(start, since.get(key, start))
    found = await facts.tracked_on_timelines(plan.graph, since, changes_only=changes_only)
    await load_facts(plan, found)
    await load_statements(plan, [fact for fact in found if fact.is_state])  # Its twins end with a state.


async def load_followers(plan: Plan, of_facts: Iterable[TrackedFact]) -> None:
    """Load the facts that ended or outdated these."""
    linked = (uuid for fact in of_facts for uuid in (fact.outdated_by, *(e.by_fact for e in fact.endings)))
    unknown = {uuid for uuid in linked if uuid and not plan.draft.facts.knows(uuid)}
    await load_facts(plan, await facts.tracked_by_uuid(plan.graph, unknown))


async def load_effects(plan: Plan, of_facts: Sequence[TrackedFact], *, reopen: bool) -> None:
    """Load what `erasure.undo_effects` needs to undo what these facts did to others."""
    affected = await facts.tracked_displaced_by(plan.graph, (fact.uuid for fact in of_facts))
    if not affected:
        return
    await load_facts(plan, affected)
    await load_followers(plan, of_facts)
    if reopen:
        await load_timelines(plan, ((fact.timeline, fact.valid_at) for fact in affected), changes_only=True)


async def load_for_removal(plan: Plan, episode: Episode, *, reopen: bool) -> None:
    # The episodes of a batch may all support one fact, whose pages are then read once.
    stored = plan.draft.facts.stored
    supported = [stored[uuid] for uuid in episode.fact_uuids if uuid in stored]
    supported += await facts.tracked_by_uuid(plan.graph, (u for u in episode.fact_uuids if u not in stored))
    await load_facts(plan, supported)
    await load_effects(plan, supported, reopen=reopen)
