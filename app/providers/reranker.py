"""Cross-encoders: they read a query and a text together, and say how well the one answers the other."""

from collections.abc import Sequence
from typing import Protocol


class Reranker(Protocol):
    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """One score per text, in order. Higher is better."""

    async def close(self) -> None: ...
