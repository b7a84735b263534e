"""Loads into a draft what the rules need around the facts that they change."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from app.domain.model.errors import NotFound
from app.domain.model.records import Entity, Episode
from app.domain.model.tracked_fact import TimelineKey, TrackedFact
from app.store.records import entities, facts
from app.store.write.commit import Plan


async def load_facts(plan: Plan, found: Sequence[TrackedFact]) -> list[str]:
    """With their rivals, whose conflicts close when a fact ends or goes. Returns their uuids."""
    uuids = [fact.uuid for fact in found]
    draft = plan.draft
    draft.load_facts(found)
    while rivals := {r for fact in found for r in fact.rival_uuids if not draft.facts.knows(r)}:
        found = await facts.tracked_by_uuid(plan.graph, rivals)
        draft.load_facts(found)
    return uuids


async def load_statements(plan: Plan, found: Sequence[TrackedFact]) -> list[str]:
    """Load the facts with their twins, for `Draft.twins`. Return the uuids of the given facts."""
    members = await facts.tracked_in_statements(plan.graph, {fact.statement_uuid for fact in found})
    await load_facts(plan, [*found, *members])
    return [fact.uuid for fact in found]


async def load_fact(plan: Plan, uuid: str) -> None:
    if not await load_facts(plan, await facts.tracked_by_uuid(plan.graph, [uuid])):
        raise NotFound.of("fact")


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
    # The other links of a state's sentence may end with it.
    places = {fact.place for fact in found if fact.place is not None and fact.is_state}
    await load_facts(plan, await facts.tracked_at_places(plan.graph, places))


async def load_for_reopening(plan: Plan, removed_uuids: Iterable[str]) -> None:
    ended = await facts.tracked_ended_by(plan.graph, removed_uuids)
    await load_facts(plan, ended)
    await load_timelines(plan, ((fact.timeline, fact.valid_at) for fact in ended), changes_only=True)


async def load_for_removal(plan: Plan, episode: Episode, *, reopen: bool) -> None:
    await load_facts(plan, await facts.tracked_by_uuid(plan.graph, episode.fact_uuids))
    if reopen:
        await load_for_reopening(plan, episode.fact_uuids)
