"""A cross-encoder in this process."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched

from app.domain.model.errors import StartupError
from app.providers.onnx_model import OnnxModel

_MAX_TOKENS = 512
_MAX_CHARS = 2_000
_BATCH_SIZE = 8
_MAX_LABELS = 8

type _Scorer = Callable[[Sequence[tuple[str, str]]], list[float]]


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
    output = network.run([("a query", "a text")])[0]
    if output.ndim != 2 or output.shape[1] > _MAX_LABELS:  # An embedder's pooled output is wider.
        raise _not_a_cross_encoder(model)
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
        raise _not_a_cross_encoder(model)
    return lambda pairs: [float(score) for score in network.predict(list(pairs), show_progress_bar=False)]


def _not_a_cross_encoder(model: str) -> StartupError:
    return StartupError(f"{model} is not a cross-encoder: it gives no score for a pair of texts.")
