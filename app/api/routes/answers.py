"""Graph search, recall, context, answers and their sessions."""

from typing import Annotated

from fastapi import APIRouter, Response

from app.answers.recall import Recall
from app.api.guards import Reader, service
from app.api.schemas.recall import RecallInput, RecallResult
from app.domain.scope import Permission

router = APIRouter(prefix="/v1", tags=["answers"])


@router.post("/recall")
async def recall(
    body: RecallInput, caller: Reader, response: Response, memory: Annotated[Recall, service(Recall)]
) -> RecallResult:
    """Builds a prompt from the relevant facts that hold now. `X-Cache` says `hit`, `miss` or `bypass`."""
    scopes = caller.scopes(Permission.READ, body.group_ids)
    found = await memory.recall(scopes, body.to_request(), body.ttl_seconds)
    response.headers["X-Cache"] = found.cache
    return RecallResult.of_recollection(found, body.token_budget)
