"""Building and listing communities."""

from fastapi import APIRouter, Response

from app.api.following import Wait, follow
from app.api.guards import ReadScope, WriteScope
from app.api.schemas.communities import CommunityPage
from app.api.schemas.jobs import Job
from app.api.uses import PageParameters, UsesCatalogue, UsesIntake, UsesJobTracker
from app.domain.rules.communities import COMMUNITIES_JOB

router = APIRouter(prefix="/v1", tags=["organising"])


@router.post(
    "/communities/build", status_code=202, responses={200: {"model": Job, "description": "With `wait`."}}
)
async def build_communities(
    scope: WriteScope, intake: UsesIntake, tracker: UsesJobTracker, response: Response, wait: Wait = False
) -> Job:
    """Clusters the group's entities. The old communities stay until the new ones replace them all at once."""
    (job,) = await follow(tracker, scope, [await intake.enqueue(scope, COMMUNITIES_JOB)], response, wait)
    return job


@router.get("/communities")
async def list_communities(
    query: PageParameters, scope: ReadScope, catalogue: UsesCatalogue
) -> CommunityPage:
    """Lists the communities of the last build."""
    return CommunityPage.of(await catalogue.communities(scope, query.limit, query.cursor))
