"""These rules decide whether a proposed fact enters memory as a new fact, or as evidence for a stored one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from operator import itemgetter

from app.domain.model.authority import Source
from app.domain.model.proposal import ProposedFact
from app.domain.model.records import Action, Change, Ending, EntityRef, Episode, Evidence, new_uuid
from app.domain.model.tracked_fact import Identity, TimelineKey, TrackedFact, identity_of
from app.domain.rules import timeline
from app.domain.rules.draft import Draft


@dataclass(frozen=True, slots=True)
class Assertion:
    """An assertion is a proposed fact whose entities have been resolved."""

    episode: Episode
    proposed: ProposedFact
    subject: EntityRef
    object: EntityRef
    position: int | None

    @property
    def source(self) -> Source:
        return self.proposed.source or self.episode.source

    @property
    def starts_at(self) -> datetime:
        """Return when the fact begins.

        One said today to have held until 2020 has no known beginning, and so begins as it ends.
        """
        start = self.proposed.valid_at or self.episode.reference_time
        return min(start, self.proposed.invalid_at or start)

    @property
    def identity(self) -> Identity:
        return identity_of(self.subject.uuid, self.proposed.relation, self.object.uuid, self.proposed.text)

    @property
    def timeline(self) -> TimelineKey:
        return self.subject.uuid, self.proposed.state or self.proposed.relation


def assert_facts(
    draft: Draft, assertions: Iterable[Assertion], replaced: frozenset[str] = frozenset()
) -> list[str]:
    """Store the assertions, and return the uuids of the facts that they state with enough authority."""
    uuids = []
    for _, grouped in groupby(assertions, lambda assertion: (assertion.position, assertion.proposed.text)):
        links = list(grouped)
        objects = {link.object for link in links}
        is_main = [link.proposed.state is not None and link.subject not in objects for link in links]
        # A sentence's main states come last, so that one which is already over takes its details along.
        ordered = sorted(zip(is_main, links, strict=True), key=itemgetter(0))
        stated = [uuid for _, link in ordered if (uuid := assert_fact(draft, link, replaced))]
        _join_twins(draft, stated, links[0].episode)
        uuids += stated
    return list(dict.fromkeys(uuids))


def _join_twins(draft: Draft, uuids: list[str], episode: Episode) -> None:
    """Put the new facts of a sentence that was extracted before into the statement that it made then."""
    extracted = [fact for fact in map(draft.fact, uuids) if fact.place is not None]
    known = next((fact for fact in extracted if fact.evidence[0].episode_uuid != episode.uuid), None)
    for fact in extracted:
        if known and fact.evidence[0].episode_uuid == episode.uuid and fact.text == known.text:
            draft.put_fact(replace(fact, statement_uuid=known.statement_uuid))


def assert_fact(draft: Draft, assertion: Assertion, replaced: frozenset[str] = frozenset()) -> str | None:
    """Store the assertion and return its fact's uuid, or None if it only adds evidence to a higher fact.

    `replaced` holds the episodes that the assertion's own is about to replace.
    """
    known = _repeated_fact(draft, assertion, replaced)
    fact = _create(draft, assertion) if known is None else _restate(draft, known, assertion, replaced)
    if assertion.source.rank < fact.authority:
        return None
    timeline.settle(draft, fact.uuid)
    for uuid in assertion.proposed.contradicted_uuids:
        other = draft.facts.current.get(uuid)
        if other is not None and other.uuid != fact.uuid and other.endpoint_uuids & fact.endpoint_uuids:
            _contradict(draft, draft.fact(fact.uuid), other)
    return fact.uuid


def _contradict(draft: Draft, fact: TrackedFact, other: TrackedFact) -> None:
    earlier, later = (other, fact) if other.valid_at <= fact.valid_at else (fact, other)
    timeline.contest(draft, earlier.uuid, later.uuid)


def _repeated_fact(draft: Draft, assertion: Assertion, replaced: frozenset[str]) -> TrackedFact | None:
    candidates = draft.facts_with_identity(assertion.identity)
    paraphrased = draft.facts.current.get(assertion.proposed.duplicate_of_uuid or "")
    if paraphrased is not None and paraphrased.endpoint_uuids == {
        assertion.subject.uuid,
        assertion.object.uuid,
    }:
        candidates.append(paraphrased)
    repeated = (
        fact
        for fact in candidates
        if _repeats(assertion, fact)
        and _is_same_kind(assertion, fact)
        and (assertion.source.rank <= fact.authority or _may_take_over(draft, assertion, fact))
        and (not (replaced and replaced.issuperset(fact.episode_uuids)) or _is_unrevised(assertion, fact))
    )
    return max(repeated, key=lambda fact: (fact.valid_at, fact.seq), default=None)


def _repeats(assertion: Assertion, fact: TrackedFact) -> bool:
    proposed = assertion.proposed
    if proposed.external_refs and set(proposed.external_refs) != set(fact.external_refs):
        return False
    if proposed.valid_at is not None:
        return proposed.valid_at == fact.valid_at
    said_at = assertion.episode.reference_time
    if said_at < fact.valid_at and proposed.change is not Change.NONE:
        return False  # An earlier state has its own place on the timeline.
    return fact.outlasts(said_at) or _stated_end(fact) == Ending(proposed.invalid_at or said_at)


def _is_same_kind(assertion: Assertion, fact: TrackedFact) -> bool:
    """Keep proposals apart from plain facts, since a proposal waits for a decision and claims nothing."""
    if assertion.episode.propose:
        return (fact.proposed or fact.approved) and _is_bound_alike(assertion, fact)
    return not fact.proposed or assertion.source is Source.APPROVED_RULE


def _is_bound_alike(assertion: Assertion, fact: TrackedFact) -> bool:
    return assertion.proposed.pinned is fact.pinned and assertion.proposed.applies_to == fact.applies_to


def _may_take_over(draft: Draft, assertion: Assertion, fact: TrackedFact) -> bool:
    """Return whether a higher authority can raise this fact without vouching for more than it said.

    Otherwise it gets a fact of its own, so that nobody can shape a fact by stating its words first.
    """
    proposed = assertion.proposed
    says_the_same = (
        fact.text == proposed.text
        and fact.valid_at <= assertion.starts_at
        and fact.change in (Change.NONE, proposed.change)
        and set(fact.external_refs) == set(proposed.external_refs)
        and fact.outdated_by is None
        and all(_binds(draft, ending, assertion) for ending in fact.endings)
    )
    if assertion.source is not Source.APPROVED_RULE or not says_the_same:
        return says_the_same
    own = _evidence(draft, assertion)
    return fact.place is None and all(
        set(item.tags) <= set(own.tags)
        and all(own.metadata.get(key) == value for key, value in item.metadata.items())
        and item.confidence <= own.confidence
        for item in fact.evidence
    )


def _binds(draft: Draft, ending: Ending, assertion: Assertion) -> bool:
    """Return whether an ending holds for the assertion too: it names it, or does not outrank its author."""
    later = draft.facts.current.get(ending.by_fact or "")
    rank = max(ending.authority, 0 if later is None else later.authority)
    return rank >= assertion.source.rank or ending.at == assertion.proposed.invalid_at


def _is_unrevised(assertion: Assertion, fact: TrackedFact) -> bool:
    """Return whether a replacement says just the same of a fact, which then keeps its uuid and approval."""
    proposed = assertion.proposed
    stated_end = None if proposed.invalid_at is None else Ending(proposed.invalid_at)
    same_refs = set(proposed.external_refs) == set(fact.external_refs)
    same_kind = proposed.change is fact.change and assertion.source is fact.source
    same_words = proposed.text == fact.text or assertion.position is not None
    # An extracted fact may have been pinned on review, which its document knows nothing of.
    same_bindings = _is_bound_alike(assertion, fact) or assertion.source is not Source.APPROVED_RULE
    return same_refs and same_kind and same_words and same_bindings and stated_end == _stated_end(fact)


def _stated_end(fact: TrackedFact) -> Ending | None:
    return next((ending for ending in fact.endings if ending.by_fact is None), None)


def _evidence(draft: Draft, assertion: Assertion) -> Evidence:
    episode, proposed = assertion.episode, assertion.proposed
    return replace(
        Evidence.of(episode, proposed.start, proposed.end, draft.now),
        source=assertion.source,
        confidence=proposed.confidence,
        speaker=proposed.speaker or episode.speaker,
        role=proposed.role or episode.role,
        metadata=episode.metadata | proposed.metadata,
    )


def _create(draft: Draft, assertion: Assertion) -> TrackedFact:
    proposed = assertion.proposed
    invalid_at = proposed.invalid_at
    fact = TrackedFact(
        uuid=new_uuid(),
        group_id=draft.group_id,
        seq=draft.take_fact_seq(),
        text=proposed.text,
        relation=proposed.relation,
        subject=assertion.subject,
        object=assertion.object,
        approved=assertion.source is Source.APPROVED_RULE,
        valid_at=assertion.starts_at,
        created_at=draft.now,
        expired_at=draft.now if invalid_at is not None and invalid_at <= draft.now else None,
        evidence=(_evidence(draft, assertion),),
        endings=() if invalid_at is None else (Ending(invalid_at),),
        external_refs=proposed.external_refs,
        state=proposed.state,
        change=proposed.change,
        period=proposed.period,
        place=assertion.position,
        in_superseded_document=proposed.in_superseded_document,
        pinned=proposed.pinned,
        applies_to=proposed.applies_to,
        proposed=assertion.episode.propose,
    )
    return draft.record(fact, Action.CREATED)


def _restate(draft: Draft, fact: TrackedFact, assertion: Assertion, replaced: frozenset[str]) -> TrackedFact:
    evidence, proposed = _evidence(draft, assertion), assertion.proposed
    if assertion.source.rank < fact.authority:
        if fact.approved and any(item.episode_uuid in replaced for item in fact.vouched_evidence):
            # Removing the replaced episode takes the fact's authority, so the author has it.
            return _with_evidence(draft, fact, replace(evidence, inherits_review=True))
        confidence = min(evidence.confidence, max(item.confidence for item in fact.evidence))
        return _with_evidence(draft, fact, replace(evidence, tags=(), metadata={}, confidence=confidence))
    raised = replace(fact, change=fact.change if proposed.change is Change.NONE else proposed.change)
    if assertion.source is Source.APPROVED_RULE:
        raised = _as_rule(raised, assertion)
    restated = _with_evidence(draft, raised, evidence)
    if proposed.invalid_at is not None and restated.outlasts(proposed.invalid_at):
        ending = Ending(max(proposed.invalid_at, restated.valid_at))
        timeline.end(draft, fact.uuid, ending, Action.INVALIDATED)
    return draft.fact(fact.uuid)


def _as_rule(fact: TrackedFact, assertion: Assertion) -> TrackedFact:
    """Add a rule's bindings to an approved fact. On any other, they and the rule's start replace its own."""
    pinned, applies_to = assertion.proposed.pinned, assertion.proposed.applies_to
    if fact.approved:
        names = dict.fromkeys((*fact.applies_to, *applies_to))
        return replace(fact, pinned=fact.pinned or pinned, applies_to=tuple(names))
    valid_at = min(assertion.starts_at, fact.invalid_at or assertion.starts_at)
    return replace(
        fact, approved=True, proposed=False, valid_at=valid_at, pinned=pinned, applies_to=applies_to
    )


def _with_evidence(draft: Draft, fact: TrackedFact, evidence: Evidence) -> TrackedFact:
    last = fact.evidence[-1]
    repeated_in_episode = (last.episode_uuid, last.source) == (evidence.episode_uuid, evidence.source)
    if repeated_in_episode and fact == draft.fact(fact.uuid):
        return fact
    return draft.record(fact.with_evidence(evidence), Action.RESTATED)
