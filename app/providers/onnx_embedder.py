"""This embedder runs a sentence-transformer model on ONNX Runtime."""

import asyncio
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from app.domain.container import usable_cores
from app.domain.model.vectors import Vector
from app.providers.embedder import unit_rows
from app.providers.onnx_model import OnnxModel

_MAX_TOKENS = 256
_MAX_CHARS = _MAX_TOKENS * 16  # Spares the tokenizer text that would be cut anyway.
# A batch holds up every other caller of its thread, so long texts go in small ones.
_BATCH_SIZE, _BATCH_CHARS = 16, 1_200
_FEW_CHARS = 300
_BULK_NICENESS = 5
_MAX_THREADS = 8


class OnnxEmbedder:
    def __init__(self, model: str, model_file: str, name: str) -> None:
        """`model` is a folder or a model hub id. Loading blocks."""
        self._model = OnnxModel(model, model_file, _MAX_TOKENS)
        threads = min(_MAX_THREADS, usable_cores())
        self._query_threads = ThreadPoolExecutor(threads, "embed-query")
        self._bulk_threads = ThreadPoolExecutor(threads, "embed-bulk", _yield_to_queries)
        self._batches_at_once = threads + 1  # The spare one keeps the threads busy while the event loop is.
        self.name = name
        self.dimension = int(self._encode(["dimension"]).shape[1])

    async def embed_queries(self, texts: Sequence[str]) -> Vector:
        # One at a time, because a quantised model's output depends on the rest of its batch.
        loop = asyncio.get_running_loop()
        rows = [loop.run_in_executor(self._query_threads, self._encode, [text]) for text in texts]
        return await rows[0] if len(rows) == 1 else np.concatenate(await asyncio.gather(*rows))

    async def embed(self, texts: Sequence[str]) -> Vector:
        loop = asyncio.get_running_loop()
        matrix = np.empty((len(texts), self.dimension), dtype=np.float32)
        batches = _batches(texts)
        # A line or two cost no more than a query, and need not wait behind another group's batches.
        threads = self._query_threads if sum(map(len, texts)) <= _FEW_CHARS else self._bulk_threads

        async def fill() -> None:
            for rows in batches:
                batch = [texts[row] for row in rows]
                matrix[rows] = await loop.run_in_executor(threads, self._encode, batch)

        # A call queues only a few batches at a time, so concurrent calls alternate.
        await asyncio.gather(*(fill() for _ in range(self._batches_at_once)))
        return matrix

    async def close(self) -> None:
        for threads in (self._query_threads, self._bulk_threads):
            threads.shutdown(wait=False, cancel_futures=True)

    def _encode(self, texts: list[str]) -> Vector:
        states, mask = self._model.run([text[:_MAX_CHARS] for text in texts])
        if states.ndim == 2:  # The export pools by itself.
            return unit_rows(states)
        return unit_rows(np.einsum("btd,bt->bd", states, mask.astype(np.float32)))


def _batches(texts: Sequence[str]) -> Iterator[list[int]]:
    """Yield the rows of each batch. Texts of like length go together, which wastes the least on padding."""
    rows: list[int] = []
    for row in sorted(range(len(texts)), key=lambda row: len(texts[row])):
        if rows and (len(rows) == _BATCH_SIZE or (len(rows) + 1) * len(texts[row]) > _BATCH_CHARS):
            yield rows
            rows = []
        rows.append(row)
    if rows:
        yield rows


def _yield_to_queries() -> None:
    if sys.platform == "linux":  # Only Linux keeps a priority per thread.
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + _BULK_NICENESS)
