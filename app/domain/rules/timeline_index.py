"""A timeline index finds the few facts that bear on a state, without a Python loop over all the others."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.domain.model.clock import to_micros
from app.domain.model.records import Change, EntityRef
from app.domain.model.tracked_fact import TrackedFact

type Column = NDArray[np.int64]
type Rows = NDArray[np.intp]
type Mask = NDArray[np.bool_]

_NEVER = 2**62


class Claims[T](NamedTuple):
    """Claims are what the timeline rules compare. `T` is an integer, or a column with one for each fact."""

    start: T  # This and `end` are microseconds.
    end: T
    object: T  # Equal for equal objects.
    authority: T
    seq: T
    rivals: T  # The number of its open conflicts.
    is_state: T
    is_exclusive: T
    replaces: T
    negates: T
    is_claimed: T  # It is 0 for a proposal, and for a fact that has left the timeline.


_GONE = (0,) * len(Claims._fields)


class TimelineIndex:
    """It holds the facts of one timeline in the order of their arrival."""

    __slots__ = ("_changed", "_columns", "_facts", "_has_change", "_objects", "_rows")

    def __init__(self) -> None:
        self._facts: list[TrackedFact] = []  # One that has left keeps its row.
        self._rows: dict[str, int] = {}
        self._has_change = False
        # Most timelines are never settled, so the columns are brought up to date only when they are read.
        self._changed: set[int] = set()
        self._columns: Column | None = None
        self._objects: dict[EntityRef, int] = {}

    def __iter__(self) -> Iterator[TrackedFact]:
        return map(self.at, self._rows.values())

    @property
    def has_rivalry(self) -> bool:
        """Return False if it is plain that no fact here displaces another."""
        return self._has_change and len(self._rows) > 1

    def put(self, fact: TrackedFact) -> None:
        row = self._rows.setdefault(fact.uuid, len(self._facts))
        self._facts[row : row + 1] = [fact]
        self._has_change |= fact.change is not Change.NONE
        self._changed.add(row)

    def remove(self, uuid: str) -> None:
        self._changed.add(self._rows.pop(uuid))

    def claims_of(self, fact: TrackedFact) -> Claims[int]:
        invalid_at = fact.invalid_at
        return Claims(
            start=to_micros(fact.valid_at),
            end=_NEVER if invalid_at is None else to_micros(invalid_at),
            object=self._objects.setdefault(fact.object, len(self._objects)),
            authority=fact.authority,
            seq=fact.seq,
            rivals=len(fact.disputes),
            is_state=fact.is_state,
            is_exclusive=fact.change is Change.EXCLUSIVE,
            replaces=fact.change is Change.REPLACES,
            negates=fact.change is Change.NEGATES,
            is_claimed=not fact.proposed,
        )

    def claims(self) -> Claims[Column]:
        """Return the claims of all facts. They hold until the next call."""
        size = len(self._facts)
        if self._columns is None or self._columns.shape[1] < size:
            self._columns = np.zeros((len(_GONE), 2 * size), np.int64)
            self._changed.update(range(size))
        for row in self._changed:
            fact = self._facts[row]
            self._columns[:, row] = self.claims_of(fact) if self._rows.get(fact.uuid) == row else _GONE
        self._changed.clear()
        return Claims(*self._columns[:, :size])

    def rows(self, mask: Mask, *, but: TrackedFact) -> Rows:
        rows = np.flatnonzero(mask)
        return rows.compress(rows != self._rows[but.uuid])

    def at(self, row: int) -> TrackedFact:
        return self._facts[row]
