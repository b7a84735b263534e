"""Cross-encoders: they read a query and a text together, and say how well the one answers the other."""

from collections.abc import Sequence
from typing import Protocol

from app.providers.http_reranker import HttpReranker
from app.providers.local_reranker import LocalReranker

__all__ = ["HttpReranker", "LocalReranker", "Reranker"]


class Reranker(Protocol):
    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """One score per text, in order. Higher is better."""

    async def close(self) -> None: ...
