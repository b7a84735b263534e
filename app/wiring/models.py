"""This module opens the embedder, the language model, the tokenizer and the reranker."""

import asyncio
from collections.abc import Callable
from functools import partial

from app.domain.model.errors import ProviderUnavailable, StartupError
from app.providers.embedder import Embedder
from app.providers.http_embedder import HttpEmbedder
from app.providers.http_reranker import HttpReranker
from app.providers.llm.config import LlmConfig
from app.providers.llm.model import LanguageModel, open_language_model
from app.providers.local_reranker import LocalReranker
from app.providers.onnx_embedder import OnnxEmbedder
from app.providers.prefixed_embedder import PrefixedEmbedder
from app.providers.reranker import Reranker
from app.providers.token_counter import TokenCounter
from app.settings.loading import Settings, revealed
from app.telemetry.metrics import Metrics


async def open_embedder(settings: Settings) -> Embedder:
    embedder = await _open_embedding_model(settings)
    return PrefixedEmbedder(embedder, settings.embedding_query_prefix, settings.embedding_passage_prefix)


async def _open_embedding_model(settings: Settings) -> Embedder:
    name = settings.embedding_model
    if settings.embedding_base_url is None:
        location = str(settings.embedding_model_dir or name)
        variable = "MEMORY_EMBEDDING_MODEL_DIR" if settings.embedding_model_dir else "MEMORY_EMBEDDING_MODEL"
        return await _loaded(variable, partial(OnnxEmbedder, location, settings.embedding_model_file, name))
    key = revealed(settings.embedding_api_key)
    remote = HttpEmbedder(settings.embedding_base_url, name, key, settings.embedding_timeout_seconds)
    try:
        await remote.measure_dimension()
    except ProviderUnavailable as error:
        await remote.close()
        raise StartupError(f"MEMORY_EMBEDDING_BASE_URL: {error.detail}") from None
    return remote


def open_model(settings: Settings, metrics: Metrics) -> LanguageModel | None:
    if settings.llm_model is None:
        return None
    config = LlmConfig(
        provider=settings.llm_provider,
        model=settings.llm_model,
        base_url=settings.llm_base_url,
        api_key=revealed(settings.llm_api_key),
        timeout_seconds=settings.llm_timeout_seconds,
        max_concurrency=settings.llm_max_concurrency,
        max_attempts=settings.llm_max_attempts,
        max_output_tokens=settings.llm_max_output_tokens,
    )
    return open_language_model(config, metrics.count_model_call)


async def open_token_counter(settings: Settings) -> TokenCounter:
    return await _loaded("MEMORY_TOKENIZER", partial(TokenCounter, settings.tokenizer))


async def open_reranker(settings: Settings) -> Reranker | None:
    model, key = settings.reranker_model, revealed(settings.reranker_api_key)
    if settings.reranker_base_url is not None:
        return HttpReranker(settings.reranker_base_url, model, key, settings.reranker_timeout_seconds)
    if model is None:
        return None
    return await _loaded("MEMORY_RERANKER_MODEL", partial(LocalReranker, model, settings.reranker_model_file))


async def _loaded[T](variable: str, load: Callable[[], T]) -> T:
    """Loading blocks. A failure names the variable that chose the model."""
    try:
        return await asyncio.to_thread(load)
    except StartupError as error:
        raise StartupError(f"{variable}: {error}") from None
