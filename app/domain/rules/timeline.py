"""These rules decide when one fact ends or outdates another, and when the two are in conflict instead.

The draft must hold the timeline that a rule works on, and the twins and rivals of the facts in it.
"""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from itertools import islice
from operator import attrgetter

from app.domain.model.records import Action, Change, Dispute, Ending
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules.draft import Draft

# Bounds the work when hundreds of states claim one instant; each is still marked as disputed.
_MAX_RIVALS = 20


def settle(draft: Draft, uuid: str) -> None:
    """Fit a fact into its timeline. The result does not depend on the order of arrival."""
    fact = draft.fact(uuid)
    if not fact.is_state:
        return
    others = _contenders(draft, fact)
    _settle_end(draft, fact, others)
    start = fact.valid_at
    for other in others:
        if other.valid_at <= start and other.outlasts(start) and _displaces(fact, other):
            contest(draft, other.uuid, uuid)


def settle_end(draft: Draft, uuid: str) -> None:
    """End a fact where the next one on its timeline begins."""
    fact = draft.fact(uuid)
    _settle_end(draft, fact, _contenders(draft, fact))


def _settle_end(draft: Draft, fact: TrackedFact, others: Iterable[TrackedFact]) -> None:
    later = (other for other in others if other.valid_at >= fact.valid_at)
    for other in sorted(later, key=attrgetter("valid_at")):
        if not draft.fact(fact.uuid).outlasts(other.valid_at):
            return
        if _displaces(other, fact) and (other.valid_at > fact.valid_at or _wins_tie(other, fact)):
            contest(draft, fact.uuid, other.uuid)


def _contenders(draft: Draft, fact: TrackedFact) -> list[TrackedFact]:
    """Return the other facts of a timeline. Of a crowd that can only dispute this one, the latest will do."""
    others = [other for other in draft.facts_on_timeline(fact.timeline) if other.uuid != fact.uuid]
    if fact.change is not Change.EXCLUSIVE or len(others) <= _MAX_RIVALS:
        return others
    claim = fact.valid_at, fact.change, fact.authority
    peers, rest = list[TrackedFact](), list[TrackedFact]()
    for other in others:
        is_peer = other.valid_at == fact.valid_at and (other.valid_at, other.change, other.authority) == claim
        (peers if is_peer else rest).append(other)
    disputing = (
        peer
        for peer in reversed(peers)
        if not _agree(peer, fact) and fact.may_displace(peer) and _overlap_matters(peer, fact, draft.now)
    )
    crowd = list(islice(disputing, _MAX_RIVALS + 1))
    return [*rest, crowd[0]] if len(crowd) > _MAX_RIVALS else others


def contest(draft: Draft, earlier_uuid: str, later_uuid: str) -> None:
    """Settle two facts that cannot both hold. The later ends the earlier, if it has the authority."""
    earlier, later = draft.fact(earlier_uuid), draft.fact(later_uuid)
    if not (earlier.outlasts(later.valid_at) and later.may_displace(earlier)):
        return
    tied = earlier.valid_at == later.valid_at
    if _wins_tie(later, earlier) if tied else later.authority >= earlier.authority:
        _end_by(draft, _ending_together(draft, earlier), later, later.valid_at)
    elif not _agree(earlier, later):
        _open_conflict(draft, earlier, later)


def supersede(draft: Draft, earlier_uuid: str, later_uuid: str, moment: datetime) -> None:
    """End a whole statement by a later fact, as far as that fact's authority reaches."""
    earlier, later = draft.fact(earlier_uuid), draft.fact(later_uuid)
    if later.may_displace(earlier):
        _end_by(draft, draft.statement_of(earlier), later, moment)


def outdate(draft: Draft, earlier_uuid: str, later_uuid: str) -> None:
    """Link a statement to a later fact that probably replaces it. Nothing ends."""
    earlier, later = draft.fact(earlier_uuid), draft.fact(later_uuid)
    if (
        not later.may_displace(earlier)
        or _leads_to(draft, earlier, later)
        or _leads_to(draft, later, earlier)
    ):
        return
    for fact in draft.statement_of(earlier):
        if fact.authority <= later.authority:
            draft.put_fact(replace(fact, outdated_by=later.uuid))


def unlink(draft: Draft, uuid: str) -> None:
    """Take back the link that marks a statement as outdated."""
    for fact in draft.statement_of(draft.fact(uuid)):
        draft.put_fact(replace(fact, outdated_by=None))


def dispute(draft: Draft, earlier_uuid: str, later_uuid: str) -> None:
    """Open a conflict for a person to settle, unless one of the two has ended or a person has ruled."""
    earlier, later = draft.fact(earlier_uuid), draft.fact(later_uuid)
    if later.may_displace(earlier):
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


def _ending_together(draft: Draft, fact: TrackedFact) -> list[TrackedFact]:
    """Return the fact with its twins. Another state in the sentence, as in "and lives in Oslo", stays."""
    twins = (twin for twin in draft.twins(fact) if not (twin.is_state and twin.subject == fact.subject))
    return [fact, *twins]


def _end_by(draft: Draft, ended: Iterable[TrackedFact], later: TrackedFact, moment: datetime) -> None:
    for fact in ended:
        if fact.authority <= later.authority and fact.outlasts(moment):
            end(draft, fact.uuid, Ending(max(moment, fact.valid_at), later.uuid), Action.SUPERSEDED)


def _leads_to(draft: Draft, fact: TrackedFact, later: TrackedFact) -> bool:
    """Tell whether the fact's successors, as far as they are loaded, reach the later statement."""
    seen = set()
    while fact.uuid not in seen and (
        next_ := draft.facts.current.get(fact.superseded_by or fact.outdated_by or "")
    ):
        if next_.statement_uuid == later.statement_uuid:
            return True
        seen.add(fact.uuid)
        fact = next_
    return False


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
    """Decide between facts that begin together. A change follows a plain statement made in one breath."""
    if fact.authority != other.authority:
        return fact.authority > other.authority and not _agree(fact, other)
    announces_change = fact.change in (Change.REPLACES, Change.NEGATES)
    return announces_change and other.change is not Change.EXCLUSIVE and fact.seq > other.seq


def _agree(first: TrackedFact, second: TrackedFact) -> bool:
    both_states = Change.NONE not in (first.change, second.change)
    neither_denies = Change.NEGATES not in (first.change, second.change)
    return first.object == second.object and both_states and neither_denies


def _overlap_matters(first: TrackedFact, second: TrackedFact, now: datetime) -> bool:
    """Return whether both facts could still be taken as true, since a conflict is open only then."""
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
