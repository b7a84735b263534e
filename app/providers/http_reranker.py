"""A cross-encoder behind an endpoint."""

import math
from collections.abc import Sequence
from typing import Any

from app.domain.model.errors import ProviderUnavailable
from app.providers.endpoint import Endpoint, require_usable

_MAX_CHARS = 2_000
_WHAT = "The reranker"


class HttpReranker:
    """The `/rerank` protocol of Cohere and Jina, which vLLM and llama.cpp serve too."""

    def __init__(self, base_url: str, model: str | None, api_key: str | None, timeout_seconds: float) -> None:
        require_usable(base_url, api_key, setting_prefix="MEMORY_RERANKER")
        self._endpoint = Endpoint(base_url, "/rerank", api_key)
        self._timeout_seconds = timeout_seconds
        self._model = {} if model is None else {"model": model}

    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        documents = [text[:_MAX_CHARS] for text in texts]
        body = {**self._model, "query": query[:_MAX_CHARS], "documents": documents, "top_n": len(texts)}
        reply = await self._endpoint.call(body, what=_WHAT, timeout_seconds=self._timeout_seconds)
        return _scores_in(reply, len(texts))

    async def close(self) -> None:
        await self._endpoint.close()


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
