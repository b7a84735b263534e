"""This module turns verdicts into endings, links and conflicts in a draft."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from app.domain.model.records import Change, Role
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules import timeline
from app.domain.rules.draft import Draft
from app.extraction.blocks.wording import RECORD_STATE
from app.extraction.changes.comparison import Verdict, compare
from app.extraction.changes.records import changed_facts, record_identity
from app.extraction.changes.thresholds import differ_in_one_value
from app.extraction.changes.utterances import name_keys, utterance_of
from app.text.dates import announced_start, named_times

# "I moved last week" is news to whoever heard "I live in Bergen" yesterday. "I moved in 2009" is not.
_NEWS = timedelta(days=45)


class Rival(NamedTuple):
    """A fact that a newly stated one may change or be changed by."""

    uuid: str
    similarity: float


class _Finding(NamedTuple):
    verdict: Verdict
    similarity: float
    earlier: TrackedFact
    later: TrackedFact


def may_relate(fact: TrackedFact, rival: TrackedFact, similarity: float) -> bool:
    """Tell whether either may change the other, which spares loading the twins of most rivals."""
    return _finding(fact, rival, similarity).verdict is not Verdict.UNRELATED


def settle(draft: Draft, uuid: str, rivals: Sequence[Rival]) -> None:
    """Fit a stated fact among its rivals, whichever came first. The draft must hold their twins."""
    fact = draft.fact(uuid)
    _drop_stale_link(draft, fact)
    judged = (_finding(fact, draft.fact(rival.uuid), rival.similarity) for rival in rivals)
    findings = [finding for finding in judged if finding.verdict]
    before = _surest([finding for finding in findings if finding.later is fact])
    after = _surest([finding for finding in findings if finding.earlier is fact])
    # Neighbours in time come first, so that each fact points at its next.
    for finding in sorted(before, key=lambda finding: _order(finding.earlier), reverse=True):
        _apply(draft, finding, fact.authority)
    for finding in sorted(after, key=lambda finding: _order(finding.later)):
        _apply(draft, finding, fact.authority)


def settle_records(draft: Draft, stated: Sequence[TrackedFact]) -> None:
    """Fit the stated facts of one subject among those of their records. The draft must hold the timeline."""
    for fact in stated:
        _drop_stale_link(draft, draft.fact(fact.uuid))
    since, authority = min(fact.valid_at for fact in stated), max(fact.authority for fact in stated)
    records: dict[tuple[str, ...], list[TrackedFact]] = {record_identity(fact): [] for fact in stated}
    for fact in sorted(draft.timeline(stated[0].timeline), key=_order):
        if fact.outlasts(since) and (identity := record_identity(fact)) in records:
            records[identity].append(fact)
    for record in records.values():
        if len({fact.evidence[-1].episode_uuid for fact in record}) > 1:
            for verdict, earlier, later in changed_facts(record):
                _apply(draft, _Finding(verdict, 1.0, earlier, later), authority)


def is_record(fact: TrackedFact) -> bool:
    return fact.state == RECORD_STATE


def _order(fact: TrackedFact) -> tuple[datetime, datetime, int]:
    """Order facts by when they were last known to hold. Lower authority and assistants do not renew one."""
    first, *others = fact.evidence
    is_dated_by_text = fact.period is not None and fact.period[0] <= fact.valid_at < fact.period[1]
    is_news = is_dated_by_text and timedelta(0) < first.reference_time - fact.valid_at < _NEWS
    said = [(first.reference_time if is_news else fact.valid_at, first.recorded_at)]
    if fact.valid_at == first.reference_time:
        renewals = (item for item in others if item.source is fact.source and item.role is not Role.ASSISTANT)
        said += [(item.reference_time, item.recorded_at) for item in renewals]
    return *max(said), fact.seq


def _finding(fact: TrackedFact, rival: TrackedFact, similarity: float) -> _Finding:
    earlier, later = sorted((fact, rival), key=_order)
    return _Finding(_verdict(earlier, later, similarity), similarity, earlier, later)


def _verdict(earlier: TrackedFact, later: TrackedFact, similarity: float) -> Verdict:
    is_on_timeline = (
        earlier.timeline == later.timeline and later.change is not Change.NONE and earlier.is_state
    )
    has_other_refs = (
        earlier.external_refs
        and later.external_refs
        and not {*earlier.external_refs} & {*later.external_refs}
    )
    if is_on_timeline or has_other_refs or earlier.text == later.text or not earlier.outlasts(later.valid_at):
        return Verdict.UNRELATED
    old, new = utterance_of(earlier), utterance_of(later)
    if _is_history(later, earlier):
        return Verdict.UNRELATED
    if earlier.approved and later.approved and differ_in_one_value(old, new):
        return Verdict.DIFFERS
    verdict = compare(old, new, similarity, _shared_names(earlier, later))
    if verdict is Verdict.DIFFERS and later.change is Change.EXCLUSIVE and earlier.place is not None:
        return Verdict.REPLACES  # The caller has said that this slot holds one value.
    # What one episode says at one time is a list, unless its wording says otherwise.
    in_one_breath = earlier.valid_at == later.valid_at and earlier.episode_digest == later.episode_digest
    return Verdict.UNRELATED if in_one_breath and verdict is not Verdict.REPLACES else verdict


def _is_history(later: TrackedFact, earlier: TrackedFact) -> bool:
    """Tell whether the later statement tells of a change that came before the other: "In 2010 it rose"."""
    if not any(claim.past for claim in utterance_of(later).claims):
        return False
    text = later.text
    return any(
        earlier.valid_at - time.period[1] > _NEWS and text[time.start : time.end] not in earlier.text
        for time in named_times(text, later.evidence[0].reference_time)
        if text[: time.start].lower().endswith(("in ", "on "))
    )


def _shared_names(first: TrackedFact, second: TrackedFact) -> list[frozenset[str]]:
    """Return the keys of the named entities that both facts touch, so that "Dana" can be "Dana Ortiz"."""
    shared = {first.subject, first.object} & {second.subject, second.object}
    return [name_keys(endpoint.name) for endpoint in shared if endpoint.name[:1].isupper()]


def _surest(findings: list[_Finding]) -> list[_Finding]:
    """Keep those that share a slot or, failing any, the one most alike."""
    by_slot = [finding for finding in findings if finding.verdict > Verdict.FOLLOWS]
    return by_slot or sorted(findings, key=lambda finding: finding.similarity)[-1:]


def _apply(draft: Draft, finding: _Finding, authority: int) -> None:
    """Act on a verdict. `authority` is that of the stated fact, whose author answers for the change."""
    verdict, earlier, later = (
        finding.verdict,
        draft.fact(finding.earlier.uuid),
        draft.fact(finding.later.uuid),
    )
    # Wording never retires an approved fact. A person does.
    if earlier.approved or later.authority < earlier.authority:
        if verdict > Verdict.FOLLOWS:
            timeline.dispute(draft, earlier.uuid, later.uuid)
    elif earlier.authority > authority:
        return
    elif verdict is Verdict.REPLACES:
        timeline.supersede(draft, earlier.uuid, later.uuid, _takes_effect(later, earlier))
    # A rule that merely resembles a note is no news of a change.
    elif verdict is Verdict.DIFFERS or (earlier.outdated_by is None and not later.approved):
        timeline.outdate(draft, earlier.uuid, later.uuid)


def _takes_effect(later: TrackedFact, earlier: TrackedFact) -> datetime:
    """Return when the earlier fact ends. "From 1 July" keeps it until then."""
    start = later.valid_at if later.valid_at >= earlier.valid_at else _order(later)[0]
    announced = announced_start(later.text, later.evidence[0].reference_time)
    return max(start, earlier.valid_at, announced or start)


def _drop_stale_link(draft: Draft, fact: TrackedFact) -> None:
    """A fact that is stated again, or with more authority, is no longer outdated by what came between."""
    successor = draft.facts.current.get(fact.outdated_by or "")
    if successor and (_order(successor) < _order(fact) or successor.authority < fact.authority):
        timeline.unlink(draft, fact.uuid)
