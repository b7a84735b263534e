"""This module applies the journal of a marked group, or waits while somebody else does."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from typing import NamedTuple
from weakref import WeakValueDictionary

import structlog

from app.store.graph.barrier import GRACE_SECONDS, Sighting
from app.store.graph.client import GraphClient
from app.store.graph.wire import rows_of
from app.store.redis import aof_rewrite
from app.store.redis.capacity import using_reserve
from app.store.redis.connection import unavailable

log = structlog.get_logger()

MARK_COLUMNS = "g.journal, g.next_part"
_READ_PART = (
    "MATCH (g:MemoryGroup) WHERE g.journal = $journal AND g.next_part = $number"
    " MATCH (j:MemoryJournal) WHERE j.number = $number RETURN j.statement, j.ends_erasure"
)
_POLL_SECONDS = 0.02
# A journal that stands still for this long has lost its process. It exceeds the grace, which is then over.
_STALL_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 0.1
_ignores_marks = ContextVar("ignores_marks", default=False)


class Mark(NamedTuple):
    """A mark names a group's latest journal, and its next part while any is left."""

    journal: str | None
    next_part: int | None


@contextmanager
def ignoring_marks() -> Iterator[None]:
    """Open groups as they stand. Deleting one must work even if the store cannot take its journal."""
    token = _ignores_marks.set(True)
    try:
        yield
    finally:
        _ignores_marks.reset(token)


def ignores_marks() -> bool:
    return _ignores_marks.get()


class Redo:
    """Any number of processes may apply a journal at once, since each part is guarded by its number.

    `after_missed_write` is given the name of a graph that may have been deleted meanwhile.
    """

    def __init__(self, client: GraphClient, after_missed_write: Callable[[str], Awaitable[None]]) -> None:
        self._client = client
        self._after_missed_write = after_missed_write
        # One caller in each process follows a journal, and the others queue behind it.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._first_seen: dict[str, tuple[Mark, float]] = {}

    async def apply_own(self, name: str, journal: str) -> None:
        """Apply the journal with which the caller has just marked the group."""
        await asyncio.sleep(GRACE_SECONDS)
        await self._apply(name, journal, 1)
        await self.settle(name)  # Somebody may have taken a slow part for a stall, and taken over.

    async def settle(self, name: str) -> Sighting:
        """Return once the group is not marked. If nobody is applying its journal, apply it."""
        while True:
            asked_at = time.monotonic()
            mark = await self._mark_of(name)
            if mark.next_part is None:
                self._first_seen.pop(name, None)
                return Sighting(mark.journal, asked_at)
            try:
                async with (
                    asyncio.timeout(self._client.connection.write_timeout_seconds),
                    self._locks.setdefault(name, asyncio.Lock()),
                ):
                    await self._follow(name)
            except TimeoutError:
                raise unavailable("is still applying a large change to this group") from None

    async def _follow(self, name: str) -> None:
        while (mark := await self._mark_of(name)).journal is not None and mark.next_part is not None:
            seen, since = self._first_seen.get(name, (None, 0.0))
            if seen != mark:
                self._first_seen[name] = mark, time.monotonic()
            elif time.monotonic() - since > _STALL_SECONDS:
                log.warning("journal_resumed", group_id=name, part=mark.next_part)
                await self._apply(name, mark.journal, mark.next_part)
            await asyncio.sleep(_POLL_SECONDS)

    async def _mark_of(self, name: str) -> Mark:
        query = f"MATCH (g:MemoryGroup) RETURN {MARK_COLUMNS}"
        rows = rows_of(await self._client.read_unchecked(name, query, {}))
        return Mark(*rows[0]) if rows else Mark(None, None)

    async def _apply(self, name: str, journal: str, first_part: int) -> None:
        """Apply parts until none is left, or another process is ahead."""
        for number in count(first_part):
            stored = rows_of(
                await self._client.read(name, _READ_PART, {"journal": journal, "number": number})
            )
            if not stored:
                return None
            ((statement, ends_erasure),), started_at = stored, time.monotonic()
            with using_reserve():  # Until the last part has run, the group cannot even be read.
                async with aof_rewrite.noted(self._client.connection, when=ends_erasure):
                    rows = await self._client.write(name, statement, {})
                if not rows:
                    return await self._after_missed_write(name)
            if rows != [[True]]:
                log.error("journal_part_missed", group_id=name, part=number)
            await pause_after(started_at)


async def pause_after(started_at: float) -> None:
    """Leave the store to other groups for as long as a write has just taken."""
    await asyncio.sleep(min(time.monotonic() - started_at, _LONGEST_PAUSE_SECONDS))
