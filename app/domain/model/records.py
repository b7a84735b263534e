"""These are the records that memory holds. They are immutable, so a change makes a new record."""

import os
import sys
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from enum import StrEnum
from uuid import NAMESPACE_OID, UUID, uuid5

from app.domain.model.authority import Source
from app.domain.model.clock import utc_now

SHOWN_EPISODES = 20

type Metadata = dict[str, str | bool | int | float | list[str]]


_UUIDS_PER_DRAW = 256
_spare_randomness: list[bytes] = []
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_spare_randomness.clear)


def new_uuid() -> str:
    """Return a random UUID.

    `uuid4` lets go of the interpreter lock for an instant each time. A thread that does so often keeps the
    others from ever asking for the lock, so a large change would hold up requests for up to a second.
    """
    try:
        return str(UUID(bytes=_spare_randomness.pop(), version=4))
    except IndexError:
        drawn = os.urandom(16 * _UUIDS_PER_DRAW)
        _spare_randomness.extend([drawn[start : start + 16] for start in range(0, len(drawn), 16)])
        return new_uuid()


def conflict_uuid(first_fact_uuid: str, second_fact_uuid: str) -> str:
    return str(uuid5(NAMESPACE_OID, " ".join(sorted((first_fact_uuid, second_fact_uuid)))))


class EpisodeKind(StrEnum):
    """The kind says how an episode's content is read."""

    TEXT = "text"
    MESSAGE = "message"
    JSON = "json"


class Role(StrEnum):
    """A role is the part that the author of a chat turn plays."""

    USER = "user"
    ASSISTANT = "assistant"
    SYSTEM = "system"
    TOOL = "tool"

    @classmethod
    def named_by(cls, speaker: str | None) -> "Role | None":
        """Return the role that a speaker such as "Assistant" implies, or None for any other name."""
        return cls.__members__.get((speaker or "").upper())


class FactStatus(StrEnum):
    """The status says whether a fact holds at the time asked about."""

    CURRENT = "current"
    FUTURE = "future"
    ENDED = "ended"


class Change(StrEnum):
    """A change says what a fact does to the earlier facts on its timeline."""

    NONE = "none"
    EXCLUSIVE = "exclusive"  # The caller marked it as the subject's one state for this relation.
    REPLACES = "replaces"  # "moved to", "now works at": states with another object end.
    NEGATES = "negates"  # "no longer works at": states with the same object end.


@dataclass(frozen=True, slots=True, order=True)
class ExternalRef:
    system: str
    id: str


@dataclass(frozen=True, slots=True)
class EntityRef:
    uuid: str
    name: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Episode:
    uuid: str
    group_id: str
    content: str
    reference_time: datetime
    created_at: datetime
    name: str | None = None
    kind: EpisodeKind = EpisodeKind.TEXT
    speaker: str | None = None
    role: Role | None = None
    source: Source = Source.OBSERVATION
    source_description: str | None = None
    agent_id: str = ""
    user_id: str | None = None
    tags: tuple[str, ...] = ()
    session_id: str | None = None
    external_id: str | None = None
    metadata: Metadata = field(default_factory=dict, hash=False)
    utc_offset_minutes: int = 0  # The offset in which the sender wrote `reference_time`.
    propose: bool = False
    pinned: bool = False
    applies_to: tuple[str, ...] = ()
    expires_at: datetime | None = None
    expires_approved: bool = False  # Its sender could delete approved facts, so its expiry may too.
    fact_uuids: tuple[str, ...] = ()
    seq: int = 0

    def __post_init__(self) -> None:
        if self.role is None:
            object.__setattr__(self, "role", Role.named_by(self.speaker))

    @property
    def local_time(self) -> datetime:
        """Return `reference_time` on the sender's clock, which decides what day "yesterday" is."""
        return self.reference_time.astimezone(timezone(timedelta(minutes=self.utc_offset_minutes)))


@dataclass(frozen=True, slots=True, kw_only=True)
class Entity:
    uuid: str
    group_id: str
    name: str
    created_at: datetime
    labels: tuple[str, ...] = ()
    summary: str = ""
    tags: tuple[str, ...] = ()
    ontology_valid: bool = False
    ontology_labels: tuple[str, ...] = ()  # Those of `labels` that leave with the ontology.
    aliases: tuple[str, ...] = ()  # Names of the entities merged into this one.
    short_forms: tuple[str, ...] = ()
    seq: int = 0

    @property
    def ref(self) -> EntityRef:
        return EntityRef(self.uuid, self.name)


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """Evidence is one episode's support for a fact. `start` and `end` bound the passage in its content."""

    episode_uuid: str
    start: int
    end: int
    source: Source
    confidence: float
    reference_time: datetime
    recorded_at: datetime
    tags: tuple[str, ...] = ()
    session_id: str | None = None
    speaker: str | None = None
    role: Role | None = None
    user_id: str | None = None
    metadata: Metadata = field(default_factory=dict, hash=False)
    inherits_review: bool = False  # Its episode replaced one that a reviewer had seen.

    @classmethod
    def of(cls, episode: Episode, start: int, end: int, recorded_at: datetime) -> "Evidence":
        """Return the evidence of a passage that says no more of itself than its episode does."""
        return cls(
            episode_uuid=episode.uuid,
            start=start,
            end=end,
            source=episode.source,
            confidence=1.0,
            reference_time=episode.reference_time,
            recorded_at=recorded_at,
            tags=episode.tags,
            session_id=episode.session_id,
            speaker=episode.speaker,
            role=episode.role,
            user_id=episode.user_id,
            metadata=episode.metadata,
        )


