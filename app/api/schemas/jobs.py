"""Jobs as replies."""

from datetime import datetime
from typing import Self

from app.api.schemas.common import Order, PageOf, Paging, Reply
from app.api.schemas.records import Entity, Fact
from app.domain.model.authority import Source
from app.domain.model.jobs import JobReport, JobStatus


class Rejection(Reply):
    """Something that a model proposed and the episode does not support."""

    kind: str
    text: str
    reason: str


class ModelUsage(Reply):
    calls: int
    input_tokens: int
    output_tokens: int


class Job(Reply):
    """Accepted work. Its episode is safely stored, whatever its status."""

    uuid: str
    kind: str
    status: JobStatus
    episode_uuid: str | None
    highest_source: Source
    """Retrying or deleting it takes a `max_source` of at least this."""
    attempts: int
    error: str | None
    created_at: datetime
    nodes: list[Entity]
    """The entities that it created or matched. Empty without the `read` scope."""
    edges: list[Fact]
    """The facts that it created or matched. Empty without the `read` scope."""
    rejected: list[Rejection]
    warnings: list[str]
    """What the sender should know about the episode, such as that it seems to hold a password."""
    usage: ModelUsage

    @classmethod
    def of_report(cls, report: JobReport) -> Self:
        own = {name: getattr(report.job, name) for name in cls.model_fields.keys() - {"nodes", "edges"}}
        return cls.of(own | {"nodes": report.nodes, "edges": report.edges})


class JobList(Reply):
    jobs: list[Job]
    """One for each episode, in order."""


class JobPage(PageOf[Job]):
    """In the order they were accepted, or its reverse."""


class JobQuery(Paging):
    status: JobStatus | None = None
    order: Order = Order.OLDEST
