"""Moving a group to another embedder, by `memory-sidecar reembed` or by an import."""

import pytest

from benchmarks.calls import load, wait_for_jobs
from benchmarks.corpus import Corpus
from benchmarks.service import Service
from tests.support import migration
from tests.support.exports import copy, export, upload
from tests.support.memory import Memory, ok, refused, texts
from tests.support.sample_group import RULE, everything
from tests.support.word_embedder import DIMENSION, WordEmbedder


@pytest.fixture(scope="module")
def words():
    with WordEmbedder() as embedder:
        yield embedder


@pytest.fixture(scope="module")
def other_service(service, words, tmp_path_factory):
    """On the same store, with the other embedder. It has no worker, which would take every test's jobs."""
    settings = words.settings | {"FALKORDB_URL": f"unix://{service.socket}"}
    with Service(tmp_path_factory.mktemp("words"), settings, ("serve", "--no-worker")) as running:
        running.data_dir = service.data_dir  # Where tests look for the store's socket.
        yield running


def search(memory):
    return memory.http.post("/v1/facts/search", json={"query": "Who approves invoices?"})


def test_an_import_embeds_again_for_another_embedder(sample, exported, other_service, memory):
    target = Memory(other_service, memory.group_id)
    assert ok(upload(target, exported))["reembedded"] is True
    assert everything(target, ()) == everything(sample, ())
    assert texts(target.search("refunds need approval"))[0] == RULE


def test_a_killed_move_refuses_searches_and_goes_on_where_it_stopped(
    service, other_service, words, new_memory
):
    corpus, old = Corpus(600), new_memory()
    new = Memory(other_service, old.group_id)
    load(old.http, corpus.episodes())
    old.post("/v1/communities/build?wait=true")
    before = everything(old, ())
    assert "reembed" in refused(search(new), 409, "conflict")

    command = ("reembed", old.group_id, "--pause-seconds", "0")
    words.stall_after = len(words.embedded) + len(before["entities"]) + 300
    process = migration.launch(service, *command, **words.settings)
    try:
        assert words.stalled.wait(180)
    finally:
        migration.kill(service, process, f"jobs:{old.group_id}")
        words.stall_after = None
    for memory in (old, new):
        assert "has not finished" in refused(search(memory), 409, "conflict")
        refused(memory.http.post("/v1/episodes", json={"content": "Dana joined Acme."}), 409, "conflict")
    assert everything(old, ()) == before
    rescued = new_memory()
    assert ok(upload(rescued, export(old)))["reembedded"] is True

    words.embedded.clear()
    output = migration.run(service, *command, **words.settings)
    assert "Embedding facts" in output
    assert "now uses words (96 dimensions)" in output
    left = len(before["facts"]) - 249 + len(before["communities"])
    assert len(words.embedded) == 1 + left  # One text measures the dimension.

    assert "reembed" in refused(search(old), 409, "conflict")
    fresh = Memory(other_service, new_memory().group_id)
    copy(new, fresh)
    for fact in (before["facts"][0], before["facts"][100], before["facts"][-1]):
        assert fact["fact"] in texts(new.search(fact["fact"]))
    assert everything(new, ()) == everything(fresh, ()) == before
    assert vector_counts(new) == {
        "fact": len(before["facts"]),
        "name": len(before["entities"]) + len(before["communities"]),
    }


def vector_counts(memory):
    """Of the other embedder's size."""
    vector = f"vecf32({[1] * DIMENSION})"
    counts = {}
    ((counts["fact"],),) = memory.cypher(
        f"MATCH ()-[e:RELATES_TO]->() RETURN count(vec.cosineDistance(e.fact_embedding, {vector}))"
    )
    ((counts["name"],),) = memory.cypher(
        "MATCH (n) WHERE n:Entity OR n:Community"
        f" RETURN count(vec.cosineDistance(n.name_embedding, {vector}))"
    )
    return counts


def test_jobs_that_failed_on_the_wrong_embedder_run_after_the_move(service, other_service, memory):
    job = ok(
        Memory(other_service, memory.group_id).http.post("/v1/episodes?wait=true", json={"content": RULE})
    )
    assert job["status"] == "failed"
    assert "now uses" in migration.run(service, "reembed", "--group", memory.group_id, "--pause-seconds", "0")
    wait_for_jobs(memory.http)
    assert texts(memory.search("refunds")) == [RULE]
