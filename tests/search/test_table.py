"""A table that followed any changes equals one built from what is left."""

import base64
import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from app.search.postings import keys_of
from app.search.table import Batch, Needle, Table
from app.store.graph.rank_features import packed, quantised
from app.store.records.index_rows import IndexRows

WORDS = ["ash", "birch", "cedar"]
DIMENSION = 16
records = st.tuples(st.integers(0, 4), st.sets(st.sampled_from(WORDS), min_size=1))
commits = st.lists(st.dictionaries(st.integers(1, 30), st.none() | records, max_size=12), max_size=8)


def vector_of(number):
    vector = np.random.default_rng(number).normal(size=DIMENSION).astype(np.float32)
    return vector / np.linalg.norm(vector)


def batches(stored):
    columns = [
        (str(seq), packed(vector_of(number)), "[]", " ".join(words), "x", json.dumps([[7, number]]))
        for seq, (number, words) in stored.items()
    ]
    return [Batch.decode(IndexRows(*map("|".join, zip(*columns, strict=True))))] if columns else []


def seen(table):
    def seqs(rows):
        return sorted(table.seqs[rows[table.alive[rows]]].tolist())

    rows, _, values = table.numbers
    numbers = {
        table.seqs[int(row)]: value for row, value in zip(rows, values, strict=True) if table.alive[int(row)]
    }
    cosines = table.cosines(Needle.of(vector_of(0)), slice(len(table)))
    nearest = table.best(np.where(table.alive, cosines, -np.inf), 3)
    return [seqs(rows) for rows in table.terms.each(keys_of(WORDS))], seqs(nearest), numbers


@given(commits)
def test_updates_and_compaction_leave_no_trace(changes):
    table, stored = Table.empty(DIMENSION, 0), {}
    for change in changes:
        earlier, as_it_was = table, seen(table)
        table = table.updated(list(change), batches({seq: new for seq, new in change.items() if new}))
        stored = {seq: record for seq, record in (stored | change).items() if record}
        assert seen(earlier) == as_it_was
    expected = seen(Table.empty(DIMENSION, 0).updated([], batches(stored)))
    assert seen(table) == seen(table.compacted()) == expected
    assert expected[0] == [
        sorted(seq for seq, (_, words) in stored.items() if word in words) for word in WORDS
    ]
    assert len(table.compacted()) == len(stored)


def test_a_scan_finds_the_true_nearest_with_true_cosines():
    vectors = np.stack([vector_of(number) for number in range(3_000)])
    table = Table.empty(DIMENSION, 0).updated([], batches({n + 1: (n, {"ash"}) for n in range(len(vectors))}))
    cosines, true = table.cosines(Needle.of(vectors[5]), slice(len(table))), vectors @ vectors[5]
    assert np.abs(cosines - true).max() < 0.01
    assert set(table.best(cosines, 10)) == set(np.argsort(-cosines)[:10])
    assert set(np.argsort(-true)[:10]) <= set(table.best(cosines, 20))


def test_a_vector_packs_the_same_after_the_store_has_rounded_it():
    for vector in map(vector_of, range(200)):
        assert base64.b64decode(packed(vector.round(5))) == quantised(vector).tobytes()
