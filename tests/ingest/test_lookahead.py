import re

from tests.support.memory import triple


def embedded_texts(memory):
    return float(re.search(r"^memory_embedded_texts_total (.+)$", memory.http.get("/metrics").text, re.M)[1])


def test_a_bulk_of_several_batches_embeds_each_text_once_and_gives_each_fact_its_own_vector(memory):
    facts = [triple("Pump", "READS", "Gauge", content=f"Reading {number}.") for number in range(600)]
    facts[590]["content"] = "The kitten sleeps on the sofa."
    before = embedded_texts(memory)
    memory.add_all({"content": "A log.", "external_facts": facts[n : n + 50]} for n in range(0, 600, 50))
    assert 602 <= embedded_texts(memory) - before < 700  # The service is shared.
    assert memory.get("/v1/group")["fact_count"] == 600
    assert memory.search("cat napping couch")[0]["fact"] == "The kitten sleeps on the sofa."
