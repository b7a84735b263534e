"""This wrapper counts, times and traces an embedder's work."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from app.domain.model.vectors import Vector
from app.providers.embedder import Embedder
from app.telemetry.metrics import Metrics
from app.telemetry.tracing import inner_span


class ObservedEmbedder:
    def __init__(self, embedder: Embedder, metrics: Metrics) -> None:
        self._embedder = embedder
        self._metrics = metrics
        self.name = embedder.name
        self.dimension = embedder.dimension

    async def embed_queries(self, texts: Sequence[str]) -> Vector:
        with self._observed("query", len(texts)):
            return await self._embedder.embed_queries(texts)

    async def embed(self, texts: Sequence[str]) -> Vector:
        with self._observed("bulk", len(texts)):
            return await self._embedder.embed(texts)

    async def close(self) -> None:
        await self._embedder.close()

    @contextmanager
    def _observed(self, lane: str, count: int) -> Iterator[None]:
        with (
            inner_span("embed", lane=lane, texts=count),
            self._metrics.embedding_seconds.labels(lane).time(),
            self._metrics.embedding_failures.count_exceptions(Exception),
        ):
            yield
        self._metrics.embedded_texts.inc(count)
