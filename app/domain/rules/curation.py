"""These rules carry out what people decide about stored facts: approve, review, end, resolve and merge.

A decision about one fact reaches its twins, which the draft must hold.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from enum import StrEnum

from app.domain.model.authority import Source
from app.domain.model.errors import Conflict, InvalidRequest
from app.domain.model.records import Action, Ending, Entity, Version
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules import erasure, timeline
from app.domain.rules.draft import Draft


class Decision(StrEnum):
    """What a reviewer decides about a fact."""

    APPROVE = "approve"
    DISMISS = "dismiss"
    REJECT = "reject"
    UNDO = "undo"


def review(draft: Draft, uuids: Sequence[str], decision: Decision) -> None:
    members = {fact.uuid: fact for uuid in uuids for fact in draft.changeable_statement(uuid)}
    match decision:
        case Decision.APPROVE:
            for uuid in members:
                _approve(draft, uuid)
        case Decision.DISMISS:
            for fact in members.values():
                if not fact.reviewed:
                    draft.record(fact, Action.DISMISSED)
        case Decision.REJECT:
            for fact in members.values():
                if not fact.rejected:
                    timeline.end(draft, fact.uuid, _decided_end(draft, fact.valid_at), Action.REJECTED)
            erasure.undo_effects(draft, members, reopen=True)
        case Decision.UNDO:
            # A twin that was decided on at another time keeps that decision.
            decided_at = {members[uuid].statement_uuid: _own_review(draft, uuid).at for uuid in uuids}
            for fact in members.values():
                if (last := fact.last_review) and last.at == decided_at[fact.statement_uuid]:
                    draft.record(_before_review(draft, fact, last), Action.REVIEW_UNDONE)


def _own_review(draft: Draft, uuid: str) -> Version:
    last = draft.fact(uuid).last_review
    if last is None or last.action not in (Action.APPROVED, Action.DISMISSED):
        raise Conflict(
            f"The last decision on fact {uuid} is no approval or dismissal, so it cannot be undone."
        )
    if (last.agent_id, last.user_id) != (draft.actor.agent_id, draft.actor.user_id):
        raise Conflict(f"The last decision on fact {uuid} is someone else's, so you cannot undo it.")
    if any(e.source is Source.APPROVED_RULE and e.recorded_at > last.at for e in draft.fact(uuid).evidence):
        raise Conflict(f"Fact {uuid} has been written as a rule since that decision. Revoke it instead.")
    return last


def _before_review(draft: Draft, fact: TrackedFact, review: Version) -> TrackedFact:
    """Return the fact without what an approval did to it. A dismissal did nothing."""
    if review.action is not Action.APPROVED:
        return fact
    if source := review.former_source:
        main = fact.main_evidence
        evidence = (replace(item, source=source) if item is main else item for item in fact.evidence)
        fact = replace(fact, proposed=True, evidence=tuple(evidence))
    later = draft.facts.current.get(review.former_outdated_by or "")
    outdated_by = later.uuid if later and later.may_displace(fact) else fact.outdated_by
    return replace(fact, approved=False, outdated_by=outdated_by)


def _approve(draft: Draft, uuid: str) -> None:
    if draft.fact(uuid).rejected:
        _prolong(draft, draft.fact(uuid), None)
    fact = draft.fact(uuid)
    if fact.proposed:
        main = fact.main_evidence
        evidence = (replace(e, source=Source.APPROVED_RULE) if e is main else e for e in fact.evidence)
        fact = replace(fact, proposed=False, evidence=tuple(evidence))
    if not fact.approved:
        # Only an approved fact may outdate an approved one, and a conflict says so.
        draft.record(replace(fact, approved=True, outdated_by=None), Action.APPROVED)


def revoke(draft: Draft, uuid: str) -> None:
    for fact in draft.changeable_statement(uuid):
        if fact.approved:
            draft.record(replace(fact, approved=False), Action.REVOKED)


def invalidate(draft: Draft, uuid: str, invalid_at: datetime | None) -> None:
    """End a statement now, or move its end to `invalid_at`, though not past a fact that has ended it."""
    members = draft.changeable_statement(uuid)
    if invalid_at is None:
        for fact in members:
            _end_by(draft, fact, draft.now)
        return
    for ending in draft.fact(uuid).endings:
        if ending.by_fact is not None and ending.at < invalid_at:
            raise Conflict(
                f"Fact {ending.by_fact} ended this one at {ending.at.isoformat()}. "
                "To overrule that, send invalid_at with PATCH."
            )
    set_end(draft, uuid, invalid_at)


def set_end(draft: Draft, uuid: str, invalid_at: datetime | None) -> None:
    """Make a statement end at `invalid_at`, or not at all, whatever has ended it.

    A twin that ended earlier for a reason of its own stays as it is.
    """
    named = draft.fact(uuid)
    if invalid_at is not None and invalid_at < named.valid_at:
        raise InvalidRequest(f"invalid_at is before the fact's valid_at ({named.valid_at.isoformat()}).")
    for fact in draft.changeable_statement(uuid):
        if invalid_at is not None and fact.outlasts(invalid_at):
            _end_by(draft, fact, invalid_at)
        elif fact.invalid_at == named.invalid_at != invalid_at:
            _prolong(draft, draft.fact(fact.uuid), invalid_at)


def _end_by(draft: Draft, fact: TrackedFact, moment: datetime) -> None:
    moment = max(moment, fact.valid_at)
    if fact.outlasts(moment):
        timeline.end(draft, fact.uuid, _decided_end(draft, moment), Action.INVALIDATED)


def _decided_end(draft: Draft, moment: datetime, by_fact: str | None = None) -> Ending:
    return Ending(moment, by_fact, draft.actor.max_source.rank)


def _prolong(draft: Draft, fact: TrackedFact, invalid_at: datetime | None) -> None:
    undone = [ending for ending in fact.endings if invalid_at is None or ending.at < invalid_at]
    endings = tuple(ending for ending in fact.endings if ending not in undone)
    for ending in undone:
        draft.actor.require_authority(ending.authority, f"Undoing the end of fact {fact.uuid}")
        fact = holding_despite(draft, fact, ending.by_fact)
    if invalid_at is None:
        draft.record(replace(fact, endings=(), expired_at=None), Action.REOPENED)
    else:
        draft.record(replace(fact, endings=(*endings, _decided_end(draft, invalid_at))), Action.INVALIDATED)


def holding_despite(draft: Draft, fact: TrackedFact, later_uuid: str | None) -> TrackedFact:
    """Return the fact shielded from a later one, which the actor must have the authority to overrule."""
    later = draft.facts.current.get(later_uuid or "")
    if later is None or later.statement_uuid in fact.holds_despite:
        return fact
    draft.actor.require_authority(later.authority, f"Overruling fact {later.uuid}")
    return replace(fact, holds_despite=(*fact.holds_despite, later.statement_uuid))


def resolve_conflict(draft: Draft, kept_uuid: str, dropped_uuid: str) -> None:
    """End the dropped fact and its twins where they began to overlap with the kept one."""
    kept, dropped = draft.fact(kept_uuid), draft.fact(dropped_uuid)
    are_twins = kept.statement_uuid == dropped.statement_uuid
    for fact in [dropped] if are_twins else draft.changeable_statement(dropped_uuid):
        overlap_start = max(kept.valid_at, fact.valid_at)
        if fact.uuid == dropped_uuid or fact.outlasts(overlap_start):
            timeline.end(draft, fact.uuid, _decided_end(draft, overlap_start, kept_uuid), Action.SUPERSEDED)


def merge_entities(draft: Draft, merged: Entity, into: Entity, fact_uuids: Sequence[str]) -> None:
    """Move the facts to `into`, which answers to both names from now on."""
    own_labels = {
        label for each in (into, merged) for label in each.labels if label not in each.ontology_labels
    }
    ontology_labels = dict.fromkeys((*into.ontology_labels, *merged.ontology_labels))
    draft.put_entity(
        replace(
            into,
            labels=tuple(dict.fromkeys((*into.labels, *merged.labels))),
            ontology_valid=into.ontology_valid or merged.ontology_valid,
            ontology_labels=tuple(label for label in ontology_labels if label not in own_labels),
            summary=into.summary or merged.summary,
            aliases=(*into.aliases, merged.name, *merged.aliases),
            short_forms=tuple(dict.fromkeys((*into.short_forms, *merged.short_forms))),
        )
    )
    del draft.entities.current[merged.uuid]
    for uuid in fact_uuids:
        fact = draft.fact(uuid)
        subject, object_ = (into.ref if end == merged.ref else end for end in (fact.subject, fact.object))
        draft.record(replace(fact, subject=subject, object=object_), Action.MERGED)
    for uuid in fact_uuids:
        timeline.close_settled_conflicts(draft, uuid)
        timeline.settle(draft, uuid)
