"""Search Memory."""

from typing import Annotated

from fastapi import APIRouter

from app.api.guards import Reader
from app.api.schemas.search import FactSearchInput, FactSearchResult
from app.api.uses import service
from app.domain.model.scope import Permission
from app.retrieval.retriever import Retriever

router = APIRouter(prefix="/v1", tags=["search"])


@router.post("/facts/search")
async def search_facts(
    body: FactSearchInput,
    caller: Reader,
    retriever: Annotated[Retriever, service(Retriever)],
) -> FactSearchResult:
    """Finds facts by meaning, keywords and the graph. Relevant approved facts come first."""
    scopes = caller.scopes(Permission.READ, body.group_ids)
    wanted = body.to_filter()
    query, matches = await retriever.open_and_find(scopes, body.query, body.max_facts, wanted)
    hits, omitted = await retriever.results(matches, query, body.max_facts, wanted)
    found = {"facts": [hit.fact for hit in hits], "rules_omitted": omitted}
    return FactSearchResult.of(found, at=body.as_of or body.known_at)