@dataclass(frozen=True, slots=True)
class Ending:
    """An ending stops a fact from holding. Without `by_fact`, a statement or a request set it."""

    at: datetime
    by_fact: str | None = None
    # The rank of whoever decided on it. Undoing it takes as much.
    authority: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class Dispute:
    rival_uuid: str
    since: datetime


class Action(StrEnum):
    """An action says what happened to a fact."""

    CREATED = "created"
    RESTATED = "restated"
    APPROVED = "approved"
    REVOKED = "revoked"
    INVALIDATED = "invalidated"
    SUPERSEDED = "superseded"
    REOPENED = "reopened"
    DISPUTED = "disputed"
    CONFLICT_CLOSED = "conflict_closed"
    MERGED = "merged"
    EVIDENCE_REMOVED = "evidence_removed"
    EDITED = "edited"
    DISMISSED = "dismissed"
    REJECTED = "rejected"
    REVIEW_UNDONE = "review_undone"


@dataclass(frozen=True, slots=True, kw_only=True)
class Version:
    """A version is one change to a fact, with the state that it left."""

    at: datetime
    action: Action
    agent_id: str
    user_id: str | None
    reason: str | None
    approved: bool
    invalid_at: datetime | None
    expired_at: datetime | None
    rival_uuids: tuple[str, ...]
    former_ends: tuple[EntityRef, EntityRef] | None = None  # Set by a merge.
    former_valid_at: datetime | None = None  # Set when the start moved.
    former_source: Source | None = None  # Set when approval made a proposal a rule.
    former_outdated_by: str | None = None  # Set when approval removed that link.
    edited_fields: tuple[str, ...] = ()
    proposed: bool = False
    pinned: bool = False
    applies_to: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)  # Without slots, so that the store can fill in all fields at once.
class Fact:
    """This is a fact as readers see it."""

    uuid: str
    group_id: str
    fact: str
    relation: str
    source_entity: EntityRef
    target_entity: EntityRef
    approved: bool
    source: Source
    confidence: float
    valid_at: datetime
    invalid_at: datetime | None
    created_at: datetime
    expired_at: datetime | None
    reference_time: datetime
    episode_uuids: tuple[str, ...]
    episode_count: int
    tags: tuple[str, ...]
    external_refs: tuple[ExternalRef, ...]
    conflicting_fact_uuids: tuple[str, ...]
    superseded_by: str | None = None
    outdated_by: str | None = None
    pinned: bool = False
    applies_to: tuple[str, ...] = ()
    statement_uuid: str = ""
    proposed: bool = False
    reviewed: bool = False
    speaker: str | None = None
    user_id: str | None = None
    metadata: Metadata = field(default_factory=dict, hash=False)
    seq: int = 0

    @property
    def status(self) -> FactStatus:
        return self.status_at(utc_now())

    @property
    def conflict_uuids(self) -> tuple[str, ...]:
        return tuple(conflict_uuid(self.uuid, rival) for rival in self.conflicting_fact_uuids)

    @property
    def endpoint_uuids(self) -> tuple[str, str]:
        return self.source_entity.uuid, self.target_entity.uuid

    def has_ended(self, now: datetime) -> bool:
        return self.invalid_at is not None and self.invalid_at <= now

    def holds_at(self, moment: datetime) -> bool:
        return self.valid_at <= moment and not self.has_ended(moment)

    def status_at(self, moment: datetime) -> FactStatus:
        return status_of(self.valid_at, self.invalid_at, moment)


def status_of(valid_at: datetime, invalid_at: datetime | None, moment: datetime) -> FactStatus:
    """Return the status of a period at a moment. One that ends as it begins is never `future`."""
    if invalid_at is not None and invalid_at <= max(moment, valid_at):
        return FactStatus.ENDED
    return FactStatus.FUTURE if valid_at > moment else FactStatus.CURRENT


@dataclass(frozen=True, slots=True, kw_only=True)
class Page[T]:
    items: list[T] = field(default_factory=list)
    next_cursor: str | None = None
