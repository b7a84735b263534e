"""These routes read, retry and delete jobs."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api.following import Wait, follow
from app.api.guards import WriteOrReadScope, WriteScope
from app.api.schemas.common import Order
from app.api.schemas.jobs import Job, JobPage, JobQuery
from app.api.uses import PathUuid, UsesJobTracker

router = APIRouter(prefix="/v1", tags=["jobs"])


@router.get("/jobs")
async def list_jobs(
    query: Annotated[JobQuery, Query()], scope: WriteOrReadScope, tracker: UsesJobTracker
) -> JobPage:
    """Without the `read` scope, a caller sees only its own jobs."""
    page = await tracker.page(
        scope, query.status, query.limit, query.cursor, newest_first=query.order is Order.NEWEST
    )
    return JobPage(items=list(map(Job.of_report, page.items)), next_cursor=page.next_cursor)


@router.get("/jobs/{uuid}")
async def get_job(uuid: PathUuid, scope: WriteOrReadScope, tracker: UsesJobTracker) -> Job:
    """Reads a job, with the entities and facts that it created or matched."""
    return Job.of_report(await tracker.get(scope, uuid))


@router.post(
    "/jobs/{uuid}/retry", status_code=202, responses={200: {"model": Job, "description": "With `wait`."}}
)
async def retry_job(
    uuid: PathUuid, scope: WriteScope, tracker: UsesJobTracker, response: Response, wait: Wait = False
) -> Job:
    """Queues a failed job again."""
    (job,) = await follow(tracker, scope, [await tracker.retry(scope, uuid)], response, wait)
    return job


@router.delete("/jobs/{uuid}", status_code=204)
async def delete_job(uuid: PathUuid, scope: WriteScope, tracker: UsesJobTracker) -> None:
    """Deletes a job. One that is not done takes its episode along."""
    await tracker.delete(scope, uuid)
