"""However a scan goes about it, it finds what comparing the query with every row finds."""

from functools import cache

import numpy as np
import pytest

from app.search import scan, table
from app.search.scan import Scan
from app.search.table import Batch, Needle, Table
from app.store.graph.rank_features import quantised

DIMENSION, SIZE = 96, 3_000


def vectors_of(count, seed, *, topics=12):
    """Return unit vectors around a few topics, as real ones are, with some exact repeats."""
    rng = np.random.default_rng(seed)
    centres = np.random.default_rng(0).normal(size=(topics, DIMENSION))
    vectors = rng.normal(size=(count, topics)) ** 3 @ centres + rng.normal(size=(count, DIMENSION))
    vectors[::9] = vectors[0]
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def extended(before, vectors):
    rows = np.stack(list(map(quantised, vectors)))
    seqs, no_pairs = len(before) + 1 + np.arange(len(rows)), (np.empty(0, np.int64), np.empty(0, np.int32))
    scales = (1 / np.linalg.norm(rows.astype(np.float64), axis=1)).astype(np.float32)
    batch = Batch(seqs, rows, scales, np.empty((len(rows), 0)), no_pairs, no_pairs, np.empty((3, 0)))
    return before.updated([], [batch])


@pytest.fixture(autouse=True)
def small_tables_get_a_sketch(monkeypatch):
    monkeypatch.setattr(table, "_ROWS_FOR_SKETCH", 1_000)


@cache
def table_of(kind):
    plain = extended(Table.empty(DIMENSION, 0), vectors_of(SIZE, 1, topics=500 if kind == "diffuse" else 12))
    if kind == "plain":
        return plain
    return extended(plain.sketched(), vectors_of(200, 2, topics=40)) if kind == "grown" else plain.sketched()


@pytest.mark.parametrize("every", [1, 2, 7, 40, 1_500])
@pytest.mark.parametrize("rows_for_threads", [1, 10_000])
@pytest.mark.parametrize("kind", ["plain", "sketched", "grown", "diffuse"])
async def test_a_scan_finds_exactly_the_nearest_admitted_rows(monkeypatch, kind, rows_for_threads, every):
    monkeypatch.setattr(scan, "_ROWS_FOR_THREADS", rows_for_threads)
    rows = table_of(kind)
    admitted, lane = np.arange(len(rows)) % every == 0, np.arange(5, len(rows), 5, dtype=np.int32)
    for query in (*vectors_of(8, 1), *vectors_of(4, 3, topics=40)):
        cosines, found = rows.cosines(Needle.of(query), slice(len(rows))), Scan(rows, query)
        nearest = await found.nearest(admitted, 20)
        assert sorted(nearest) == sorted(rows.best(np.where(admitted, cosines, -np.inf), 20))
        assert sorted(found.nearest_of(lane, 6)) == sorted(rows.best_of(lane, cosines[lane], 6))
        assert (found[lane] == cosines[lane]).all()


def test_a_sketch_bounds_every_cosine_and_rules_most_rows_out():
    rows, left = table_of("sketched"), []
    for query in vectors_of(40, 4):
        needle = Needle.of(query)
        cosines = rows.cosines(needle, slice(SIZE))
        values, margin = rows.sketch.ceilings(needle.unit_vector, SIZE)
        assert (cosines <= values + margin).all()
        left.append(np.mean(values + margin >= np.sort(cosines)[-10]))
    assert np.median(left) < 0.1


def test_a_sketch_is_made_again_only_after_much_growth_and_holds_no_erased_row():
    first = table_of("sketched")
    assert first.byte_count > table_of("plain").byte_count
    assert extended(first, vectors_of(100, 5)).sketched().sketch is first.sketch
    assert extended(first, vectors_of(600, 5)).sketched().sketch.row_count == SIZE + 600
    assert first.updated([1, 2], []).compacted().sketched().sketch.row_count == SIZE - 2
