"""A barrier hides a commit that is half applied from those who opened the group before it began.

Checking after each query would double the round trips. So a journal's first part waits out a grace
period after its group was marked. A reply that comes within that time of a sighting needs no check.
"""

import math
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple, Self

# The difference allows for clocks that run at different rates, and for timers that fire early.
_TRUSTED_SECONDS, GRACE_SECONDS = 0.25, 0.3


class Sighting(NamedTuple):
    """A sighting says that a group was not marked."""

    journal: str | None  # The last one that was applied.
    asked_at: float  # When the query was sent, by `time.monotonic`.


class Barrier:
    """`settle` waits until the group is not marked."""

    def __init__(self, sighting: Sighting, settle: Callable[[], Awaitable[Sighting]]) -> None:
        self._sighting = sighting
        self._settle = settle

    @classmethod
    def none(cls) -> Self:
        """Return a barrier that lets every query through."""
        sighting = Sighting(None, math.inf)

        async def settle() -> Sighting:
            return sighting

        return cls(sighting, settle)

    async def read[T](self, query: Callable[[], Awaitable[T]]) -> T:
        """Run a read, again if a journal may have been half applied meanwhile."""
        while True:
            before = self._sighting
            reply = await query()
            if time.monotonic() < before.asked_at + _TRUSTED_SECONDS or await self._is_unchanged(before):
                return reply

    async def write[T](self, query: Callable[[], Awaitable[list[T]]]) -> list[T]:
        """Run a write that returns no rows on a marked group, again once the mark is gone."""
        while True:
            before = self._sighting
            if (rows := await query()) or await self._is_unchanged(before):
                return rows

    async def _is_unchanged(self, before: Sighting) -> bool:
        self._sighting = await self._settle()
        return self._sighting.journal == before.journal
