"""This module indexes the filter values that much restated facts have on their pages alone.

They are kept apart from a fact's row, which each restatement replaces, so that each is read only once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import orjson
from numpy.typing import NDArray

from app.search.postings import Integers, Mask, Postings, keys_of
from app.store.records.index_rows import PageMark, PageRow

_GONE = 0  # No fact has this seq.


@dataclass(frozen=True, slots=True)
class PageTable:
    """Each row holds some pages of one fact. Like a table, it never changes."""

    marks: Mapping[int, PageMark] = field(default_factory=dict)  # How far each fact is read, by its seq.
    seqs: Integers = field(default_factory=lambda: np.empty(0, np.int64))  # The fact of each row.
    tokens: Postings = field(default_factory=Postings)
    numbers: NDArray[np.float64] = field(default_factory=lambda: np.empty((3, 0)))  # As in a table.

    @property
    def byte_count(self) -> int:
        return self.seqs.nbytes + self.tokens.byte_count + self.numbers.nbytes

    def updated(self, changed: Sequence[int], found: Sequence[PageRow]) -> "PageTable":
        """Return a table with the rows found. Of a changed fact, only what such a row continues is kept."""
        continued = {row.seq for row in found if row.continues}
        stale = {seq for seq in changed if seq in self.marks and seq not in continued}
        if not stale and all(self.marks.get(row.seq) == row.mark for row in found):
            return self
        marks = {seq: mark for seq, mark in self.marks.items() if seq not in stale}
        filled = dict(enumerate((row for row in found if row.tokens or row.numbers), len(self.seqs)))
        tokens = {place: dict.fromkeys(" ".join(row.tokens).split()) for place, row in filled.items()}
        rows = np.repeat(np.array(list(tokens), np.int32), list(map(len, tokens.values())))
        numbers = [
            (place, *pair)
            for place, row in filled.items()
            for text in row.numbers
            for pair in orjson.loads(text)
        ]
        seqs = np.where(np.isin(self.seqs, list(stale)), _GONE, self.seqs)
        table = PageTable(
            marks | {row.seq: row.mark for row in found},
            np.append(seqs, np.array([row.seq for row in filled.values()], np.int64)),
            self.tokens.extended(keys_of(token for own in tokens.values() for token in own), rows),
            np.hstack([self.numbers, np.array(numbers, np.float64).reshape(-1, 3).T]),
        )
        return table.compacted() if 2 * np.count_nonzero(table.seqs) < len(table.seqs) else table

    def compacted(self) -> "PageTable":
        """Return a table that holds nothing of the pages that are gone."""
        alive = self.seqs != _GONE
        if alive.all():
            return self
        numbers = numbers_of_kept(self.numbers, alive)
        return PageTable(self.marks, self.seqs[alive], self.tokens.renumbered(alive), numbers)


def numbers_of_kept(numbers: NDArray[np.float64], kept: Mask) -> NDArray[np.float64]:
    """Return the numeric values of the kept rows, numbered as those are once the others are gone."""
    numbers = numbers[:, kept[numbers[0].astype(np.intp)]]
    numbers[0] = np.flatnonzero(kept).searchsorted(numbers[0])
    return numbers
