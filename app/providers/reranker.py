"""Cross-encoders: they read a query and a text together, and say how well the one answers the other."""

import asyncio
import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from typing import Any, Protocol

import httpx

from app.domain.errors import ProviderUnavailable, StartupError
from app.providers.onnx_model import OnnxModel
from app.providers.retries import post_json

_MAX_TOKENS = 512
_MAX_CHARS = 2_000
_BATCH_SIZE = 8
_WHAT = "The reranker"

type _Scorer = Callable[[Sequence[tuple[str, str]]], list[float]]


class Reranker(Protocol):
    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """One score per text, in order. Higher is better."""

    async def close(self) -> None: ...


class HttpReranker:
    """The `/rerank` protocol of Cohere and Jina, which vLLM and llama.cpp serve too."""

    def __init__(self, base_url: str, model: str | None, api_key: str | None, timeout_seconds: float) -> None:
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._client = httpx.AsyncClient(headers=headers, timeout=timeout_seconds)
        self._url = f"{base_url.rstrip('/').removesuffix('/rerank')}/rerank"
        self._model = {} if model is None else {"model": model}

    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        documents = [text[:_MAX_CHARS] for text in texts]
        body = {**self._model, "query": query[:_MAX_CHARS], "documents": documents, "top_n": len(texts)}
        return _scores_in(await post_json(self._client, self._url, body, what=_WHAT), len(texts))

    async def close(self) -> None:
        await self._client.aclose()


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


class LocalReranker:
    """Runs the model's ONNX export if it has one, and otherwise needs the `rerank` extra."""

    def __init__(self, model: str, model_file: str) -> None:
        """`model` is a folder or a model hub id. Loading blocks."""
        try:
            self._scorer = _onnx_scorer(model, model_file)
        except StartupError as without_onnx:
            self._scorer = _torch_scorer(model, without_onnx)
        # One at a time, so that reranking leaves cores for searches.
        self._thread = ThreadPoolExecutor(1, "rerank")

    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        loop = asyncio.get_running_loop()
        pairs = ((query[:_MAX_CHARS], text[:_MAX_CHARS]) for text in texts)
        scores = []
        for batch in batched(pairs, _BATCH_SIZE):
            scores += await loop.run_in_executor(self._thread, self._scorer, batch)
        return scores

    async def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)


def _onnx_scorer(model: str, model_file: str) -> _Scorer:
    network = OnnxModel(model, model_file, _MAX_TOKENS)
    if network.run([("a query", "a text")])[0].ndim != 2:
        raise StartupError(f"{model} is not a cross-encoder: it gives no score for a pair of texts.")
    return lambda pairs: [float(row[-1]) for row in network.run(pairs)[0]]


def _torch_scorer(model: str, without_onnx: StartupError) -> _Scorer:
    try:
        from sentence_transformers import CrossEncoder
    except ImportError:
        raise StartupError(
            f"{without_onnx} A cross-encoder without an ONNX file needs: pip install 'memory-sidecar[rerank]'"
        ) from None
    try:
        network = CrossEncoder(model, max_length=_MAX_TOKENS)
    except (OSError, ValueError) as error:
        raise StartupError(f"Could not load the cross-encoder {model} ({type(error).__name__}).") from error
    # Any other model would be given an untrained head, and rank at random.
    if not any("SequenceClassification" in name for name in network.config.architectures or ()):
        raise StartupError(f"{model} is not a cross-encoder: it gives no score for a pair of texts.")
    return lambda pairs: [float(score) for score in network.predict(list(pairs), show_progress_bar=False)]
