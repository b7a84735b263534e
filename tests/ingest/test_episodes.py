import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.service import wait_until
from tests.support.memory import ok, refused, state, texts, triple


def links(job):
    return {
        (fact["source_entity"]["name"], fact["relation"], fact["target_entity"]["name"])
        for fact in job["edges"]
    }


def test_an_episode_is_readable_at_its_202_and_becomes_facts(memory):
    content = "  Dana works at Acme.\r\n\tShe reports to Omar.  "
    job = ok(memory.http.post("/v1/episodes", json={"content": content, "tags": [" HR ", "hr"]}), 202)
    episode = memory.get(f"/v1/episodes/{job['episode_uuid']}")
    assert (episode["content"], episode["tags"], episode["agent_id"], episode["name"]) == (
        content,
        ["hr"],
        "admin",
        None,
    )

    wait_until(lambda: memory.get(f"/v1/jobs/{job['uuid']}")["status"] == "done")
    done = memory.get(f"/v1/jobs/{job['uuid']}")
    assert links(done) == {("Dana", "WORKS_AT", "Acme"), ("Dana", "REPORTS_TO", "Omar")}
    assert (done["attempts"], done["error"], len(done["nodes"])) == (1, None, 3)
    assert memory.all("/v1/jobs", status="done") == [done]


def test_messages_and_json_are_extracted(memory):
    message = memory.add("Hi! I live in Lisbon.", kind="message", speaker="Dana")
    assert links(message) == {("Dana", "LIVES_IN", "Lisbon")}
    memory.add(json.dumps({"name": "Globex", "headquarters": "Osaka"}), kind="json")
    assert "Osaka" in memory.search("Globex headquarters")[0]["fact"]
    assert memory.add("Hello! Thanks.", kind="message", speaker="Dana")["edges"] == []


def test_a_rule_is_one_approved_fact_word_for_word(memory):
    rule = "Never pay Acme by card.  Use a bank transfer.\nAsk Dana first."
    (fact,) = memory.add(rule, source="approved_rule")["edges"]
    assert (fact["fact"], fact["approved"], fact["source"]) == (rule, True, "approved_rule")


def test_external_facts_are_stored_as_given(memory):
    refs = [{"system": "crm", "id": "42"}]
    stated = triple(
        "Acme",
        "upgraded to",
        "Enterprise",
        confidence=0.25,
        source="user",
        external_refs=refs,
        subject_labels=["Company"],
    )
    job = memory.add(
        "Nothing here about Globex is extracted.", external_facts=[stated], reference_time="2025-01-01"
    )
    (fact,) = job["edges"]
    assert links(job) == {("Acme", "UPGRADED_TO", "Enterprise")}
    assert (fact["confidence"], fact["source"], fact["external_refs"]) == (0.25, "user", refs)
    assert fact["valid_at"] == "2025-01-01T00:00:00Z"
    assert memory.entity("Acme")["labels"] == ["Company"]


@pytest.mark.parametrize(
    ("fact", "ends"),
    [
        ({"content": "Dana called Omar."}, ("Dana", "Omar")),
        ({"content": "Dana is asleep."}, ("Dana", "Dana")),
        ({"content": "Dana called Omar.", "object": "Dana"}, ("Omar", "Dana")),
        ({"content": "it is overdue", "subject": "The bill"}, ("The bill", "The bill")),
    ],
)
def test_missing_ends_come_from_the_text(memory, fact, ends):
    stored = memory.add_fact(fact)
    assert (stored["source_entity"]["name"], stored["target_entity"]["name"]) == ends


def test_names_that_differ_in_case_spacing_or_form_are_one_entity(memory):
    spellings = ["Café  Noir", " CAFE\u0301 NOIR", "ｃafé\u00a0noir"]
    for number, name in enumerate([*spellings, "Cafe Noir"]):
        memory.add_fact(triple(name, "SERVES", f"Dish {number}"))
    assert [e["name"] for e in memory.all("/v1/entities") if "Dish" not in e["name"]] == [
        "Café Noir",
        "Cafe Noir",
    ]


def test_a_short_name_joins_its_full_one_only_while_that_is_unambiguous(memory):
    memory.add("Dana Whitfield works at Acme.")
    assert ("Dana Whitfield", "REPORTS_TO", "Omar") in links(memory.add("Dana reports to Omar."))
    memory.add("Dana Kowalski works at Globex.")
    assert ("Dana", "LIVES_IN", "Oslo") in links(memory.add("Dana lives in Oslo."))


