"""One try through a vendor's client in Graphiti, without Graphiti's retries."""

from typing import Any

from graphiti_core.llm_client import LLMClient
from graphiti_core.prompts.models import Message

from app.providers.llm.backend import Question
from app.providers.retries import AttemptFailed, invalid_reply


async def ask_once(client: LLMClient, question: Question) -> Any:
    messages = [Message(role="system", content=question.system), Message(role="user", content=question.user)]
    try:
        # The public method retries by itself, at once and without a count.
        reply: Any = await client._generate_response(messages, question.schema, question.max_tokens)
    except Exception as error:
        # Graphiti wraps what it catches in a bare `Exception`.
        for candidate in (error, error.__cause__):
            if isinstance(candidate, AttemptFailed):
                raise candidate from None
        raise invalid_reply("was not JSON that fits the schema") from None
    answer, _input_tokens, _output_tokens = reply
    return answer
