"""Some models are trained with one prefix on each query and another on each stored text."""

from collections.abc import Sequence

from app.domain.model.vectors import Vector
from app.providers.embedder import Embedder


class PrefixedEmbedder:
    def __init__(self, embedder: Embedder, query_prefix: str, passage_prefix: str) -> None:
        self._embedder = embedder
        self._query_prefix = query_prefix
        self._passage_prefix = passage_prefix
        # Stored vectors depend on the prefix, so a group records it with the model's name.
        self.name = f"{embedder.name} with the prefix {passage_prefix!r}" if passage_prefix else embedder.name
        self.dimension = embedder.dimension

    async def embed_queries(self, texts: Sequence[str]) -> Vector:
        return await self._embedder.embed_queries([self._query_prefix + text for text in texts])

    async def embed(self, texts: Sequence[str]) -> Vector:
        return await self._embedder.embed([self._passage_prefix + text for text in texts])

    async def close(self) -> None:
        await self._embedder.close()
