"""This module finds how many inputs an endpoint takes in one call."""

from collections.abc import Awaitable, Callable, Sequence

from app.providers.retries import RequestRejected

_FIRST_SIZE = 32  # The default limit of Hugging Face's Text Embeddings Inference.


class Batcher:
    """A batcher halves its batches while they are rejected, and keeps the size that worked."""

    def __init__(self) -> None:
        self._size = _FIRST_SIZE

    async def map[T](self, call: Callable[[Sequence[str]], Awaitable[T]], texts: Sequence[str]) -> list[T]:
        """Return the result of each batch, in order."""
        results: list[T] = []
        size, done = self._size, 0
        while batch := texts[done : done + size]:
            try:
                results.append(await call(batch))
                done += len(batch)
            except RequestRejected:
                if len(batch) == 1:
                    raise
                size = len(batch) // 2
        # Only now is it clear that the size was at fault, and not one of the texts.
        self._size = min(self._size, size)
        return results
