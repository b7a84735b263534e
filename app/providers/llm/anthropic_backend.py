"""This module calls Anthropic's models. It needs the `anthropic` extra."""

from http import HTTPStatus
from typing import Any

import anthropic

from app.providers.llm.backend import Question, Tokens, cut_off, declined, json_object_in
from app.providers.retries import AttemptFailed, bad_status, invalid_reply, unreachable


class AnthropicBackend:
    """Recent models refuse a forced tool call and older ones refuse structured outputs, so it knows both."""

    def __init__(self, model: str, base_url: str, api_key: str) -> None:
        self._model = model
        self._forces_tool = False
        # The caller sets the deadline and retries.
        self._sdk = anthropic.AsyncAnthropic(api_key=api_key, base_url=base_url, max_retries=0, timeout=None)

    async def complete(self, question: Question, tokens: Tokens) -> Any:
        forces_tool = self._forces_tool
        try:
            message = await self._send(question, forces_tool)
        except AttemptFailed as failure:
            if failure.status != HTTPStatus.BAD_REQUEST:
                raise
            message = await self._send(question, not forces_tool)
            self._forces_tool = not forces_tool
        try:
            return _answer_in(message, tokens)
        except (AttributeError, TypeError):
            raise invalid_reply("was not a message") from None

    async def close(self) -> None:
        await self._sdk.close()

    async def _send(self, question: Question, forces_tool: bool) -> Any:
        name, schema = question.schema.__name__, question.schema.model_json_schema()
        options: dict[str, Any]
        if forces_tool:
            tool = {"name": name, "description": "Takes the reply.", "input_schema": schema}
            options = {"tools": [tool], "tool_choice": {"type": "tool", "name": name}}
        else:
            reply_format = {"type": "json_schema", "schema": anthropic.transform_schema(schema)}
            options = {"output_config": {"format": reply_format}}
        try:
            return await self._sdk.messages.create(
                model=self._model,
                max_tokens=question.max_tokens,
                system=question.system_with_schema,
                messages=[{"role": "user", "content": question.user}],
                **options,
            )
        except anthropic.APIStatusError as error:
            raise bad_status(error.status_code, error.response.headers) from None
        except anthropic.APIConnectionError:
            raise unreachable() from None
        except (anthropic.APIError, ValueError):
            raise invalid_reply() from None


def _answer_in(message: Any, tokens: Tokens) -> Any:
    tokens.record(message.usage.input_tokens, message.usage.output_tokens)
    if message.stop_reason == "max_tokens":
        raise cut_off()
    if message.stop_reason == "refusal":
        raise declined()
    for block in message.content:
        if block.type == "tool_use":
            return block.input
    return json_object_in("".join(block.text for block in message.content if block.type == "text"))
