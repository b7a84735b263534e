"""Any OpenAI-compatible embedding endpoint."""

from collections.abc import Sequence

import numpy as np

from app.domain.model.errors import ProviderUnavailable
from app.domain.model.vectors import Vector
from app.providers.batches import Batcher
from app.providers.embedder import unit_rows
from app.providers.endpoint import Endpoint, require_usable

_MAX_CHARS = 4_000
_WHAT = "The embedding endpoint"


class HttpEmbedder:
    def __init__(self, base_url: str, model: str, api_key: str | None, timeout_seconds: float) -> None:
        require_usable(base_url, api_key, setting_prefix="MEMORY_EMBEDDING")
        self._endpoint = Endpoint(base_url, "/embeddings", api_key)
        self._timeout_seconds = timeout_seconds
        self._batcher = Batcher()
        self.name = model
        self.dimension = 0

    async def measure_dimension(self) -> None:
        self.dimension = int((await self._request(["dimension"])).shape[1])

    async def embed_queries(self, texts: Sequence[str]) -> Vector:
        return await self.embed(texts)

    async def embed(self, texts: Sequence[str]) -> Vector:
        parts = await self._batcher.map(self._request, texts)
        return np.concatenate([np.empty((0, self.dimension), dtype=np.float32), *parts])

    async def close(self) -> None:
        await self._endpoint.close()

    async def _request(self, texts: Sequence[str]) -> Vector:
        body = {"model": self.name, "input": [text[:_MAX_CHARS] for text in texts]}
        reply = await self._endpoint.call(body, what=_WHAT, timeout_seconds=self._timeout_seconds)
        try:
            items = sorted(reply["data"], key=lambda item: item.get("index", 0))
            matrix = np.array([item["embedding"] for item in items], dtype=np.float32)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ProviderUnavailable(f"{_WHAT} answered without a list of embeddings.") from None
        if matrix.ndim != 2 or matrix.shape != (len(texts), self.dimension or matrix.shape[1]):
            raise ProviderUnavailable(f"{_WHAT} answered with the wrong number or size of vectors.")
        if not np.isfinite(matrix).all() or not matrix.any(axis=1).all():
            raise ProviderUnavailable(f"{_WHAT} answered with a vector that is zero or not finite.")
        return unit_rows(matrix)
