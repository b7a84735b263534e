"""Keeps searches of one vector index from disturbing each other.

In FalkorDB, walks that overlap share their record of visited facts. Each then returns some facts several
times, in place of others.
"""

import asyncio
import random
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from weakref import WeakValueDictionary

from app.domain.candidates import Candidate

type Index = tuple[str, str]  # The graph and the property.

# Behind a stalled store, waiting for a turn would add up every earlier walk's timeout.
_LONGEST_WAIT_SECONDS = 1.0
_ATTEMPTS, _FIRST_PAUSE_SECONDS = 5, 0.004


class VectorWalks:
    """This process's walks take turns. One that shows repeats met another process's, and is made again."""

    def __init__(self) -> None:
        self._turns: WeakValueDictionary[Index, asyncio.Lock] = WeakValueDictionary()

    async def undisturbed(
        self, index: Index, walk: Callable[[], Awaitable[list[Candidate]]], listed: Iterable[int] = ()
    ) -> list[Candidate]:
        """`walk` may also return each of the `listed` seqs once. Failing all else: what any attempt found."""
        expected_twice = set(listed)
        seen: dict[int, Candidate] = {}
        for attempt in range(_ATTEMPTS):
            if attempt:
                await asyncio.sleep(random.uniform(0, _FIRST_PAUSE_SECONDS * 2 ** (attempt - 1)))
            async with self._turn(index):
                found = await walk()
            times = Counter(candidate.traits.seq for candidate in found)
            if all(count <= 1 + (seq in expected_twice) for seq, count in times.items()):
                return found
            seen |= {candidate.traits.seq: candidate for candidate in found}
        return list(seen.values())

    @asynccontextmanager
    async def _turn(self, index: Index) -> AsyncIterator[None]:
        async with AsyncExitStack() as held:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                    await held.enter_async_context(self._turns.setdefault(index, asyncio.Lock()))
            yield
