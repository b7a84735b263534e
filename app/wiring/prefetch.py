"""Fills the model cache, by loading what the service would load."""

from collections.abc import AsyncIterator

from app.settings.loading import Settings
from app.wiring.models import open_embedder, open_reranker, open_token_counter


async def fetch_models(settings: Settings) -> AsyncIterator[str]:
    """Names each model once it has loaded. Endpoints are not called: a build may not reach them."""
    if settings.embedding_base_url is None:
        await (await open_embedder(settings)).close()
        yield settings.embedding_model
    await open_token_counter(settings)
    yield settings.tokenizer
    if settings.reranker_base_url is None and (reranker := await open_reranker(settings)):
        await reranker.close()
        yield str(settings.reranker_model)
