"""Graph search, recall, context and answers."""

from typing import Annotated

from fastapi import APIRouter, Response

from app.answers.answerer import Answerer
from app.answers.context import ContextBuilder
from app.answers.graph_search import GraphSearch
from app.answers.recall import Recall
from app.api.guards import Reader
from app.api.schemas.answers import AnswerInput, AnswerResult
from app.api.schemas.context import ContextInput, ContextResult
from app.api.schemas.graph_search import GraphSearchInput, GraphSearchResult
from app.api.schemas.recall import RecallInput, RecallResult
from app.api.uses import service
from app.domain.model.scope import Permission

router = APIRouter(prefix="/v1", tags=["answers"])


@router.post("/graph/search")
async def search_graph(
    body: GraphSearchInput, caller: Reader, graph: Annotated[GraphSearch, service(GraphSearch)]
) -> GraphSearchResult:
    """Finds entities, facts and communities. `cross_encoder` is a 501 without a reranker."""
    scopes = caller.scopes(Permission.READ, body.group_ids)
    return GraphSearchResult.of(await graph.search(scopes, body.to_request()), at=body.as_of)


@router.post("/recall")
async def recall(
    body: RecallInput, caller: Reader, response: Response, memory: Annotated[Recall, service(Recall)]
) -> RecallResult:
    """Builds a prompt from the relevant facts that hold now. `X-Cache` says `hit`, `miss` or `bypass`."""
    scopes = caller.scopes(Permission.READ, body.group_ids)
    found = await memory.recall(scopes, body.to_request(), body.ttl_seconds)
    response.headers["X-Cache"] = found.cache
    return RecallResult.of_recollection(found, body.token_budget)


@router.post("/context")
async def build_context(
    body: ContextInput, caller: Reader, builder: Annotated[ContextBuilder, service(ContextBuilder)]
) -> ContextResult:
    """Builds one prompt from approved rules, recent turns, facts and summaries. Rules are cut last."""
    request = body.to_request(caller.user_id(body.user_id))
    return ContextResult.of(await builder.build(caller.scopes(Permission.READ, body.group_ids), request))


@router.post("/answer")
async def answer(
    body: AnswerInput, caller: Reader, answerer: Annotated[Answerer, service(Answerer)]
) -> AnswerResult:
    """Answers from memory, with citations. Without a language model it quotes the best matches."""
    scopes = caller.scopes(Permission.READ, body.group_ids)
    answered = await answerer.answer(scopes, body.to_request(caller.user_id(body.user_id)))
    return AnswerResult.of_answer(answered, scopes[0].group_id)
