"""Builds recall, context, answers and graph search."""

import asyncio

from app.answers.recall import Recall
from app.answers.recall_cache import RecallCache
from app.domain.errors import StartupError
from app.providers.token_counter import TokenCounter
from app.wiring.core import Core


async def install(core: Core) -> None:
    settings = core.settings
    try:
        counter = await asyncio.to_thread(TokenCounter, settings.tokenizer)
    except StartupError as error:
        raise StartupError(f"MEMORY_TOKENIZER: {error}") from None
    cache = RecallCache(settings.recall_cache_entries)
    core.services.add(
        Recall(
            core.groups,
            core.retriever,
            counter,
            cache,
            settings.min_similarity,
            settings.recall_cache_ttl_seconds,
        )
    )
