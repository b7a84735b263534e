"""These routes read, review, revise, end and delete facts. A change to one reaches its twins."""

from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from app.api.guards import ApproveScope, ReadScope, WriteScope
from app.api.schemas.curation import (
    ChangeInput,
    HistoryPage,
    InvalidationInput,
    ReviewInput,
    ReviewResult,
    RevisionInput,
)
from app.api.schemas.records import Fact, FactConditions, FactCounts, FactPage
from app.api.uses import (
    DeletionParameters,
    FactParameters,
    IfMatch,
    PageParameters,
    PathUuid,
    UsesCurator,
    UsesEraser,
    UsesRecordReader,
)
from app.curation.preconditions import etag_of
from app.domain.model import records
from app.domain.rules.curation import Decision

router = APIRouter(prefix="/v1", tags=["facts"])
_ETAG = {"description": "Send it as `If-Match` with a change to this fact.", "schema": {"type": "string"}}
_WITH_ETAG: dict[int | str, dict[str, Any]] = {200: {"headers": {"ETag": _ETAG}}}


def _tagged(fact: records.Fact, response: Response) -> Fact:
    response.headers["ETag"] = etag_of(fact)
    return Fact.of(fact)


def _etags(facts: Iterable[records.Fact]) -> dict[str, str]:
    return {fact.uuid: etag_of(fact) for fact in facts}


@router.get("/facts")
async def list_facts(query: FactParameters, scope: ReadScope, reader: UsesRecordReader) -> FactPage:
    """Approved facts come first, across pages too, and `order` applies within each tier."""
    page = await reader.facts(scope, query.to_filter(), query.limit, query.cursor)
    return FactPage.of({"items": page.items, "next_cursor": page.next_cursor, "etags": _etags(page.items)})


@router.get("/facts/counts")
async def count_facts(
    query: Annotated[FactConditions, Query()], scope: ReadScope, reader: UsesRecordReader
) -> FactCounts:
    """Counts what `GET /v1/facts` would list, in all and by source, tag, day and entity."""
    return FactCounts.of(await reader.fact_counts(scope, query.to_filter()))


@router.post("/facts/review")
async def review_facts(
    body: ReviewInput, scope: ApproveScope, curator: UsesCurator, if_match: IfMatch = None
) -> ReviewResult:
    """Decides on up to 500 facts, all or none. `If-Match` lists the `ETag` of each."""
    reviewed = await curator.review(scope, body.uuids, body.decision, body.reason, if_match)
    return ReviewResult.of({"facts": reviewed, "etags": _etags(reviewed)})


@router.get("/facts/{uuid}", responses=_WITH_ETAG)
async def get_fact(uuid: PathUuid, scope: ReadScope, reader: UsesRecordReader, response: Response) -> Fact:
    """Reads a fact."""
    return _tagged(await reader.fact(scope, uuid), response)


@router.patch("/facts/{uuid}", responses=_WITH_ETAG)
async def revise_fact(
    uuid: PathUuid,
    body: RevisionInput,
    scope: WriteScope,
    curator: UsesCurator,
    response: Response,
    if_match: IfMatch = None,
) -> Fact:
    """Revises a fact or rule and keeps its history. With new `content`, the reply is its successor."""
    return _tagged(await curator.revise(scope, uuid, body.to_revision(), body.reason, if_match), response)


@router.get("/facts/{uuid}/history")
async def get_fact_history(
    uuid: PathUuid, query: PageParameters, scope: ReadScope, reader: UsesRecordReader
) -> HistoryPage:
    """Says who changed what, when and why."""
    return HistoryPage.of(await reader.history(scope, uuid, query.limit, query.cursor))


@router.post("/facts/{uuid}/approve", responses=_WITH_ETAG)
async def approve_fact(
    uuid: PathUuid,
    scope: ApproveScope,
    curator: UsesCurator,
    response: Response,
    body: ChangeInput | None = None,
    if_match: IfMatch = None,
) -> Fact:
    """Puts a fact above every unapproved one, and ends no other fact. A proposal enters as a new rule."""
    (fact,) = await curator.review(scope, [uuid], Decision.APPROVE, body.reason if body else None, if_match)
    return _tagged(fact, response)


@router.post("/facts/{uuid}/revoke", responses=_WITH_ETAG)
async def revoke_fact(
    uuid: PathUuid,
    scope: ApproveScope,
    curator: UsesCurator,
    response: Response,
    body: ChangeInput | None = None,
    if_match: IfMatch = None,
) -> Fact:
    """Withdraws approval. A revoked rule ranks as an observation."""
    return _tagged(await curator.revoke(scope, uuid, body.reason if body else None, if_match), response)


@router.post("/facts/{uuid}/invalidate", responses=_WITH_ETAG)
async def invalidate_fact(
    uuid: PathUuid,
    scope: WriteScope,
    curator: UsesCurator,
    response: Response,
    body: InvalidationInput | None = None,
    if_match: IfMatch = None,
) -> Fact:
    """Ends a fact now, or moves its end to `invalid_at`. A date after a later fact ended it is a 409."""
    body = body or InvalidationInput()
    return _tagged(await curator.invalidate(scope, uuid, body.invalid_at, body.reason, if_match), response)


@router.delete("/facts/{uuid}", status_code=204)
async def delete_fact(
    uuid: PathUuid, query: DeletionParameters, scope: WriteScope, eraser: UsesEraser, if_match: IfMatch = None
) -> None:
    """Erases a fact and its twins, with their history. Their episodes stay, with their text."""
    await eraser.delete_fact(scope, uuid, query.reason, reopen=query.reopen, if_match=if_match)
