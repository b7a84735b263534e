"""Recall and answer as tools."""

from typing import Any

from app.access.scopes import Caller
from app.answers.answerer import Answerer
from app.answers.recall import Recall
from app.api.schemas.answers import AnswerInput, AnswerResult
from app.api.schemas.recall import RecallInput, RecallResult
from app.api.services import Services
from app.domain.scope import Permission
from app.mcp.tool import Tool


async def _recall(services: Services, caller: Caller, arguments: RecallInput) -> RecallResult:
    scopes = caller.scopes(Permission.READ, arguments.group_ids)
    found = await services[Recall].recall(scopes, arguments.to_request(), arguments.ttl_seconds)
    return RecallResult.of_recollection(found, arguments.token_budget)


async def _answer(services: Services, caller: Caller, arguments: AnswerInput) -> AnswerResult:
    scope = caller.scope(Permission.READ)
    turn = await services[Answerer].answer(scope, arguments.to_request(caller.user_id(arguments.user_id)))
    return AnswerResult.of_turn(turn, scope.group_id)


ANSWER_TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name="recall_longterm_memory",
        description=(
            "Get what memory holds true now about a topic, as a ready prompt within a token budget. "
            "Use it before you start a task. Approved rules come first and outrank everything else. "
            "Ended facts are left out: use search_memory for the past."
        ),
        permission=Permission.READ,
        arguments=RecallInput,
        call=_recall,
    ),
    Tool(
        name="answer_from_longterm_memory",
        description=(
            "Ask memory one question, and get an answer with the facts or episodes that it rests on. "
            "The default type follows facts over several hops. Keep the same session_id to ask follow-up "
            "questions, or send null to keep no history. open_longterm_memory_evidence checks a cited fact."
        ),
        permission=Permission.READ,
        arguments=AnswerInput,
        call=_answer,
    ),
)
