"""These routes list and resolve conflicts."""

from typing import Annotated

from fastapi import APIRouter

from app.api.guards import ApproveScope, ReadScope
from app.api.schemas.curation import ConflictPage, FactConflict, ResolutionInput
from app.api.uses import IfMatch, PageParameters, PathUuid, service
from app.curation.conflicts import Conflicts

router = APIRouter(prefix="/v1", tags=["conflicts"])
UsesConflicts = Annotated[Conflicts, service(Conflicts)]


@router.get("/conflicts")
async def list_conflicts(query: PageParameters, scope: ReadScope, conflicts: UsesConflicts) -> ConflictPage:
    """Lists the open conflicts, each with its two facts."""
    return ConflictPage.of(await conflicts.open(scope, query.limit, query.cursor))


@router.post("/conflicts/{uuid}/resolve")
async def resolve_conflict(
    uuid: PathUuid,
    body: ResolutionInput,
    scope: ApproveScope,
    conflicts: UsesConflicts,
    if_match: IfMatch = None,
) -> FactConflict:
    """Keeps one fact, and ends the other's statement where the two began to overlap.

    `If-Match` takes the `ETag` of the fact that is kept.
    """
    return FactConflict.of(await conflicts.resolve(scope, uuid, body.keep, body.reason, if_match))
