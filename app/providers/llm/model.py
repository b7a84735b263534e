"""This module asks a language model for a structured reply, within limits."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from app.domain.model.errors import StartupError
from app.providers.endpoint import require_usable
from app.providers.llm.backend import Backend, Question, Tokens
from app.providers.llm.config import LlmConfig
from app.providers.llm.openai_backend import OpenAiBackend
from app.providers.llm.usage import UsageMeter
from app.providers.retries import AttemptFailed, deadline, invalid_reply, with_retries
from app.telemetry.tracing import inner_span

if TYPE_CHECKING:
    from graphiti_core.llm_client import LLMClient

# Outcome, input tokens, output tokens. The outcome is one of: ok, timeout, unreachable, rate_limited,
# server_error, refused, invalid_reply, cut_off, cancelled.
type OnCall = Callable[[str, int, int], None]

_VENDOR_URLS = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "gemini": "https://generativelanguage.googleapis.com",
}
# At temperature 0 the same question would get the same unusable reply.
_RETRY_NOTES = {
    "invalid_reply": "\n\nReply with nothing but one valid JSON object that fits the schema.",
    "cut_off": "\n\nKeep the reply short, and repeat nothing in it.",
}


class LanguageModel:
    def __init__(self, config: LlmConfig, backend: Backend, on_call: OnCall | None) -> None:
        self.config = config
        self._backend = backend
        self._on_call = on_call
        self._slots = asyncio.Semaphore(config.max_concurrency)
        self._needs_room = False

    async def ask[T: BaseModel](
        self,
        system: str,
        user: str,
        schema: type[T],
        *,
        max_tokens: int | None = None,
        meter: UsageMeter | None = None,
    ) -> T:
        """The validated reply, or `ProviderUnavailable`. Every attempt counts on `meter`.

        `max_tokens` bounds the reply until one is cut off, and later attempts get the configured maximum.
        So do all later questions, once a usable reply has needed it: the model reasons before it answers.
        """
        ceiling = self.config.max_output_tokens
        first_limit = ceiling if self._needs_room else min(max_tokens or ceiling, ceiling)
        system = _encodable(system)
        question = Question(system, _encodable(user), schema, first_limit)

        async def attempt() -> T:
            nonlocal question
            tokens = Tokens()
            try:
                reply = await self._ask_once(question, schema, tokens, meter)
            except AttemptFailed as failure:
                if note := _RETRY_NOTES.get(failure.outcome):
                    limit = ceiling if failure.outcome == "cut_off" else question.max_tokens
                    question = replace(question, system=system + note, max_tokens=limit)
                raise
            if question.max_tokens > first_limit and not 0 < tokens.output <= first_limit:
                self._needs_room = True
            return reply

        return await with_retries(attempt, what="The language model", attempts=self.config.max_attempts)

    def graphiti_client(self, meter: UsageMeter, system_note: str) -> "LLMClient":
        """This model for Graphiti's steps. `system_note` is added to each of their system prompts."""
        from app.providers.llm.graphiti_view import GraphitiView  # Graphiti is slow to import.

        ask = partial(self.ask, meter=meter)
        return GraphitiView(ask, self.config.model, self.config.max_output_tokens, system_note)

    async def close(self) -> None:
        await self._backend.close()

    async def _ask_once[T: BaseModel](
        self, question: Question, schema: type[T], tokens: Tokens, meter: UsageMeter | None
    ) -> T:
        outcome = "cancelled"
        async with self._slots:
            try:
                async with deadline(self.config.timeout_seconds):
                    with inner_span("language model", schema=schema.__name__):
                        reply = _validated(await self._backend.complete(question, tokens), schema)
                outcome = "ok"
                return reply
            except AttemptFailed as failure:
                outcome = failure.outcome
                raise
            finally:
                if meter:
                    meter.record_call(tokens.input, tokens.output)
                if self._on_call:
                    self._on_call(outcome, tokens.input, tokens.output)


def open_language_model(config: LlmConfig, on_call: OnCall | None = None) -> LanguageModel:
    """Makes no call. Raises `StartupError` when the configuration cannot work."""
    if not config.base_url and not config.api_key:
        raise StartupError("The language model needs MEMORY_LLM_BASE_URL, MEMORY_LLM_API_KEY or both.")
    base_url = config.base_url or _VENDOR_URLS[config.provider]
    require_usable(base_url, config.api_key, setting_prefix="MEMORY_LLM")
    try:
        return LanguageModel(config, _backend_for(config, base_url), on_call)
    except ImportError as error:
        raise StartupError(
            f"The language model needs an extra: pip install 'memory-sidecar[{config.provider}]'"
        ) from error


def _backend_for(config: LlmConfig, base_url: str) -> Backend:
    # Without an explicit key the SDKs would send one from the environment to this URL.
    sdk_key = config.api_key or "none"
    if config.provider == "anthropic":
        from app.providers.llm.anthropic_backend import AnthropicBackend

        return AnthropicBackend(config.model, base_url, sdk_key)
    if config.provider == "gemini":
        from app.providers.llm.gemini_backend import GeminiBackend

        return GeminiBackend(config.model, base_url, sdk_key)
    return OpenAiBackend(config.model, base_url, config.api_key)


def _validated[T: BaseModel](answer: Any, schema: type[T]) -> T:
    try:
        return schema.model_validate(_storable(answer))
    except (ValidationError, RecursionError):
        raise invalid_reply("did not fit the schema") from None


def _storable(value: Any) -> Any:
    """JSON escapes can spell NUL and lone surrogates, which neither the store nor a reply can carry."""
    if isinstance(value, dict):
        return {key: _storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return _encodable(value) if isinstance(value, str) else value


def _encodable(text: str) -> str:
    return text.encode(errors="ignore").decode().replace("\0", "")
