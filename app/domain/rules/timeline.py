"""When one fact ends another, and when the two are in conflict instead.

The draft must hold the timeline that a rule works on, and the rivals of the facts in it.
"""

from dataclasses import replace
from datetime import datetime

from app.domain.model.records import Action, Change, Dispute, Ending
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules.draft import Draft

# Bounds the work when hundreds of states claim one instant; each is still marked as disputed.
_MAX_RIVALS = 20


def settle(draft: Draft, uuid: str) -> None:
    """Fits a fact into its timeline. The result does not depend on the order of arrival."""
    fact = draft.fact(uuid)
    if not fact.is_state:
        return
    settle_end(draft, uuid)
    for other in draft.facts_on_timeline(fact.timeline):
        if other.uuid != uuid and other.valid_at <= fact.valid_at and _displaces(fact, other):
            contest(draft, other.uuid, uuid)


def settle_end(draft: Draft, uuid: str) -> None:
    """Ends a fact where the next one on its timeline begins."""
    fact = draft.fact(uuid)
    later = [
        other
        for other in draft.facts_on_timeline(fact.timeline)
        if other.uuid != uuid and other.valid_at >= fact.valid_at and _displaces(other, fact)
    ]
    for other in sorted(later, key=lambda other: other.valid_at):
        if other.valid_at > fact.valid_at or _wins_tie(other, fact):
            contest(draft, uuid, other.uuid)


def contest(draft: Draft, earlier_uuid: str, later_uuid: str) -> None:
    """Two facts that cannot both hold: the later ends the earlier, if it has the authority."""
    earlier, later = draft.fact(earlier_uuid), draft.fact(later_uuid)
    if not earlier.outlasts(later.valid_at):
        return
    tied = earlier.valid_at == later.valid_at
    if _wins_tie(later, earlier) if tied else later.authority >= earlier.authority:
        end(draft, earlier_uuid, Ending(later.valid_at, later_uuid), Action.SUPERSEDED)
        _end_details(draft, earlier, later)
    elif not _agree(earlier, later):
        _open_conflict(draft, earlier, later)


def end(draft: Draft, uuid: str, ending: Ending, action: Action) -> None:
    fact = draft.fact(uuid)
    ended = replace(fact, endings=(*fact.endings, ending), expired_at=fact.expired_at or draft.now)
    draft.record(ended, action)
    close_settled_conflicts(draft, uuid)


def close_settled_conflicts(draft: Draft, uuid: str) -> None:
    fact = draft.fact(uuid)
    for rival in map(draft.fact, fact.rival_uuids):
        if _agree(fact, rival) or not _overlap_matters(fact, rival, draft.now):
            close_conflict(draft, uuid, rival.uuid)


def close_conflict(draft: Draft, first_uuid: str, second_uuid: str) -> None:
    for uuid, rival_uuid in ((first_uuid, second_uuid), (second_uuid, first_uuid)):
        fact = draft.facts.current.get(uuid)
        if fact is not None and rival_uuid in fact.rival_uuids:
            disputes = tuple(dispute for dispute in fact.disputes if dispute.rival_uuid != rival_uuid)
            draft.record(replace(fact, disputes=disputes), Action.CONFLICT_CLOSED)


def _end_details(draft: Draft, state: TrackedFact, later: TrackedFact) -> None:
    """The "in Berlin" of "works at Acme in Berlin" ends with it, or the sentence would still be served."""
    for link in draft.other_links(state) if state.is_state else ():
        is_detail = link.subject == state.object or (link.subject == state.subject and not link.is_state)
        may_end = link.authority <= later.authority and link.valid_at <= later.valid_at
        if is_detail and may_end and link.outlasts(later.valid_at):
            end(draft, link.uuid, Ending(later.valid_at, later.uuid), Action.SUPERSEDED)


def _displaces(later: TrackedFact, earlier: TrackedFact) -> bool:
    match later.change:
        case Change.EXCLUSIVE:
            return earlier.is_state
        case Change.REPLACES:
            # A denial falls to its own object coming back, a state to another object.
            return (earlier.object == later.object) is (earlier.change is Change.NEGATES)
        case Change.NEGATES:
            return earlier.object == later.object and earlier.change is not Change.NEGATES
        case Change.NONE:
            return False


def _wins_tie(fact: TrackedFact, other: TrackedFact) -> bool:
    """Of two facts that begin together. "Now works at" follows a plain statement made in one breath."""
    if fact.authority != other.authority:
        return fact.authority > other.authority and not _agree(fact, other)
    announces_change = fact.change in (Change.REPLACES, Change.NEGATES)
    return announces_change and other.change is not Change.EXCLUSIVE and fact.seq > other.seq


def _agree(first: TrackedFact, second: TrackedFact) -> bool:
    both_states = Change.NONE not in (first.change, second.change)
    neither_denies = Change.NEGATES not in (first.change, second.change)
    return first.object == second.object and both_states and neither_denies


def _overlap_matters(first: TrackedFact, second: TrackedFact, now: datetime) -> bool:
    """A conflict is open only while both facts could still be taken as true."""
    moment = max(now, first.valid_at, second.valid_at)
    return first.outlasts(moment) and second.outlasts(moment)


def _open_conflict(draft: Draft, first: TrackedFact, second: TrackedFact) -> None:
    if second.uuid in first.rival_uuids or not _overlap_matters(first, second, draft.now):
        return
    rival_counts = sorted((len(first.disputes), len(second.disputes)))
    if rival_counts[0] > 0 and rival_counts[1] >= _MAX_RIVALS:
        return
    for fact, rival in ((first, second), (second, first)):
        disputes = (*fact.disputes, Dispute(rival.uuid, draft.now))
        draft.record(replace(fact, disputes=disputes), Action.DISPUTED)
