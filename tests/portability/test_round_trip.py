"""An import gives back what was exported."""

import threading

from benchmarks.calls import load, wait_for_jobs
from benchmarks.corpus import Corpus
from tests.support.exports import copy, export, records, upload
from tests.support.memory import ok, refused, store_client, texts, triple
from tests.support.sample_group import NOTE, everything


def test_another_group_gets_all_that_callers_can_see(sample, exported, memory):
    before = everything(sample)
    result = ok(upload(memory, exported))
    assert everything(memory) == before == everything(sample)
    assert len(before["conflicts"]) == 1
    assert result["fact_count"] == len(before["facts"]) > 8
    assert result["reembedded"] is False
    assert {fact["group_id"] for fact in memory.all("/v1/facts")} == {memory.group_id}


def test_exporting_the_copy_gives_the_same_records_and_vectors(sample, exported, memory):
    ok(upload(memory, exported))
    again = export(memory).replace(memory.group_id.encode(), sample.group_id.encode())
    assert records(again)[1:] == records(exported)[1:]
    assert all(line["vector"] for line in records(again) if line["type"] == "fact")


def test_facts_with_the_same_text_each_keep_their_own_vector(memory, new_memory):
    for number, beside in enumerate(
        ([], ["The harbour cranes lifted forty containers before dawn on Monday."])
    ):
        paid = triple("Acme", "PAID", "Globex", external_refs=[{"system": "bank", "id": str(number)}])
        memory.add_facts(paid, *beside)
    copy(memory, target := new_memory())
    vectors = "MATCH ()-[e:RELATES_TO {name: 'PAID'}]->() RETURN e.fact_embedding ORDER BY e.seq"
    first, second = memory.cypher(vectors)
    assert first != second  # The quantised model's output depends a little on the rest of its batch.
    assert target.cypher(vectors) == [first, second]


def test_external_ids_still_recognise_a_retry(sample, exported, memory):
    ok(upload(memory, exported))
    assert memory.add(**NOTE, session_id="call-1")["uuid"] == sample.all("/v1/jobs")[0]["uuid"]
    refused(memory.http.post("/v1/episodes", json={**NOTE, "content": "Another body."}), 409, "conflict")
    assert memory.add("The id of a deleted episode is free.", external_id="gone")


def test_the_copy_can_be_changed_down_to_nothing_and_restored_again(sample, exported, memory):
    ok(upload(memory, exported))
    (conflict,) = memory.all("/v1/conflicts")
    memory.post(f"/v1/conflicts/{conflict['uuid']}/resolve", keep=memory.search("Dana Bergen")[0]["uuid"])
    memory.add_fact(triple("dana", "KNOWS", "william"))
    assert len(memory.all("/v1/entities")) == len(sample.all("/v1/entities"))
    memory.delete("/v1/ontology")
    for episode in memory.all("/v1/episodes"):
        memory.delete(f"/v1/episodes/{episode['uuid']}")
    assert memory.cypher("MATCH (n) WHERE NOT n:MemoryJob AND NOT n:MemoryGroup RETURN labels(n)") == []
    ok(upload(memory, exported))
    assert everything(memory) == everything(sample)


def test_deleted_text_is_not_exported(exported):
    assert b"under the mat" not in exported


def test_an_empty_group_exports_and_imports_without_being_created(service, memory, new_memory):
    target = new_memory()
    assert copy(memory, target)["fact_count"] == 0
    with store_client(service) as store:
        assert not store.exists(memory.group_id, target.group_id)


def test_a_group_with_growth_indexes_gives_the_same_search_results(memory, new_memory):
    corpus, target = Corpus(600), new_memory()
    load(memory.http, corpus.episodes())
    copy(memory, target)
    queries = corpus.queries(10)
    assert everything(target, queries) == everything(memory, queries)
    indexes = "CALL db.indexes() YIELD label, types RETURN label, types ORDER BY label"
    assert target.cypher(indexes) == memory.cypher(indexes)


def test_searches_give_the_same_results_after_an_import(memory, new_memory):
    corpus, target = Corpus(600), new_memory()
    load(memory.http, corpus.episodes())
    for fact in memory.all("/v1/facts", limit=1000)[10:200:20]:  # Moves these to the end of the indexes.
        memory.post(f"/v1/facts/{fact['uuid']}/approve")
    copy(memory, target)
    for query in corpus.queries(20):
        own, copied = (
            [fact["uuid"] for fact in group.search(query, exact=group is memory)]
            for group in (memory, target)
        )
        assert own == copied != []
    target.delete("/v1/group")


def test_exports_of_a_busy_group_are_consistent_and_hold_every_accepted_episode(memory, new_memory):
    accepted, stop = [], threading.Event()

    def write():
        with memory.service.client(memory.group_id) as client:
            while not stop.is_set():
                fact = triple(f"Person {len(accepted)}", "KNOWS", "Dana")
                body = {"content": fact["content"], "external_facts": [fact], "tags": ["busy"]}
                ok(client.post("/v1/episodes", json=body), 202)
                accepted.append(fact["content"])

    def curate():
        with memory.service.client(memory.group_id) as client:
            while not stop.is_set():
                for verb in ("approve", "revoke"):
                    ok(client.post(f"/v1/facts/{toggled['uuid']}/{verb}"))

    toggled = memory.add_fact(triple("Dana", "LIKES", "tea"))
    writers = [threading.Thread(target=work) for work in (write, curate)]
    for writer in writers:
        writer.start()
    try:
        snapshots = [(list(accepted), export(memory)) for _ in range(8)]
        assert all(writer.is_alive() for writer in writers)
    finally:
        stop.set()
        for writer in writers:
            writer.join()
    assert snapshots[-1][0]
    for acknowledged, content in snapshots[-3:]:
        target = new_memory()
        ok(upload(target, content))
        wait_for_jobs(target.http)
        facts = target.all("/v1/facts")
        assert set(acknowledged) <= set(texts(facts))
        assert len(facts) == target.get("/v1/group")["episode_count"]
