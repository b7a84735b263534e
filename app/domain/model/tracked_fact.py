"""A tracked fact is a fact with everything behind it: evidence, endings, disputes and history."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from datetime import datetime
from functools import reduce
from hashlib import blake2b
from operator import xor
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from app.domain.model.authority import Source, authority_of
from app.domain.model.records import (
    SHOWN_EPISODES,
    Action,
    Change,
    Dispute,
    Ending,
    EntityRef,
    Evidence,
    ExternalRef,
    Fact,
    Metadata,
    Version,
)
from app.text.names import name_key

type Identity = tuple[str, str, str, str]
type TimelineKey = tuple[str, str]

REVIEWS = (Action.APPROVED, Action.REVOKED, Action.DISMISSED, Action.REJECTED)


def identity_of(subject_uuid: str, relation: str, object_uuid: str, text: str) -> Identity:
    """Return a key that is equal whenever the same fact is stated."""
    return subject_uuid, relation, object_uuid, name_key(text)


def digest_of(uuids: Iterable[str]) -> int:
    """Return a hash of distinct uuids. That of two sets together is the exclusive or of their own."""
    hashes = (int.from_bytes(blake2b(uuid.encode(), digest_size=7).digest()) for uuid in uuids)
    return reduce(xor, hashes, 0)


def _rank(item: Evidence) -> int:
    return item.source.rank


class _RankedEvidence(tuple[Evidence, ...]):
    """This evidence knows its main item, so that a run of restatements need not search it each time."""

    main: Evidence


@dataclass(frozen=True, slots=True, kw_only=True)
class TrackedFact:
    uuid: str
    group_id: str
    seq: int
    text: str
    relation: str
    subject: EntityRef
    object: EntityRef
    approved: bool
    valid_at: datetime
    created_at: datetime
    evidence: tuple[Evidence, ...]
    expired_at: datetime | None = None
    endings: tuple[Ending, ...] = ()
    disputes: tuple[Dispute, ...] = ()
    history: tuple[Version, ...] = ()
    external_refs: tuple[ExternalRef, ...] = ()
    state: str | None = None
    change: Change = Change.NONE
    period: tuple[datetime, datetime] | None = None
    place: int | None = None  # See `app.domain.model.positions`.
    outdated_by: str | None = None  # A later fact that probably replaces it.
    outdated_at: datetime | None = None  # When memory made that link.
    in_superseded_document: bool = False
    pinned: bool = False
    applies_to: tuple[str, ...] = ()
    proposed: bool = False  # It was offered as a rule, and has not been approved.
    # The statements whose ending or outdating of this fact has been undone. They may not do it again.
    holds_despite: tuple[str, ...] = ()
    # Twins, the facts made from one passage with one text, share this. It is derived when left out.
    statement_uuid: str = ""

    def __post_init__(self) -> None:
        if not self.statement_uuid and self.evidence:
            object.__setattr__(self, "statement_uuid", self._derived_statement_uuid())

    def _derived_statement_uuid(self) -> str:
        first = self.evidence[0]
        parts = [first.episode_uuid, str(first.start), self.text]
        if self.place is None:
            # A caller can state the same words for several records or dates, and means each apart.
            parts += [self.valid_at.isoformat(), *(f"{ref.system}:{ref.id}" for ref in self.external_refs)]
        return str(uuid5(NAMESPACE_OID, "\0".join(parts)))

    def recast[T: TrackedFact](self, kind: type[T], **changes: Any) -> T:
        """Return the fact as an instance of another of its classes, with some fields given anew."""
        return kind(**{field.name: getattr(self, field.name) for field in fields(TrackedFact)} | changes)

    @property
    def main_evidence(self) -> Evidence:
        """Return the earliest evidence of the highest authority."""
        if isinstance(self.evidence, _RankedEvidence):
            return self.evidence.main
        return self.evidence[0] if len(self.evidence) == 1 else max(self.evidence, key=_rank)

    def with_evidence(self, item: Evidence) -> "TrackedFact":
        evidence = _RankedEvidence((*self.evidence, item))
        evidence.main = max(self.main_evidence, item, key=_rank)
        return replace(self, evidence=evidence)

    @property
    def source(self) -> Source:
        return self.main_evidence.source

    @property
    def authority(self) -> int:
        return authority_of(self.source, self.approved)

    @property
    def was_ever_approved(self) -> bool:
        """Return True also for a revoked fact, which a reader who asks about the past sees as approved."""
        return self.approved or any(version.approved for version in self.history)

    @property
    def approved_on_review_at(self) -> datetime | None:
        """Return when someone last approved the stored fact, as opposed to writing it as a rule."""
        return max((v.at for v in self._standing_reviews() if v.action is Action.APPROVED), default=None)

    @property
    def vouched_evidence(self) -> tuple[Evidence, ...]:
        """Return the evidence that may speak for the fact. Anyone can add to that of an approved one."""
        if not self.approved:
            return self.evidence
        return tuple(filter(self.vouching(), self.evidence)) or self.evidence[:1]

    def vouching(self) -> Callable[[Evidence], bool]:
        """Return a test of whether a piece of evidence speaks for the fact in its own right."""
        reviewed_at = self.approved_on_review_at
        return lambda item: (
            not self.approved
            or item.source is Source.APPROVED_RULE
            or item.inherits_review
            or (reviewed_at is not None and item.recorded_at <= reviewed_at)
        )

    @property
    def last_review(self) -> Version | None:
        """Return the latest decision of a reviewer that has not been undone."""
        return next(reversed(self._standing_reviews()), None)

    def _standing_reviews(self) -> list[Version]:
        standing: list[Version] = []
        for version in self.history:
            if version.action in REVIEWS:
                standing.append(version)
            elif version.action is Action.REVIEW_UNDONE:
                del standing[-1:]
        return standing

    @property
    def reviewed(self) -> bool:
        """Return whether the fact is approved, or a reviewer has decided on it."""
        return self.approved or self.last_review is not None

    @property
    def rejected(self) -> bool:
        """Return whether a review found that the fact never held, and that has not been undone."""
        return self.invalid_at == self.valid_at and any(v.action is Action.REJECTED for v in self.history)

    @property
    def metadata(self) -> Metadata:
        """Merge the metadata of the evidence. Higher authority wins a key, and then later evidence."""
        ranked = sorted(self.evidence, key=_rank)
        return {key: value for item in ranked for key, value in item.metadata.items()}

    @property
    def invalid_at(self) -> datetime | None:
        return min(ending.at for ending in self.endings) if self.endings else None

    @property
    def superseded_by(self) -> str | None:
        """Return the uuid of the fact that ended this one, if a fact did."""
        return min(self.endings, key=lambda ending: ending.at).by_fact if self.endings else None

    @property
    def episode_uuids(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(item.episode_uuid for item in self.evidence))

    @property
    def episode_count(self) -> int:
        return len(self.episode_uuids)

    @property
    def episode_digest(self) -> int:
        """Return a number that is equal for facts which the same episodes support."""
        return digest_of(self.episode_uuids)

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(sorted({tag for item in self.evidence for tag in item.tags}))

    @property
    def session_ids(self) -> tuple[str, ...]:
        return tuple(sorted({item.session_id for item in self.evidence if item.session_id is not None}))

    @property
    def endpoint_uuids(self) -> frozenset[str]:
        return frozenset((self.subject.uuid, self.object.uuid))

    @property
    def rival_uuids(self) -> tuple[str, ...]:
        return tuple(dispute.rival_uuid for dispute in self.disputes)

    @property
    def identity(self) -> Identity:
        return identity_of(self.subject.uuid, self.relation, self.object.uuid, self.text)

    @property
    def timeline(self) -> TimelineKey:
        return self.subject.uuid, self.state or self.relation

    @property
    def is_state(self) -> bool:
        """Return False for an event, which no timeline rule looks at of its own accord."""
        return self.change is not Change.NONE or self.state is not None

    def may_displace(self, earlier: "TrackedFact") -> bool:
        """Return whether this fact may end, outdate or dispute the other at all, authority aside."""
        is_claimed = not (self.proposed or self.rejected or earlier.proposed)
        return is_claimed and self.statement_uuid not in earlier.holds_despite

    def outlasts(self, moment: datetime) -> bool:
        return not self.endings or all(ending.at > moment for ending in self.endings)

    def view(self) -> Fact:
        shown, main = self.episode_uuids[:SHOWN_EPISODES], self.main_evidence
        if main.episode_uuid not in shown:
            shown = (*shown[:-1], main.episode_uuid)
        author = max(self.vouched_evidence, key=_rank)
        dated_by = main if main.source is Source.APPROVED_RULE else self.evidence[0]
        return Fact(
            uuid=self.uuid,
            group_id=self.group_id,
            fact=self.text,
            relation=self.relation,
            source_entity=self.subject,
            target_entity=self.object,
            approved=self.approved,
            source=main.source,
            confidence=max(item.confidence for item in self.evidence),
            valid_at=self.valid_at,
            invalid_at=self.invalid_at,
            created_at=self.created_at,
            expired_at=self.expired_at,
            reference_time=dated_by.reference_time,
            episode_uuids=shown,
            episode_count=self.episode_count,
            tags=self.tags,
            external_refs=self.external_refs,
            conflicting_fact_uuids=self.rival_uuids,
            superseded_by=self.superseded_by,
            outdated_by=self.outdated_by,
            pinned=self.pinned,
            applies_to=self.applies_to,
            statement_uuid=self.statement_uuid,
            proposed=self.proposed,
            reviewed=self.reviewed,
            speaker=author.speaker,
            user_id=author.user_id,
            metadata=self.metadata,
            seq=self.seq,
        )

    def as_known_at(self, moment: datetime) -> "TrackedFact | None":
        """Return the fact as memory held it then, or None if it was unknown or that evidence is deleted."""
        evidence = tuple(item for item in self.evidence if item.recorded_at <= moment)
        past = tuple(version for version in self.history if version.at <= moment)
        if not evidence or not past:
            return None
        later_merges = (v.former_ends for v in self.history if v.at > moment and v.former_ends)
        subject, object_ = next(later_merges, (self.subject, self.object))
        later_starts = (v.former_valid_at for v in self.history if v.at > moment and v.former_valid_at)
        then = past[-1]
        ended_by = next((e.by_fact for e in self.endings if e.at == then.invalid_at), None)
        return replace(
            self,
            subject=subject,
            object=object_,
            approved=then.approved,
            proposed=then.proposed,
            pinned=then.pinned,
            applies_to=then.applies_to,
            outdated_by=None if self.outdated_at and self.outdated_at > moment else self.outdated_by,
            valid_at=next(later_starts, self.valid_at),
            evidence=evidence,
            expired_at=then.expired_at,
            endings=() if then.invalid_at is None else (Ending(then.invalid_at, ended_by),),
            disputes=tuple(Dispute(rival, then.at) for rival in then.rival_uuids),
            history=past,
        )
