"""The embedder and the language model."""

import asyncio

from app.domain.errors import ProviderUnavailable, StartupError
from app.providers.embedder import Embedder
from app.providers.http_embedder import HttpEmbedder
from app.providers.llm.config import LlmConfig
from app.providers.llm.model import LanguageModel, open_language_model
from app.providers.onnx_embedder import OnnxEmbedder
from app.settings.loading import Settings, revealed
from app.telemetry.metrics import Metrics


async def open_embedder(settings: Settings) -> Embedder:
    name = settings.embedding_model
    if settings.embedding_base_url is None:
        location = str(settings.embedding_model_dir or name)
        try:
            return await asyncio.to_thread(OnnxEmbedder, location, settings.embedding_model_file, name)
        except StartupError as error:
            raise StartupError(
                f"MEMORY_EMBEDDING_MODEL{'_DIR' if settings.embedding_model_dir else ''}: {error}"
            ) from None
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
