"""This module plans the commit of proposals. It loads what they touch, and lets the rules decide."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from app.curation.loading import load_facts, load_for_removal, load_statements, load_timelines
from app.curation.rivals import Rivals
from app.domain.concurrency import in_thread_if_many
from app.domain.model import positions
from app.domain.model.abridged_fact import AbridgedFact
from app.domain.model.authority import Source
from app.domain.model.jobs import Job, JobInput, JobStatus
from app.domain.model.proposal import Proposal, ProposedFact
from app.domain.model.records import Change, Episode
from app.domain.model.scope import Actor
from app.domain.model.vectors import Vector
from app.domain.rules import erasure
from app.domain.rules.assertion import Assertion, assert_facts
from app.domain.rules.draft import Draft
from app.domain.rules.identity import resolve_entity
from app.extraction.changes.utterances import read
from app.ingest.named_entities import load_named_entities
from app.store.records import episodes, evidence_pages, facts, jobs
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
    # A restatement only adds to a fact, and needs none of its pages. A replacement also takes evidence away.
    plan.graph = replace(plan.graph, abridges_facts=not any(item.order.replaces for item in batch))
    await load_named_entities(plan, [fact for item in batch for fact in item.proposal.facts])
    sessions = {item.episode.session_id for item in batch if item.episode.session_id and not item.verbatim}
    next_positions = await episodes.next_positions(plan.graph, sessions)
    assertions = await asyncio.to_thread(_assertions, plan, batch, next_positions)
    await _load_related_facts(plan, [assertion for stated in assertions for assertion in stated])
    replaced = [await _load_replaced(plan, item.episode) if item.order.replaces else [] for item in batch]
    authors = await asyncio.to_thread(_assert, plan.draft, zip(batch, assertions, replaced, strict=True))
    await rivals.settle(plan, authors, vectors)
    finished = (
        replace(item.job, rejected=item.proposal.rejected, usage=item.job.usage + item.proposal.usage)
        for item in batch
    )
    plan.steps.append(await in_thread_if_many(len(batch), lambda: jobs.finish_step(finished)))


def _assert(
    draft: Draft, batch: Iterable[tuple[Extracted, list[Assertion], list[Episode]]]
) -> dict[str, Actor]:
    """Store each job's assertions in place of the episodes that it replaces. Return each fact's author."""
    authors: dict[str, Actor] = {}
    for item, stated, replaced in batch:
        draft.actor = item.order.actor
        uuids = assert_facts(draft, stated, frozenset(episode.uuid for episode in replaced))
        authors |= dict.fromkeys(uuids, item.order.actor)
        for episode in replaced:
            erasure.remove_episode(draft, episode, reopen=True)
        draft.absorbed_episodes.append(item.episode)
    return authors


def _assertions(
    plan: Plan, batch: Sequence[Extracted], next_positions: dict[str, int | None]
) -> list[list[Assertion]]:
    assertions, advanced = [], []
    for item in batch:
        episode, first = item.episode, None
        if not item.verbatim:
            first = positions.first_position(episode, next_positions.get(episode.session_id or ""))
            if episode.session_id is not None:
                next_positions[episode.session_id] = following = (
                    positions.position_of(first, len(episode.content)) + 1
                )
                advanced.append((episode.uuid, following))
        assertions.append(
            [
                Assertion(
                    episode,
                    fact if item.verbatim else _without_borrowed_changes(fact, episode),
                    resolve_entity(plan.draft, fact.subject),
                    resolve_entity(plan.draft, fact.object),
                    None if first is None else positions.position_of(first, fact.start),
                )
                for fact in item.proposal.facts
            ]
        )
    plan.steps.append(episodes.next_position_step(advanced))
    return assertions


def _without_borrowed_changes(fact: ProposedFact, episode: Episode) -> ProposedFact:
    """Return the fact without its contradictions, unless its author asserts it in their own words.

    What a model makes of the passage does not count.
    """
    if not fact.contradicted_uuids:
        return fact
    passage = read(episode.content[fact.start : fact.end], episode.speaker, episode.role)
    is_asserted = passage.is_own_word and any(not claim.planned for claim in passage.claims)
    return fact if is_asserted and not fact.quoted else replace(fact, contradicted_uuids=())


async def _load_related_facts(plan: Plan, assertions: Sequence[Assertion]) -> None:
    known = plan.draft.entities.stored
    about_known = [assertion for assertion in assertions if assertion.subject.uuid in known]
    repeatable = (assertion.identity for assertion in about_known if assertion.object.uuid in known)
    repeated = await facts.tracked_with_identity(plan.graph, repeatable)
    proposals = [assertion.proposed for assertion in assertions]
    named = {
        uuid for fact in proposals for uuid in (fact.duplicate_of_uuid, *fact.contradicted_uuids) if uuid
    }
    judged = await facts.tracked_by_uuid(plan.graph, named)
    if any(assertion.source is Source.APPROVED_RULE for assertion in assertions):
        # A rule takes a lower fact over only if it can vouch for all of that fact's evidence.
        lower = [
            fact for fact in (*repeated, *judged) if isinstance(fact, AbridgedFact) and not fact.approved
        ]
        plan.draft.load_facts(await evidence_pages.completed(plan.graph, lower))
    await load_facts(plan, repeated)
    await load_statements(plan, judged)
    changes = [(a.timeline, a.starts_at) for a in about_known if a.proposed.change is not Change.NONE]
    changing = {timeline for timeline, _ in changes}
    # A restatement can raise a stored state's authority, which unsettles its timeline from its own start.
    restated = [
        (fact.timeline, fact.valid_at)
        for fact in plan.draft.facts.stored.values()
        if fact.change is not Change.NONE or fact.timeline in changing
    ]
    await load_timelines(plan, [*changes, *restated])
    plain_states = (
        (a.timeline, a.starts_at) for a in about_known if a.proposed.state and a.timeline not in changing
    )
    await load_timelines(plan, plain_states, changes_only=True)


async def _load_replaced(plan: Plan, episode: Episode) -> list[Episode]:
    holders = await episodes.with_external_id(plan.graph, [episode.external_id or ""])
    replaced = [holder for holder in holders if holder.seq < episode.seq]
    for holder in replaced:
        await load_for_removal(plan, holder, reopen=True)
    return replaced
