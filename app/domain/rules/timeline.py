"""These rules decide when one fact ends or outdates another, and when the two are in conflict instead.

The draft must hold the timeline that a rule works on, and the twins and rivals of the facts in it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from itertools import chain, islice

import numpy as np

from app.domain.model.clock import to_micros
from app.domain.model.records import Action, Change, Dispute, Ending
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules.draft import MAX_RIVALS, Draft
from app.domain.rules.timeline_index import Claims, Column, Mask, Rows


def settle(draft: Draft, uuid: str) -> None:
    """Fit a fact into its timeline. The result does not depend on the order of arrival."""
    fact = draft.fact(uuid)
    if fact.is_state and draft.timeline(fact.timeline).has_rivalry:
        settle_end(draft, uuid)
        for other in _displaced_by(draft, draft.fact(uuid)):
            contest(draft, other.uuid, uuid)


def settle_end(draft: Draft, uuid: str) -> None:
    """End a fact where the next one on its timeline begins."""
    fact = draft.fact(uuid)
    index = draft.timeline(fact.timeline)
    own, others = index.claims_of(fact), index.claims()
    announces_later = ((others.replaces | others.negates) == 1) & (others.seq > own.seq)
    may_win_tie = (others.authority > own.authority) | announces_later
    follows = (others.start > own.start) | ((others.start == own.start) & may_win_tie)
    rows = index.rows(follows & _displaces(others, own), but=fact)
    by_start = rows[others.start[rows].argsort(kind="stable")]
    for other in _contenders(draft, fact, by_start, only_dispute=others.authority < own.authority):
        if not draft.fact(uuid).outlasts(other.valid_at):
            return
        if other.valid_at > fact.valid_at or _wins_tie(other, fact):
            contest(draft, uuid, other.uuid)


def _displaced_by(draft: Draft, fact: TrackedFact) -> Iterable[TrackedFact]:
    """Return the facts that hold as this one begins, and cannot hold with it.

    Its peers, the exclusive states of its own instant and authority, can only dispute it. Of a crowd of
    them, the latest will do.
    """
    if fact.change is Change.NONE or fact.rejected:
        return ()
    index = draft.timeline(fact.timeline)
    own, others = index.claims_of(fact), index.claims()
    displaced = (others.start <= own.start) & (others.end > own.start) & _displaces(own, others)
    is_peer = (others.start == own.start) & (others.authority == own.authority)
    is_peer &= (others.is_exclusive & own.is_exclusive) == 1
    peers = index.rows(displaced & is_peer & _clash(own, others, draft.now), but=fact)[::-1]
    crowd = list(islice(filter(fact.may_displace, map(index.at, peers)), MAX_RIVALS + 1))
    latest = crowd[:1] if len(crowd) > MAX_RIVALS else []
    rows = index.rows(displaced & ~is_peer if latest else displaced, but=fact)
    only_dispute = is_peer | (others.authority > own.authority)
    return chain(_contenders(draft, fact, rows, only_dispute=only_dispute), latest)


def _contenders(draft: Draft, fact: TrackedFact, rows: Rows, *, only_dispute: Mask) -> Iterator[TrackedFact]:
    """Yield the facts of these rows, less those that could only open a conflict and by their turn cannot."""
    index = draft.timeline(fact.timeline)
    while len(rows):
        if only_dispute[rows[0]]:
            own, others = index.claims_of(draft.fact(fact.uuid)), index.claims()
            is_full = np.maximum(own.rivals, others.rivals) >= MAX_RIVALS
            has_room = ~is_full | (np.minimum(own.rivals, others.rivals) == 0)
            matters = (~only_dispute | (has_room & _clash(own, others, draft.now)))[rows]
            if not matters.any():
                return
            rows = rows[matters.argmax() :]
        yield index.at(rows[0])
        rows = rows[1:]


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


def _displaces(later: Claims[int] | Claims[Column], earlier: Claims[int] | Claims[Column]) -> Mask:
    """Return where the later claim cannot hold with the earlier. One of the two is a whole timeline's."""
    same_object = earlier.object == later.object
    by_exclusion = later.is_exclusive & earlier.is_state
    # A denial falls to its own object coming back, a state to another object.
    by_replacement = later.replaces & (same_object == earlier.negates)
    by_denial = later.negates & same_object & (earlier.negates == 0)
    are_claimed = later.is_claimed & earlier.is_claimed
    return np.asarray((by_exclusion | by_replacement | by_denial) & are_claimed, np.bool_)


def _clash(own: Claims[int], others: Claims[Column], now: datetime) -> Mask:
    """Return where the others do not `_agree` with a fact, and their `_overlap_matters`."""
    both_affirm = (others.is_exclusive | others.replaces) & (own.is_exclusive | own.replaces)
    differ: Mask = (others.object != own.object) | (both_affirm == 0)
    moment = np.maximum(others.start, max(to_micros(now), own.start))
    return differ & (np.minimum(others.end, own.end) > moment)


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
    if rival_counts[0] > 0 and rival_counts[1] >= MAX_RIVALS:
        return
    for fact, rival in ((first, second), (second, first)):
        disputes = (*fact.disputes, Dispute(rival.uuid, draft.now))
        draft.record(replace(fact, disputes=disputes), Action.DISPUTED)
