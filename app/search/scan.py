"""A scan compares one query's vector with a table, and finds the nearest rows exactly."""

import asyncio

import numpy as np

from app.domain.container import usable_cores
from app.domain.model.vectors import Vector
from app.search.postings import Mask, Rows
from app.search.sketch import Ceilings, Sketch
from app.search.table import Needle, Scores, Table

# A smaller scan takes less time than handing it to threads.
_ROWS_FOR_THREADS = 20_000
_THREADS = max(2, min(4, usable_cores()))
# Below this share of the rows, copying the wanted ones out is quicker than scanning them all.
_SPARSE_SHARE, _SPARSE_SHARE_WITH_SKETCH = 0.25, 0.1
# For each row that is wanted, this many are scored first, to learn how near the others must come.
_LIKELY_PER_WANTED = 4


class Scan:
    """A scan gives one query's cosines with a table's rows, and computes as few of them as it can."""

    def __init__(self, table: Table, vector: Vector) -> None:
        self._table = table
        self._needle = Needle.of(vector)
        self._cosines: Scores | None = None
        self._ceilings: Ceilings | None = None

    async def nearest(self, admitted: Mask, count: int) -> Rows:
        """Return the `count` nearest of the admitted rows, in no order. Call this first."""
        table, share = self._table, np.count_nonzero(admitted) / max(len(admitted), 1)
        if table.sketch is not None and share >= _SPARSE_SHARE_WITH_SKETCH:
            return await asyncio.to_thread(self._nearest_by_sketch, table.sketch, admitted, count)
        if share < _SPARSE_SHARE:
            rows = np.flatnonzero(admitted).astype(np.int32)
            if len(rows) < _ROWS_FOR_THREADS:
                return self.nearest_of(rows, count)
            return await asyncio.to_thread(self.nearest_of, rows, count)
        self._cosines = await self._all_cosines()
        return table.best(np.where(admitted, self._cosines, -np.inf), count)

    def nearest_of(self, rows: Rows, count: int) -> Rows:
        likely_count = _LIKELY_PER_WANTED * count
        if self._ceilings is not None and len(rows) > 2 * likely_count:
            values = self._ceilings.values[rows]
            likely = rows[np.argpartition(values, -likely_count)[-likely_count:]]
            rows = rows[values >= self._bar(likely, count) - self._ceilings.margin]
        return self._table.best_of(rows, self[rows], count)

    def __getitem__(self, rows: Rows) -> Scores:
        """Return the rows' cosines."""
        if self._cosines is None and len(rows) > _SPARSE_SHARE * len(self._table):
            self._cosines = self._table.cosines(self._needle, slice(len(self._table)))
        return self._table.cosines(self._needle, rows) if self._cosines is None else self._cosines[rows]

    def _nearest_by_sketch(self, sketch: Sketch, admitted: Mask, count: int) -> Rows:
        table = self._table
        values, margin = self._ceilings = sketch.ceilings(self._needle.unit_vector, len(table))
        values[sketch.row_count :] = table.cosines(self._needle, slice(sketch.row_count, len(table)))
        values = np.where(admitted, values, -np.inf)
        rows = table.best(values, _LIKELY_PER_WANTED * count)
        if len(rows) > count:
            rows = np.flatnonzero(values >= self._bar(rows, count) - margin).astype(np.int32)
        return table.best_of(rows, self[rows], count)

    def _bar(self, rows: Rows, count: int) -> float:
        """Return the cosine that `count` of these rows reach."""
        return float(np.partition(self[rows], -count)[-count])

    async def _all_cosines(self) -> Scores:
        table, size = self._table, len(self._table)
        if size < _ROWS_FOR_THREADS:
            return table.cosines(self._needle, slice(size))
        parts = (slice(size * n // _THREADS, size * (n + 1) // _THREADS) for n in range(_THREADS))
        scored = (asyncio.to_thread(table.cosines, self._needle, part) for part in parts)
        return np.concatenate(await asyncio.gather(*scored))
