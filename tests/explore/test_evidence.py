import random

from hypothesis import given
from hypothesis import strategies as st

from app.text.excerpts import excerpt_of, surroundings
from tests.support.memory import refused, triple

FACT = triple("Acme", "PAYS", "by transfer")


def evidence(memory, *facts, **options):
    return memory.post("/v1/evidence", edge_uuids=[fact["uuid"] for fact in facts], **options)


def test_an_excerpt_is_an_exact_slice_around_the_passage(memory):
    content = "🙂 東京 café. " * 400 + FACT["content"] + " Später 🙂 mehr." * 400
    (fact,) = memory.add(content, external_facts=[FACT], name="Call", source_description="phone")["edges"]
    (episode,) = evidence(memory, fact, max_excerpt_chars=120)["evidence"][0]["episodes"]
    excerpt = episode["excerpt"]
    assert excerpt in content and 100 < len(excerpt) <= 120 and episode["truncated"]
    assert excerpt[episode["passage_start"] : episode["passage_end"]] == FACT["content"]
    assert episode["passage_start"] > 30
    assert (episode["name"], episode["source_description"]) == ("Call", "phone")


def test_text_of_several_bytes_a_character_keeps_its_end(memory):
    """FalkorDB's `substring` reads on past such text, so what it cuts depends on the memory behind it."""
    rng = random.Random(1)
    said = [f"Note {n}: " + "".join(rng.choices("éö日本語🙂", k=rng.randint(5, 300))) for n in range(100)]
    jobs = memory.add_all({"content": text, "external_facts": [{"content": text}]} for text in said)
    for text, job in zip(said, jobs, strict=True):
        (episode,) = evidence(memory, *job["edges"], max_excerpt_chars=1000)["evidence"][0]["episodes"]
        assert (episode["excerpt"], episode["passage_end"], episode["truncated"]) == (text, len(text), False)


def test_episodes_come_by_authority_then_newest_first(memory):
    said = [
        ("observation", "2025-04-01"),
        ("user", "2025-05-01"),
        ("observation", "2025-07-01"),
        ("user", "2025-06-01"),
    ]
    for source, date in said:
        fact = memory.add_fact(FACT, source=source, reference_time=date)
    (item,) = evidence(memory, fact)["evidence"]
    assert (item["fact"], item["episode_count"]) == (FACT["content"], 4)
    assert [(e["source"], e["reference_time"][:10]) for e in item["episodes"]] == [said[3], said[1], said[2]]
    assert {(e["excerpt"], e["truncated"]) for e in item["episodes"]} == {(FACT["content"], False)}


def test_a_revoked_rule_ranks_as_an_observation(memory):
    fact = memory.add_fact(FACT, source="approved_rule")
    memory.add_fact(FACT, source="user")
    first = evidence(memory, fact)["evidence"][0]["episodes"][0]
    memory.post(f"/v1/facts/{fact['uuid']}/revoke")
    assert (first["source"], evidence(memory, fact)["evidence"][0]["episodes"][0]["source"]) == (
        "approved_rule",
        "user",
    )


def test_facts_keep_request_order_and_another_groups_are_missing(memory, new_memory):
    rule = memory.add_fact(triple("Acme", "NEEDS", "an order", source="approved_rule"))
    plain, foreign = memory.add_fact(FACT), new_memory().add_fact(FACT)
    reply = evidence(memory, plain, foreign, rule, plain, foreign["source_entity"])
    assert [item["edge_uuid"] for item in reply["evidence"]] == [plain["uuid"], rule["uuid"]]
    assert reply["missing_edge_uuids"] == [foreign["uuid"], foreign["source_entity"]["uuid"]]


def test_the_uuid_of_an_entity_or_episode_is_refused(memory):
    fact = memory.add_fact(FACT)
    for uuid, what in ((fact["source_entity"]["uuid"], "entity"), (fact["episode_uuids"][0], "episode")):
        response = memory.http.post("/v1/evidence", json={"edge_uuids": [fact["uuid"], uuid]})
        detail = refused(response, 422, "invalid_request")
        assert f"edge_uuids[1] is the uuid of an {what}, and fact uuids are wanted" in detail


@given(st.text("ab \n東", min_size=1, max_size=120), st.integers(1, 40), st.data())
def test_the_surroundings_give_the_same_excerpt_as_the_whole_episode(content, max_chars, data):
    start = data.draw(st.integers(0, len(content) - 1))
    end = data.draw(st.integers(start + 1, len(content)))
    excerpt, part = excerpt_of(content, start, end, max_chars), surroundings(start, max_chars)
    assert excerpt == excerpt_of(
        content[part.start : part.stop], start - part.start, end - part.start, max_chars
    )
    assert len(excerpt.text) <= max_chars and content[start - excerpt.passage_start :].startswith(
        excerpt.text
    )
    assert excerpt.text[excerpt.passage_start : excerpt.passage_end] == content[start:end][:max_chars]
    assert excerpt.truncated == (len(content) > max_chars)
