"""These rules revise a statement: in place, or with a successor when its words change.

The draft must hold the fact's twins and timelines, the facts that it ended, and those that followed it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from app.domain.model.authority import Source
from app.domain.model.errors import Conflict, InvalidRequest
from app.domain.model.records import Action, Change, Ending, EntityRef, Episode, Evidence, Metadata, new_uuid
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules import curation, timeline
from app.domain.rules.draft import Draft


@dataclass(frozen=True, slots=True, kw_only=True)
class Revision:
    """A revision holds the new values of a fact's fields. None leaves a field as it is."""

    content: str | None = None
    valid_at: datetime | None = None
    invalid_at: datetime | None = None
    tags: tuple[str, ...] | None = None
    metadata: Metadata | None = None
    pinned: bool | None = None
    applies_to: tuple[str, ...] | None = None
    clears_end: bool = False
    clears_outdated_by: bool = False

    def rewords(self, fact: TrackedFact) -> bool:
        return self.content not in (None, fact.text)


class Triple(NamedTuple):
    """A triple says where a successor stands in the graph, and on which timeline."""

    subject: EntityRef
    relation: str
    object: EntityRef
    state: str | None = None
    change: Change = Change.NONE


def edit(draft: Draft, uuid: str, revision: Revision) -> None:
    """Change everything but the words of a statement."""
    members = [fact.uuid for fact in draft.changeable_statement(uuid)]
    named = draft.fact(uuid)
    _require_rule_for_bindings(named, revision)
    start, end = revision.valid_at or named.valid_at, revision.invalid_at or named.invalid_at
    if end is not None and end < start and not revision.clears_end:
        raise InvalidRequest(
            f"The fact would end ({end.isoformat()}) before it begins ({start.isoformat()})."
        )
    # The end moves first or last, so that it is never before the start.
    moves_end = revision.clears_end or revision.invalid_at is not None
    if moves_end and start >= named.valid_at:
        curation.set_end(draft, uuid, revision.invalid_at)
    for fact in map(draft.fact, members):
        if (edited := _edited(draft, fact, revision)) != fact:
            draft.record(edited, Action.EDITED)
    if moves_end and start < named.valid_at:
        curation.set_end(draft, uuid, revision.invalid_at)
    if start != named.valid_at:
        _move_endings_caused_by(draft, members)
        for member in members:
            timeline.settle(draft, member)
            timeline.close_settled_conflicts(draft, member)


def _require_rule_for_bindings(fact: TrackedFact, revision: Revision) -> None:
    if (revision.pinned or revision.applies_to) and not (fact.approved or fact.proposed):
        raise InvalidRequest("pinned and applies_to need a fact that is approved or proposed.")


def _edited(draft: Draft, fact: TrackedFact, revision: Revision) -> TrackedFact:
    if revision.clears_outdated_by:
        fact = replace(curation.holding_despite(draft, fact, fact.outdated_by), outdated_by=None)
    evidence = (
        replace(
            item, tags=_given(revision.tags, item.tags), metadata=_given(revision.metadata, item.metadata)
        )
        for item in fact.evidence
    )
    valid_at = revision.valid_at or fact.valid_at
    return replace(
        fact,
        evidence=tuple(evidence),
        valid_at=min(valid_at, fact.invalid_at or valid_at),
        pinned=_given(revision.pinned, fact.pinned),
        applies_to=_given(revision.applies_to, fact.applies_to),
    )


def _given[T](new: T | None, old: T) -> T:
    return old if new is None else new


def _move_endings_caused_by(draft: Draft, uuids: Sequence[str]) -> None:
    """A fact that another has replaced ends where that one now begins."""
    starts = {uuid: draft.fact(uuid).valid_at for uuid in uuids}
    for fact in list(draft.facts.current.values()):
        endings = tuple(
            replace(ending, at=max(starts[ending.by_fact], fact.valid_at))
            if ending.by_fact in starts
            else ending
            for ending in fact.endings
        )
        if endings != fact.endings:
            draft.record(replace(fact, endings=endings), Action.SUPERSEDED)


def episode_of_successor(draft: Draft, fact: TrackedFact, revision: Revision) -> Episode:
    """Return the episode that keeps a revision's words, as the evidence of the successor."""
    main = fact.main_evidence
    is_revoked_rule = fact.source is Source.APPROVED_RULE and not fact.approved
    return Episode(
        uuid=new_uuid(),
        group_id=draft.group_id,
        content=revision.content or fact.text,
        reference_time=draft.now,
        created_at=draft.now,
        source=Source.OBSERVATION if is_revoked_rule else fact.source,
        source_description=f"Revision of fact {fact.uuid}",
        agent_id=draft.actor.agent_id,
        speaker=main.speaker,
        role=main.role,
        user_id=main.user_id,
        session_id=main.session_id,
        tags=_given(revision.tags, fact.tags),
        metadata=_given(revision.metadata, fact.metadata),
    )


def succeed(draft: Draft, uuid: str, revision: Revision, episode: Episode, triples: Sequence[Triple]) -> str:
    """End a statement, put one with the episode's words in its place, and return the successor's uuid.

    The new statement has a fact for each triple. The first is the successor.
    """
    members = draft.changeable_statement(uuid)
    old = draft.fact(uuid)
    _require_rule_for_bindings(old, revision)
    start = revision.valid_at or max(draft.now, old.valid_at)
    if not old.outlasts(max(start, old.valid_at)):
        instead = f"Revise its successor, {old.superseded_by}." if old.superseded_by else "Store a new one."
        raise Conflict(f"This fact has ended, so it cannot be given new content. {instead}")
    if revision.invalid_at is not None and revision.invalid_at < start:
        raise InvalidRequest(f"invalid_at is before the new fact's valid_at ({start.isoformat()}).")
    created = [_create_successor(draft, old, revision, episode, triple, start) for triple in triples]
    for fact in map(draft.fact, (member.uuid for member in members)):
        if fact.outlasts(end := max(start, fact.valid_at)):
            draft.put_fact(replace(fact, proposed=False))  # Only the new words wait for a decision.
            timeline.end(draft, fact.uuid, Ending(end, created[0]), Action.SUPERSEDED)
    for successor in created:
        timeline.settle(draft, successor)
    return created[0]


def _create_successor(
    draft: Draft, old: TrackedFact, revision: Revision, episode: Episode, triple: Triple, start: datetime
) -> str:
    endings = () if revision.clears_end else old.endings
    if revision.invalid_at is not None:
        endings = (Ending(revision.invalid_at),)
    is_rule = old.approved or old.proposed
    successor = TrackedFact(
        uuid=new_uuid(),
        group_id=draft.group_id,
        seq=draft.take_fact_seq(),
        text=episode.content,
        **triple._asdict(),
        approved=episode.source is Source.APPROVED_RULE,
        valid_at=start,
        created_at=draft.now,
        expired_at=draft.now if any(ending.at <= draft.now for ending in endings) else None,
        evidence=(Evidence.of(episode, 0, len(episode.content), draft.now),),
        endings=endings,
        external_refs=old.external_refs,
        pinned=is_rule and _given(revision.pinned, old.pinned),
        applies_to=_given(revision.applies_to, old.applies_to) if is_rule else (),
        proposed=old.proposed,
        holds_despite=(old.statement_uuid,),
    )
    successor = draft.record(successor, Action.CREATED)
    if old.approved and not successor.approved:
        draft.record(replace(successor, approved=True), Action.APPROVED)
    return successor.uuid
