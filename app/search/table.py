"""A table is the index of one kind of record in one group: int8 vectors, postings and integer columns."""

from binascii import a2b_base64
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numkong
import numpy as np
import orjson
from numpy.typing import NDArray

from app.domain.model.vectors import Vector
from app.search.pages import PageTable, numbers_of_kept
from app.search.postings import Integers, Mask, Postings, Rows, keys_of
from app.search.sketch import DIMENSIONS, Sketch
from app.store.graph.rank_features import RankFeatures, quantised
from app.store.records.index_rows import IndexRows

type Scores = NDArray[np.float32]
# Three lines, with a column for each numeric metadata value: its row, its key's id and the value.
type Numbers = NDArray[np.float64]

_LOOKED_UP = [RankFeatures._fields.index(name) for name in ("position", "uuid")]
_SPARE_SHARE = 0.1
# A smaller table is scanned whole in about the time that its sketch would take.
_ROWS_FOR_SKETCH = 20_000
_UNSKETCHED_SHARE = 0.125


class Needle(NamedTuple):
    """A needle is a vector to look for, quantised like those of a table."""

    row: NDArray[np.int8]  # A matrix of one row.
    scale: Scores

    @classmethod
    def of(cls, vector: Vector) -> Self:
        row = quantised(vector)[np.newaxis]
        return cls(row, _scales(row))

    @property
    def unit_vector(self) -> Vector:
        return np.asarray(self.row[0] * self.scale, np.float32)


class Batch(NamedTuple):
    """A batch holds decoded records. Its postings are pairs of a key and a row within the batch."""

    seqs: Integers
    vectors: NDArray[np.int8]
    scales: Scores
    features: Integers
    terms: tuple[Integers, Rows]
    tokens: tuple[Integers, Rows]
    numbers: Numbers

    @classmethod
    def decode(cls, stored: IndexRows) -> Self:
        seqs = np.array(stored.seqs.split("|"), np.int64)
        packed = b"".join(map(a2b_base64, stored.vectors.split("|")))
        vectors = np.frombuffer(packed, np.int8).reshape(len(seqs), -1)
        features = np.array(orjson.loads(f"[{stored.features.replace('|', ',')}]"), np.int64)
        keys, rows = _pairs(stored.tokens)
        for column in _LOOKED_UP if features.size else ():  # These numbers are looked up like tokens.
            having = np.flatnonzero(features[:, column]).astype(np.int32)
            keys, rows = np.append(keys, features[having, column]), np.append(rows, having)
        return cls(
            seqs,
            vectors,
            _scales(vectors),
            features,
            _pairs(stored.terms),
            (keys, rows),
            _numbers(stored.numbers),
        )


def _pairs(joined: str) -> tuple[Integers, Rows]:
    counts = [value.count(" ") + 1 for value in joined.split("|")]
    return keys_of(joined.replace("|", " ").split(" ")), np.repeat(
        np.arange(len(counts), dtype=np.int32), counts
    )


def _numbers(joined: str) -> Numbers:
    found = [
        (row, *pair) for row, text in enumerate(joined.split("|")) if text for pair in orjson.loads(text)
    ]
    return np.array(found, np.float64).reshape(-1, 3).T


def _scales(vectors: NDArray[np.int8]) -> Scores:
    """Return the factor that gives each vector a length of 1."""
    squares = np.einsum("...d,...d->...", vectors, vectors, dtype=np.int32)
    return np.asarray(1 / np.sqrt(np.maximum(squares, 1)), np.float32)


