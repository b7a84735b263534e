"""A cross-encoder behind an endpoint."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from app.domain.model.errors import ProviderUnavailable
from app.providers.batches import Batcher
from app.providers.endpoint import Endpoint, require_usable
from app.providers.retries import RequestRejected

_MAX_CHARS = 2_000
_WHAT = "The reranker"


class HttpReranker:
    """It speaks the `/rerank` protocol of Cohere and Jina, which vLLM and llama.cpp serve too.

    If that is rejected, it tries the one of Hugging Face's Text Embeddings Inference (TEI).
    """

    def __init__(self, base_url: str, model: str | None, api_key: str | None, timeout_seconds: float) -> None:
        require_usable(base_url, api_key, setting_prefix="MEMORY_RERANKER")
        self._endpoint = Endpoint(base_url, "/rerank", api_key)
        self._timeout_seconds = timeout_seconds
        self._model = {} if model is None else {"model": model}
        self._is_tei = False
        self._batcher = Batcher()

    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        query, texts = query[:_MAX_CHARS], [text[:_MAX_CHARS] for text in texts]
        if not self._is_tei:
            with suppress(RequestRejected):
                body = {**self._model, "query": query, "documents": texts, "top_n": len(texts)}
                return await self._scores(body, len(texts))
        batches = await self._batcher.map(partial(self._tei_scores, query), texts)
        self._is_tei = self._is_tei or bool(batches)
        return [score for batch in batches for score in batch]

    async def close(self) -> None:
        await self._endpoint.close()

    async def _tei_scores(self, query: str, texts: Sequence[str]) -> list[float]:
        return await self._scores({"query": query, "texts": texts, "truncate": True}, len(texts))

    async def _scores(self, body: dict[str, Any], count: int) -> list[float]:
        reply = await self._endpoint.call(body, what=_WHAT, timeout_seconds=self._timeout_seconds)
        return _scores_in(reply, count)


def _scores_in(reply: Any, count: int) -> list[float]:
    try:
        results = reply["results"] if isinstance(reply, dict) else reply
        by_index = {item["index"]: float(item.get("relevance_score", item.get("score"))) for item in results}
        scores = [by_index[index] for index in range(count)]
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        raise ProviderUnavailable(f"{_WHAT} answered without a score for each document.") from None
    if not all(map(math.isfinite, scores)):
        raise ProviderUnavailable(f"{_WHAT} answered with a score that is not finite.")
    return scores
