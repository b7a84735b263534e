import re

from benchmarks.calls import submit, wait_for_jobs
from benchmarks.service import wait_until
from tests.support.memory import store_client, triple


def embedded_texts(memory):
    return float(re.search(r"^memory_embedded_texts_total (.+)$", memory.http.get("/metrics").text, re.M)[1])


def test_the_next_batch_is_embedded_during_a_commit_and_not_again(memory):
    facts = [triple("Pump", "READS", "Gauge", content=f"Reading {number}.") for number in range(600)]
    facts[590]["content"] = "The kitten sleeps on the sofa."
    before = embedded_texts(memory)
    episodes = [{"content": "A log.", "external_facts": facts[n : n + 50]} for n in range(0, 600, 50)]
    store, export_lock = store_client(memory.service), f"memory:lease:snapshot:{memory.group_id}"
    store.set(export_lock, "held", ex=50)  # The first commit waits for it.
    submit(memory.http, episodes)
    wait_until(lambda: embedded_texts(memory) - before >= 500, 45, "the second batch's vectors")
    assert memory.get("/v1/group")["fact_count"] == 0
    store.delete(export_lock)
    wait_for_jobs(memory.http, 60)
    assert 602 <= embedded_texts(memory) - before < 700  # The service is shared.
    assert memory.get("/v1/group")["fact_count"] == 600
    assert memory.search("cat napping couch")[0]["fact"] == "The kitten sleeps on the sofa."
