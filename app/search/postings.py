"""Postings map integer keys to the rows that have them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

type Integers = NDArray[np.int64]
type Rows = NDArray[np.int32]
type Mask = NDArray[np.bool_]

NO_ROWS: Rows = np.empty(0, np.int32)
# A run is merged into the one before until that is this many times larger.
_RUN_RATIO = 8


def keys_of(tokens: Iterable[str]) -> Integers:
    """Hash tokens with this process's own random seed, so that the index holds none of their letters."""
    return np.fromiter(map(hash, tokens), np.int64)


class _Run(NamedTuple):
    keys: Integers  # Sorted and distinct.
    bounds: Rows  # The rows of `keys[i]` are `rows[bounds[i] : bounds[i + 1]]`, in rising order.
    rows: Rows

    @classmethod
    def of(cls, keys: Integers, rows: Rows) -> Self:
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
        return cls(keys[starts], np.append(starts, len(keys)).astype(np.int32), rows[order])

    def pairs(self) -> tuple[Integers, Rows]:
        return np.repeat(self.keys, np.diff(self.bounds)), self.rows

    def spans(self, keys: Integers) -> tuple[Rows, Rows]:
        """Return where each key's rows start and stop. A missing key has an empty span."""
        index = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return self.bounds[index], self.bounds[index + (self.keys[index] == keys)]


@dataclass(frozen=True, slots=True)
class Postings:
    """Postings are immutable. New rows form a small sorted run, so adding them does not rewrite the rest."""

    _runs: tuple[_Run, ...] = ()

    @property
    def byte_count(self) -> int:
        return sum(array.nbytes for run in self._runs for array in run)

    def extended(self, keys: Integers, rows: Rows) -> "Postings":
        """Return these postings with more pairs, whose rows are above all earlier ones."""
        if not len(keys):
            return self
        runs = [*self._runs, _Run.of(keys, rows)]
        while len(runs) > 1 and len(runs[-2].rows) < _RUN_RATIO * len(runs[-1].rows):
            runs[-2:] = [_Run.of(*_joined(runs[-2:]))]
        return Postings(tuple(runs))

    def renumbered(self, kept: Mask) -> "Postings":
        """Return the postings of the kept rows, numbered as they are once the others are gone."""
        if not self._runs:
            return self
        keys, rows = _joined(self._runs)
        stays = kept[rows]
        return Postings().extended(keys[stays], (np.cumsum(kept, dtype=np.int32) - 1)[rows[stays]])

    def each(self, keys: Integers) -> list[Rows]:
        """Return each key's rows, in rising order."""
        found = [NO_ROWS] * len(keys)
        for run in self._runs:
            starts, stops = run.spans(keys)
            for index in (starts < stops).nonzero()[0].tolist():
                rows = run.rows[starts[index] : stops[index]]
                found[index] = np.concatenate([found[index], rows]) if len(found[index]) else rows
        return found

    def together(self, keys: Integers) -> Rows:
        """Return the rows of all the keys. A row comes once for each of the keys that it has."""
        found = [NO_ROWS]
        for run in self._runs:
            starts, stops = run.spans(keys)
            counts = stops - starts
            found.append(run.rows[np.repeat(stops - np.cumsum(counts), counts) + np.arange(counts.sum())])
        return np.concatenate(found)


def _joined(runs: Sequence[_Run]) -> tuple[Integers, Rows]:
    keys, rows = zip(*(run.pairs() for run in runs), strict=True)
    return np.concatenate(keys), np.concatenate(rows)
