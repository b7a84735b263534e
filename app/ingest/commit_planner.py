"""This module plans the commit of proposals. It loads what they touch, and lets the rules decide."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from app.curation.loading import load_facts, load_for_removal, load_statements, load_timelines
from app.curation.rivals import Rivals
from app.domain.model import positions
from app.domain.model.jobs import Job, JobInput, JobStatus
from app.domain.model.proposal import Proposal, ProposedFact
from app.domain.model.records import Change, Episode
from app.domain.model.scope import Actor
from app.domain.model.vectors import Vector
from app.domain.rules import erasure
from app.domain.rules.assertion import Statement, assert_statements
from app.domain.rules.draft import Draft
from app.domain.rules.identity import resolve_entity
from app.extraction.changes.utterances import read
from app.ingest.named_entities import load_named_entities
from app.store.records import episodes, facts, jobs
from app.store.write.commit import Plan


@dataclass(frozen=True, slots=True)
class Extracted:
    job: Job
    order: JobInput
    episode: Episode
    proposal: Proposal
    verbatim: bool


async def absorb(
    plan: Plan, batch: Sequence[Extracted], rivals: Rivals, vectors: Mapping[str, Vector]
) -> None:
    """Plan a batch, less the jobs that were finished or deleted meanwhile. A replacement must come alone."""
    stored = await jobs.by_uuid(plan.graph, (item.job.uuid for item in batch))
    unfinished = {job.uuid for job in stored if job.status is not JobStatus.DONE}
    batch = [item for item in batch if item.job.uuid in unfinished]
    await load_named_entities(plan, [fact for item in batch for fact in item.proposal.facts])
    sessions = {item.episode.session_id for item in batch if item.episode.session_id and not item.verbatim}
    next_places = await episodes.next_places(plan.graph, sessions)
    statements = await asyncio.to_thread(_statements, plan, batch, next_places)
    await _load_related_facts(plan, [statement for stated in statements for statement in stated])
    replaced = [await _load_replaced(plan, item.episode) if item.order.replaces else [] for item in batch]
    authors = await asyncio.to_thread(_assert, plan.draft, zip(batch, statements, replaced, strict=True))
    await rivals.settle(plan, authors, vectors)
    finished = (
        replace(item.job, rejected=item.proposal.rejected, usage=item.job.usage + item.proposal.usage)
        for item in batch
    )
    plan.steps.append(jobs.finish_step(finished))


def _assert(
    draft: Draft, batch: Iterable[tuple[Extracted, list[Statement], list[Episode]]]
) -> dict[str, Actor]:
    """Assert each job's statements in place of the episodes that it replaces. Return each fact's author."""
    authors: dict[str, Actor] = {}
    for item, stated, replaced in batch:
        draft.actor = item.order.actor
        uuids = assert_statements(draft, stated, frozenset(episode.uuid for episode in replaced))
        authors |= dict.fromkeys(uuids, item.order.actor)
        for episode in replaced:
            erasure.remove_episode(draft, episode, reopen=True)
        draft.absorbed_episodes.append(item.episode)
    return authors


def _statements(
    plan: Plan, batch: Sequence[Extracted], next_places: dict[str, int | None]
) -> list[list[Statement]]:
    statements, placed = [], []
    for item in batch:
        episode, first = item.episode, None
        if not item.verbatim:
            first = positions.first_place(episode, next_places.get(episode.session_id or ""))
            if episode.session_id is not None:
                next_places[episode.session_id] = following = (
                    positions.place_of(first, len(episode.content)) + 1
                )
                placed.append((episode.uuid, following))
        statements.append(
            [
                Statement(
                    episode,
                    fact if item.verbatim else _without_borrowed_changes(fact, episode),
                    resolve_entity(plan.draft, fact.subject),
                    resolve_entity(plan.draft, fact.object),
                    None if first is None else positions.place_of(first, fact.start),
                )
                for fact in item.proposal.facts
            ]
        )
    plan.steps.append(episodes.next_place_step(placed))
    return statements


def _without_borrowed_changes(fact: ProposedFact, episode: Episode) -> ProposedFact:
    """Only the author's own word contradicts a fact, whatever a model makes of the passage."""
    if not fact.contradicted_uuids:
        return fact
    passage = read(episode.content[fact.start : fact.end], episode.speaker, episode.role)
    is_asserted = passage.is_own_word and any(not claim.planned for claim in passage.claims)
    return fact if is_asserted and not fact.quoted else replace(fact, contradicted_uuids=())


async def _load_related_facts(plan: Plan, statements: Sequence[Statement]) -> None:
    known = plan.draft.entities.stored
    about_known = [statement for statement in statements if statement.subject.uuid in known]
    repeatable = (statement.identity for statement in about_known if statement.object.uuid in known)
    await load_facts(plan, await facts.tracked_with_identity(plan.graph, repeatable))
    proposals = [statement.proposed for statement in statements]
    named = {
        uuid for fact in proposals for uuid in (fact.duplicate_of_uuid, *fact.contradicted_uuids) if uuid
    }
    await load_statements(plan, await facts.tracked_by_uuid(plan.graph, named))
    changes = [(s.timeline, s.starts_at) for s in about_known if s.proposed.change is not Change.NONE]
    changing = {timeline for timeline, _ in changes}
    # A restatement can raise a stored state's authority, which unsettles its timeline from its own start.
    restated = [
        (fact.timeline, fact.valid_at)
        for fact in plan.draft.facts.stored.values()
        if fact.change is not Change.NONE or fact.timeline in changing
    ]
    await load_timelines(plan, [*changes, *restated])
    plain_states = (
        (s.timeline, s.starts_at) for s in about_known if s.proposed.state and s.timeline not in changing
    )
    await load_timelines(plan, plain_states, changes_only=True)


async def _load_replaced(plan: Plan, episode: Episode) -> list[Episode]:
    holders = await episodes.with_external_id(plan.graph, [episode.external_id or ""])
    replaced = [holder for holder in holders if holder.seq < episode.seq]
    for holder in replaced:
        await load_for_removal(plan, holder, reopen=True)
    return replaced