def test_an_external_id_makes_a_retry_safe(memory):
    body = {"content": "Dana works at Acme.", "external_id": "note-1"}
    with ThreadPoolExecutor(8) as pool:
        jobs = list(pool.map(lambda _: memory.add(**body), range(8)))
    assert len({job["uuid"] for job in jobs}) == 1
    assert memory.get("/v1/group")["episode_count"] == 1

    changed = body | {"content": "Dana works at Globex."}
    assert "replace" in refused(memory.http.post("/v1/episodes", json=changed), 409, "conflict")
    bulk = {"episodes": [{"content": "New."}, changed]}
    refused(memory.http.post("/v1/episodes/bulk", json=bulk), 409, "conflict")
    assert memory.get("/v1/group")["episode_count"] == 1


def test_a_replacement_keeps_what_it_repeats_and_drops_the_rest(memory):
    kept, _ = memory.add("Dana works at Acme. Omar lives in Oslo.", external_id="doc")["edges"]
    memory.post(f"/v1/facts/{kept['uuid']}/approve")
    second = memory.add("Dana works at Acme. Omar lives in Rome.", external_id="doc", replace=True)

    facts = memory.all("/v1/facts")
    assert texts(facts) == ["Dana works at Acme.", "Omar lives in Rome."]
    assert (facts[0]["uuid"], facts[0]["approved"], facts[0]["episode_uuids"]) == (
        kept["uuid"],
        True,
        [second["episode_uuid"]],
    )
    assert [episode["uuid"] for episode in memory.all("/v1/episodes")] == [second["episode_uuid"]]
    assert "Oslo" not in memory.http.get("/v1/entities").text
    assert memory.add("Dana works at Acme. Omar lives in Rome.", external_id="doc")["uuid"] == second["uuid"]


def test_replacing_a_state_reopens_what_it_had_ended(memory):
    oslo = memory.add_fact(state("Omar", "LIVES_IN", "Oslo", "2020-01-01"))
    memory.add_fact(state("Omar", "LIVES_IN", "Rome", "2021-01-01"), external_id="move")
    memory.add_fact(state("Omar", "LIVES_IN", "Rome", "2022-01-01"), external_id="move", replace=True)
    assert memory.fact(oslo)["invalid_at"] == "2022-01-01T00:00:00Z"
    assert memory.get("/v1/group")["fact_count"] == 2


def test_a_bulk_is_applied_in_order(memory):
    versions = [
        {"content": f"Version {n} is current.", "external_id": "v", "replace": True} for n in range(3)
    ]
    states = [
        {"content": city, "external_facts": [triple("Dana", "LIVES_IN", city, exclusive=True)]}
        for city in ("Oslo", "Rome")
    ]
    jobs = memory.add_all([*versions, versions[-1], *states])
    assert jobs[2]["uuid"] == jobs[3]["uuid"]
    current = [fact for fact in memory.all("/v1/facts") if fact["invalid_at"] is None]
    assert texts(current) == ["Version 2 is current.", "Dana lives in Rome."]


def test_the_largest_episodes_are_stored_whole(memory):
    filler = " ".join(f"Depot {n} shipped crate {n * 7} to Harbour {n % 50}." for n in range(500))
    content = f"{filler} {'x' * 170_000}"[:199_960] + ". The vault code word is marzipan."
    job = ok(memory.http.post("/v1/episodes", json={"content": content}), 202)
    wait_until(lambda: memory.get("/v1/group")["pending_jobs"] == 0, 180)
    assert memory.get(f"/v1/episodes/{job['episode_uuid']}")["content"] == content
    assert "marzipan" in memory.search("vault code word")[0]["fact"]


def test_without_read_a_caller_sees_only_its_own_jobs_and_no_facts(memory):
    theirs = memory.add("Dana works at Acme.")
    writer = memory.as_agent("write", agent_id="writer")
    own = writer.add("Dana works at Acme.")
    assert (own["nodes"], own["edges"]) == ([], [])
    assert writer.all("/v1/jobs") == [own]
    refused(writer.http.get(f"/v1/jobs/{theirs['uuid']}"), 404, "not_found")
    assert len(memory.get(f"/v1/jobs/{own['uuid']}")["edges"]) == 1
