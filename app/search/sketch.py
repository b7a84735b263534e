"""A sketch holds a short vector for each row of a table, which tells how near a query it can be at most.

The short vector has the row's coordinates on the table's principal axes, and the length of what these leave
out. By the Cauchy-Schwarz inequality, the product of two such vectors is never below the true cosine. So the
axes decide only how many rows a search can skip, and never what it finds.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numkong
import numpy as np
from numpy.typing import NDArray

type _Matrix = NDArray[np.float32]

# Shorter vectors gain nothing. For longer ones, finding the axes takes too long.
DIMENSIONS = range(48, 1_025)
_WIDTH_SHARE = 0.375
_SAMPLE_ROWS, _ROWS_AT_ONCE = 4_096, 8_192
_KERNEL_ROWS = 64  # numkong is twice as quick on a whole number of its tiles.
_FLOAT_ERROR = 1e-3


class Ceilings(NamedTuple):
    """No row's cosine exceeds its value by more than the margin."""

    values: _Matrix
    margin: float


class _Projection(NamedTuple):
    axes: _Matrix
    rotation: _Matrix  # It evens out the coordinates' sizes, so that one step suits them all.

    @classmethod
    def of(cls, sample: _Matrix) -> Self:
        width = int(_WIDTH_SHARE * sample.shape[1])
        axes = np.linalg.eigh((sample.T @ sample).astype(np.float64)).eigenvectors[:, 1 - width :]
        rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(width, width))).Q
        return cls(np.ascontiguousarray(axes, np.float32), rotation.astype(np.float32))

    def shortened(self, unit_rows: _Matrix) -> _Matrix:
        # A matrix product wakes the BLAS library's threads, which then spin. One row is not worth that.
        times = np.matmul if len(unit_rows) > 1 else partial(np.einsum, "rd,de->re")
        kept = times(unit_rows, self.axes)
        left_out = np.sqrt(np.maximum(1 - np.einsum("rd,rd->r", kept, kept), 0))
        return np.asarray(times(np.column_stack([kept, left_out]), self.rotation))


def _rounded(rows: _Matrix, step: float) -> tuple[NDArray[np.int8], float]:
    """Return the rows in steps, and the length of the longest error that this makes."""
    steps = np.rint(rows / step)
    errors = rows - step * steps
    return steps.astype(np.int8), float(np.sqrt(np.einsum("rd,rd->r", errors, errors).max()))


@dataclass(frozen=True, slots=True)
class Sketch:
    row_count: int
    _projection: _Projection
    _packed: Any
    _step: float
    _error: float

    @classmethod
    def of(cls, vectors: NDArray[np.int8], scales: _Matrix) -> Self:
        """Sketch the vectors. `scales` gives each a length of 1."""

        def unit_rows(rows: slice) -> _Matrix:
            return np.multiply(vectors[rows], scales[rows, np.newaxis], dtype=np.float32)

        projection = _Projection.of(unit_rows(slice(None, None, max(1, len(vectors) // _SAMPLE_ROWS))))
        parts = [
            projection.shortened(unit_rows(slice(start, start + _ROWS_AT_ONCE)))
            for start in range(0, len(vectors), _ROWS_AT_ONCE)
        ]
        step = max(float(np.abs(part).max()) for part in parts) / 127
        rounded, errors = zip(*(_rounded(part, step) for part in parts), strict=True)
        padding = np.zeros((-len(vectors) % _KERNEL_ROWS, parts[0].shape[1]), np.int8)
        packed = numkong.dots_pack(np.concatenate([*rounded, padding]), dtype="int8")
        return cls(len(vectors), projection, packed, step, max(errors))

    @property
    def byte_count(self) -> int:
        return int(self._packed.nbytes) + sum(matrix.nbytes for matrix in self._projection)

    def ceilings(self, unit_vector: _Matrix, size: int) -> Ceilings:
        """Return an array of `size` values. Those past the sketch's own rows are left for the caller."""
        short = self._projection.shortened(unit_vector[np.newaxis])
        step = float(np.abs(short).max()) / 127
        query, error = _rounded(short, step)
        products = np.asarray(numkong.dots_packed(query, self._packed))[0, : self.row_count]
        values = np.empty(size, np.float32)
        np.multiply(products, step * self._step, out=values[: self.row_count], dtype=np.float32)
        return Ceilings(values, self._error + error * (1 + self._error) + _FLOAT_ERROR)
