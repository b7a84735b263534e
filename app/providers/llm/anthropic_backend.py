"""Anthropic's models through Graphiti's client. Needs the `anthropic` extra."""

from functools import partial
from types import SimpleNamespace
from typing import Any

import anthropic
from graphiti_core.llm_client.anthropic_client import AnthropicClient
from graphiti_core.llm_client.config import LLMConfig

from app.providers.llm.backend import Question, Tokens, cut_off, declined
from app.providers.llm.sdk_call import ask_once
from app.providers.retries import bad_status, unreachable


class AnthropicBackend:
    def __init__(self, model: str, base_url: str, api_key: str) -> None:
        self._model = model
        # The caller sets the deadline and retries.
        self._sdk = anthropic.AsyncAnthropic(api_key=api_key, base_url=base_url, max_retries=0, timeout=None)

    async def complete(self, question: Question, tokens: Tokens) -> Any:
        # Graphiti's client drops the stop reason and a bad reply's usage, so we watch its SDK calls.
        watched_sdk: Any = SimpleNamespace(messages=SimpleNamespace(create=partial(self._create, tokens)))
        return await ask_once(AnthropicClient(LLMConfig(model=self._model), client=watched_sdk), question)

    async def close(self) -> None:
        await self._sdk.close()

    async def _create(self, tokens: Tokens, **request: Any) -> Any:
        request.pop("temperature", None)  # Graphiti passes it, and current SDKs have no such parameter.
        try:
            message = await self._sdk.messages.create(**request)
        except anthropic.APIStatusError as error:
            raise bad_status(error.status_code, error.response.headers) from None
        except anthropic.APIConnectionError:
            raise unreachable() from None
        tokens.record(message.usage.input_tokens, message.usage.output_tokens)
        if message.stop_reason == "max_tokens":
            raise cut_off()
        if message.stop_reason == "refusal":
            raise declined()
        return message
