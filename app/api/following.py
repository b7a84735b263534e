"""How a route answers for work that it has accepted: 202, or 200 once a caller has waited it out."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import Query, Response

from app.api.schemas.jobs import Job
from app.domain.concurrency import in_thread_if_many
from app.domain.model import jobs
from app.domain.model.scope import Scope
from app.ingest.job_status import JobTracker

Wait = Annotated[bool, Query(description="Waits up to 60 s for the work to finish, and then answers 200.")]


async def follow(
    tracker: JobTracker, scope: Scope, accepted: Sequence[jobs.Job], response: Response, wait: bool
) -> list[Job]:
    """Sets the response's status."""
    reports = await tracker.follow(scope, accepted, wait=wait)
    finished = wait and all(report.job.status.is_finished for report in reports)
    response.status_code = 200 if finished else 202
    size = sum(1 + len(report.edges) for report in reports)
    return await in_thread_if_many(size, lambda: list(map(Job.of_report, reports)))