@dataclass(frozen=True, slots=True)
class Table:
    """A table never changes, so a search can read one while its successor is built.

    A changed record gets a new row, and its old one is marked as dead. The successor appends to the spare
    room of the same arrays, so only the latest table of a group may be updated.
    """

    alive: Mask
    _seqs: Integers
    _vectors: NDArray[np.int8]
    _scales: Scores
    _features: Integers  # One contiguous line for each feature.
    numbers: Numbers
    terms: Postings = field(default_factory=Postings)
    tokens: Postings = field(default_factory=Postings)
    pages: PageTable = field(default_factory=PageTable)
    sketch: Sketch | None = None  # Of the rows that there were when it was made.

    @classmethod
    def empty(cls, dimension: int, feature_count: int) -> Self:
        return cls(
            np.empty(0, np.bool_),
            np.empty(0, np.int64),
            np.empty((0, dimension), np.int8),
            np.empty(0, np.float32),
            np.empty((feature_count, 0), np.int64),
            np.empty((3, 0), np.float64),
        )

    def __len__(self) -> int:
        return len(self.alive)

    @property
    def seqs(self) -> Integers:
        return self._seqs[: len(self)]

    @property
    def features(self) -> Integers:
        return self._features[:, : len(self)]

    @property
    def dead_count(self) -> int:
        return len(self) - int(np.count_nonzero(self.alive))

    @property
    def byte_count(self) -> int:
        arrays = (self.alive, self._seqs, self._vectors, self._scales, self._features, self.numbers)
        parts = (self.terms, self.tokens, self.pages, self.sketch)
        return sum(array.nbytes for array in arrays) + sum(part.byte_count for part in parts if part)

    def updated(self, gone: Sequence[int], batches: Sequence[Batch]) -> "Table":
        """Return a table without the seqs in `gone`, and with the batches' records."""
        alive = self.alive & ~np.isin(self.seqs, gone) if gone else self.alive
        if not batches:
            return replace(self, alive=alive)
        firsts = np.cumsum([len(self), *(len(batch.seqs) for batch in batches)]).tolist()
        table = self._with_room(firsts[-1])
        for batch, start, stop in zip(batches, firsts, firsts[1:], strict=False):
            table._seqs[start:stop], table._scales[start:stop] = batch.seqs, batch.scales
            table._vectors[start:stop], table._features[:, start:stop] = batch.vectors, batch.features.T
        numbers = (
            np.add(batch.numbers, [[first], [0], [0]]) for batch, first in zip(batches, firsts, strict=False)
        )
        return replace(
            table,
            numbers=np.hstack([self.numbers, *numbers]),
            alive=np.append(alive, np.ones(firsts[-1] - len(self), np.bool_)),
            terms=self.terms.extended(*_renumbered([batch.terms for batch in batches], firsts)),
            tokens=self.tokens.extended(*_renumbered([batch.tokens for batch in batches], firsts)),
        )

    def compacted(self) -> "Table":
        """Return a table that holds nothing of the dead rows."""
        rows = np.flatnonzero(self.alive)
        arrays = self._seqs[rows], self._vectors[rows], self._scales[rows], self._features.take(rows, axis=1)
        numbers = numbers_of_kept(self.numbers, self.alive)
        return Table(
            self.alive[rows],
            *arrays,
            numbers,
            self.terms.renumbered(self.alive),
            self.tokens.renumbered(self.alive),
            self.pages.compacted(),
        )

    def sketched(self) -> "Table":
        """Return a table that has a sketch of nearly all its rows, if it is large enough to gain by one."""
        size, covered = len(self), self.sketch.row_count if self.sketch else 0
        is_due = size >= _ROWS_FOR_SKETCH and size - covered > _UNSKETCHED_SHARE * size
        if not is_due or self._vectors.shape[1] not in DIMENSIONS:
            return self
        return replace(self, sketch=Sketch.of(self._vectors[:size], self._scales[:size]))

    def cosines(self, needle: Needle, rows: NDArray[np.integer[Any]] | slice) -> Scores:
        """Return the cosines of some rows. The products are integers, so they are equal on every machine."""
        vectors = self._vectors[rows] if isinstance(rows, slice) else self._vectors.take(rows, axis=0)
        products = np.empty((1, len(vectors)), np.float32)
        if len(vectors):
            numkong.cdist(needle.row, vectors, metric="dot", out=products)
        cosines: Scores = products[0]
        cosines *= self._scales[rows]
        cosines *= needle.scale
        return cosines

    def vectors(self, rows: Rows) -> NDArray[np.int8]:
        return self._vectors.take(rows, axis=0)

    def unit_vector(self, row: int) -> Vector:
        return np.asarray(self._vectors[row] * self._scales[row], np.float32)

    def best(self, scores: Scores, count: int, above: float = -np.inf) -> Rows:
        """Return the rows of the `count` highest scores that exceed `above`, in no order."""
        sample = scores[:: max(1, len(scores) // (64 * count))]
        # The `count`th best of a sample is no better than that of all, and rules out most rows cheaply.
        least = np.partition(sample, -count)[-count] if len(sample) > count else above
        rows = np.flatnonzero(scores >= least if least > above else scores > above).astype(np.int32)
        return self.best_of(rows, scores[rows], count)

    def best_of(self, rows: Rows, scores: Scores, count: int) -> Rows:
        """Return the `count` best of some rows. The newest wins a tie, so row order plays no part."""
        if len(rows) <= count:
            return rows
        least = np.partition(scores, -count)[-count]
        better, tied = rows[scores > least], rows[scores == least]
        room = count - len(better)
        return np.concatenate([better, tied[np.argpartition(self._seqs[tied], -room)[-room:]]])

    def _with_room(self, size: int) -> "Table":
        if size <= len(self._seqs):
            return self
        spare = size - len(self._seqs) + int(_SPARE_SHARE * len(self))
        return replace(
            self,
            _seqs=np.pad(self._seqs, (0, spare)),
            _vectors=np.pad(self._vectors, ((0, spare), (0, 0))),
            _scales=np.pad(self._scales, (0, spare)),
            _features=np.pad(self._features, ((0, 0), (0, spare))),
        )


def _renumbered(pairs: Sequence[tuple[Integers, Rows]], firsts: Sequence[int]) -> tuple[Integers, Rows]:
    rows = [rows + first for (_, rows), first in zip(pairs, firsts, strict=False)]
    return np.concatenate([keys for keys, _ in pairs]), np.concatenate(rows)
