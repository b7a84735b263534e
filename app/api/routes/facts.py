"""Reading, approving, ending and deleting facts."""

from fastapi import APIRouter

from app.api.guards import ApproveScope, ReadScope, WriteScope
from app.api.schemas.curation import ChangeInput, HistoryPage, InvalidationInput
from app.api.schemas.records import Fact, FactPage
from app.api.uses import (
    DeletionParameters,
    PageParameters,
    PathUuid,
    RecordParameters,
    UsesCurator,
    UsesEraser,
    UsesRecordReader,
)

router = APIRouter(prefix="/v1", tags=["facts"])


@router.get("/facts")
async def list_facts(query: RecordParameters, scope: ReadScope, reader: UsesRecordReader) -> FactPage:
    """Approved facts come first, across pages too, and each tier is oldest first."""
    return FactPage.of(await reader.facts(scope, query.to_filter(), query.limit, query.cursor))


@router.get("/facts/{uuid}")
async def get_fact(uuid: PathUuid, scope: ReadScope, reader: UsesRecordReader) -> Fact:
    """Reads a fact."""
    return Fact.of(await reader.fact(scope, uuid))


@router.get("/facts/{uuid}/history")
async def get_fact_history(
    uuid: PathUuid, query: PageParameters, scope: ReadScope, reader: UsesRecordReader
) -> HistoryPage:
    """Says who changed what, when and why."""
    return HistoryPage.of(await reader.history(scope, uuid, query.limit, query.cursor))


@router.post("/facts/{uuid}/approve")
async def approve_fact(
    uuid: PathUuid, scope: ApproveScope, curator: UsesCurator, body: ChangeInput | None = None
) -> Fact:
    """Puts a fact above every unapproved one. It ends no other fact."""
    return Fact.of(await curator.set_approval(scope, uuid, True, body.reason if body else None))


@router.post("/facts/{uuid}/revoke")
async def revoke_fact(
    uuid: PathUuid, scope: ApproveScope, curator: UsesCurator, body: ChangeInput | None = None
) -> Fact:
    """Withdraws approval. A revoked rule ranks as an observation."""
    return Fact.of(await curator.set_approval(scope, uuid, False, body.reason if body else None))


@router.post("/facts/{uuid}/invalidate")
async def invalidate_fact(
    uuid: PathUuid, scope: WriteScope, curator: UsesCurator, body: InvalidationInput | None = None
) -> Fact:
    """Ends a fact. One that already ends by then stays as it is."""
    body = body or InvalidationInput()
    return Fact.of(await curator.invalidate(scope, uuid, body.invalid_at, body.reason))


@router.delete("/facts/{uuid}", status_code=204)
async def delete_fact(
    uuid: PathUuid, query: DeletionParameters, scope: WriteScope, eraser: UsesEraser
) -> None:
    """Erases a fact with its history. Its episodes stay, with their text."""
    await eraser.delete_fact(scope, uuid, query.reason, reopen=query.reopen)
