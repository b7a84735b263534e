"""The change feed reports what happened in a group by ids. It holds no text, so erasure need not touch it."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple


class EventType(StrEnum):
    """The type says what happened."""

    JOB_DONE = "job.done"
    JOB_FAILED = "job.failed"
    FACT_PROPOSED = "fact.proposed"
    FACT_APPROVED = "fact.approved"
    FACT_REVOKED = "fact.revoked"
    FACT_ENDED = "fact.ended"
    FACT_REOPENED = "fact.reopened"
    FACT_DELETED = "fact.deleted"
    EPISODE_DELETED = "episode.deleted"
    CONFLICT_OPENED = "conflict.opened"
    CONFLICT_CLOSED = "conflict.closed"


_JOB_IDS = ("job_uuid", "episode_uuid")
_FACT_IDS = ("fact_uuid", "statement_uuid", "superseded_by")
_CONFLICT_IDS = ("conflict_uuid", "fact_uuid", "conflicting_fact_uuid")
# Ids are stored by position, so names may only be appended here.
_ID_NAMES = {"job": _JOB_IDS, "fact": _FACT_IDS, "episode": ("episode_uuid",), "conflict": _CONFLICT_IDS}


class Happening(NamedTuple):
    """A happening is an event that the feed has not numbered yet."""

    type: EventType
    ids: tuple[str | None, ...]

    @property
    def named_ids(self) -> dict[str, str]:
        names = _ID_NAMES[self.type.partition(".")[0]]
        return {name: uuid for name, uuid in zip(names, self.ids, strict=False) if uuid is not None}


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """An event is both an item of the feed and the body of a webhook's request."""

    uuid: str
    type: EventType
    timestamp: datetime
    group_id: str
    sequence: int
    data: dict[str, str]


@dataclass(frozen=True, slots=True)
class FeedPosition:
    """A position lies after the event with this sequence number. A group that is made anew counts anew."""

    epoch: str = ""  # Empty for a group that does not exist yet.
    sequence: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Webhook:
    uuid: str
    url: str
    events: tuple[EventType, ...]
    secret: str
    agent_id: str
    created_at: datetime
    position: FeedPosition  # Every event up to here has been delivered, or was not wanted.
    failures: int = 0
    last_error: str | None = None
    next_attempt_at: datetime | None = None
    missed_events: int = 0
    disabled: bool = False
