"""This module calls Google's Gemini models. It needs the `gemini` extra."""

import json
from typing import Any

import httpx
from google import genai
from google.genai import errors, types

from app.providers.llm.backend import Question, Tokens, cut_off, declined, json_object_in
from app.providers.retries import bad_status, invalid_reply, unreachable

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
        response = await self._send(question)
        if usage := response.usage_metadata:
            written = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
            tokens.record(usage.prompt_token_count, written)
        finish = response.candidates[0].finish_reason if response.candidates else None
        if finish == types.FinishReason.MAX_TOKENS:
            raise cut_off()
        if finish in _DECLINED or (response.prompt_feedback and response.prompt_feedback.block_reason):
            raise declined()
        return json_object_in(response.text or "")

    async def close(self) -> None:
        self._sdk.close()
        await self._http.aclose()

    async def _send(self, question: Question) -> types.GenerateContentResponse:
        config = types.GenerateContentConfig(
            system_instruction=question.system_with_schema,
            max_output_tokens=question.max_tokens,
            response_mime_type="application/json",
            response_schema=question.schema,
        )
        try:
            return await self._sdk.aio.models.generate_content(
                model=self._model, contents=question.user, config=config
            )
        except errors.APIError as error:
            headers = getattr(error.response, "headers", {})
            raise bad_status(error.code, headers, json.dumps(error.details, default=str)) from None
        except httpx.RequestError:
            raise unreachable() from None
        except (AttributeError, TypeError, ValueError):  # The SDK could not read the body.
            raise invalid_reply() from None
