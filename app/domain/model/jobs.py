"""A job is work that was accepted. These records hold its input and its progress."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from app.domain.model.authority import Source
from app.domain.model.proposal import ModelUsage, Proposal, Rejection
from app.domain.model.records import Entity, Episode, ExternalRef, Fact, Metadata
from app.domain.model.scope import Actor
from app.domain.model.selection import Selection

EPISODE_JOB = "episode"
FORGET_JOB = "forget"


class JobStatus(StrEnum):
    """The status says how far a job has come."""

    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"

    @property
    def is_finished(self) -> bool:
        return self in (JobStatus.DONE, JobStatus.FAILED)


@dataclass(frozen=True, slots=True, kw_only=True)
class ExternalFact:
    """An external fact is one that the caller states word for word."""

    content: str
    subject: str | None = None
    relation: str | None = None
    object: str | None = None
    subject_labels: tuple[str, ...] = ()
    object_labels: tuple[str, ...] = ()
    source: Source | None = None
    confidence: float = 1.0
    valid_at: datetime | None = None
    invalid_at: datetime | None = None
    exclusive: bool = False
    external_refs: tuple[ExternalRef, ...] = ()
    pinned: bool | None = None  # None takes the episode's, as for `applies_to`.
    applies_to: tuple[str, ...] | None = None
    metadata: Metadata = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class JobInput:
    """This holds what a job needs beside its episode. It is dropped when the job is done."""

    actor: Actor
    external_facts: tuple[ExternalFact, ...] = ()
    replaces: bool = False
    forgets: Selection | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    uuid: str
    group_id: str
    agent_id: str
    created_at: datetime
    kind: str = EPISODE_JOB
    status: JobStatus = JobStatus.QUEUED
    episode_uuid: str | None = None
    attempts: int = 0
    attempts_at_retry: int = 0  # A retry by hand earns a fresh set of attempts.
    postponements: int = 0  # Attempts that met a provider's rate limit or outage.
    embedder_mismatch: bool = False  # It failed because its worker's embedder is not the group's.
    error: str | None = None
    rejected: tuple[Rejection, ...] = ()
    warnings: tuple[str, ...] = ()  # They quote nothing of the episode, so erasure need not touch them.
    usage: ModelUsage = ModelUsage()  # noqa: RUF009 (immutable)
    highest_source: Source = Source.OBSERVATION
    body_hash: str | None = None  # Set only beside an external id.
    seq: int = 0

    @property
    def attempts_since_retry(self) -> int:
        return self.attempts - self.attempts_at_retry


@dataclass(frozen=True, slots=True)
class Task:
    """A task is a job with what it takes to run it."""

    job: Job
    order: JobInput
    episode: Episode | None = None
    proposal: Proposal | None = None  # Kept from an earlier attempt.

    @property
    def is_verbatim(self) -> bool:
        """Return whether its facts are stored word for word, with nothing extracted."""
        episode = self.episode
        is_rule = episode is not None and (episode.source is Source.APPROVED_RULE or episode.propose)
        return is_rule or bool(self.order.external_facts)


@dataclass(frozen=True, slots=True)
class JobReport:
    """A report is a job with the entities and facts that it created or matched."""

    job: Job
    nodes: tuple[Entity, ...] = ()
    edges: tuple[Fact, ...] = ()


@dataclass(frozen=True, slots=True)
class Backlog:
    pending: int = 0
    failed: int = 0
    oldest_pending_at: datetime | None = None
    next_due_at: datetime | None = None
