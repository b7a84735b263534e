"""Google's Gemini models through Graphiti's client. Needs the `gemini` extra."""

from functools import partial
from types import SimpleNamespace
from typing import Any

import httpx
from google import genai
from google.genai import errors, types
from graphiti_core.llm_client.config import LLMConfig
from graphiti_core.llm_client.gemini_client import GeminiClient

from app.providers.llm.backend import Question, Tokens, cut_off, declined
from app.providers.llm.sdk_call import ask_once
from app.providers.retries import bad_status, unreachable

_DECLINED = {types.FinishReason.SAFETY, types.FinishReason.PROHIBITED_CONTENT, types.FinishReason.BLOCKLIST}


class GeminiBackend:
    def __init__(self, model: str, base_url: str, api_key: str) -> None:
        self._model = model
        # The caller sets the deadline and retries. Our own client also keeps the SDK off aiohttp,
        # where it resends a request whose connection failed.
        self._http = httpx.AsyncClient(timeout=None)
        options = types.HttpOptions(
            base_url=base_url, httpx_async_client=self._http, retry_options=types.HttpRetryOptions(attempts=1)
        )
        self._sdk = genai.Client(vertexai=False, api_key=api_key, http_options=options)

    async def complete(self, question: Question, tokens: Tokens) -> Any:
        # Graphiti's client drops the finish reason and a bad reply's usage, so we watch its SDK calls.
        models = SimpleNamespace(generate_content=partial(self._generate, tokens))
        watched_sdk: Any = SimpleNamespace(aio=SimpleNamespace(models=models))
        return await ask_once(GeminiClient(LLMConfig(model=self._model), client=watched_sdk), question)

    async def close(self) -> None:
        self._sdk.close()
        await self._http.aclose()

    async def _generate(self, tokens: Tokens, **request: Any) -> types.GenerateContentResponse:
        try:
            response = await self._sdk.aio.models.generate_content(**request)
        except errors.APIError as error:
            raise bad_status(error.code, getattr(error.response, "headers", {})) from None
        except httpx.RequestError:
            raise unreachable() from None
        if usage := response.usage_metadata:
            written = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
            tokens.record(usage.prompt_token_count, written)
        finish = response.candidates[0].finish_reason if response.candidates else None
        if finish == types.FinishReason.MAX_TOKENS:
            raise cut_off()
        if finish in _DECLINED or (response.prompt_feedback and response.prompt_feedback.block_reason):
            raise declined()
        return response
