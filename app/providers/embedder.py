"""An embedder turns texts into vectors."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from app.domain.model.vectors import EmbedderIdentity, Vector


class Embedder(EmbedderIdentity, Protocol):
    async def embed_queries(self, texts: Sequence[str]) -> Vector:
        """Return a unit vector for each of a few queries, without waiting behind bulk work."""

    async def embed(self, texts: Sequence[str]) -> Vector:
        """Return a unit vector for each text to store, as the rows of a matrix."""

    async def close(self) -> None: ...


def unit_rows(matrix: Vector) -> Vector:
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    return np.asarray(matrix / np.maximum(lengths, 1e-12), dtype=np.float32)
