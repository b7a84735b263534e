"""The whole path with a scripted provider: the model proposes, and our rules decide."""

import pytest

from benchmarks.service import Service, wait_until
from tests.support.memory import Memory, ok, refused, texts, triple
from tests.support.scripted_llm import BROKEN_JSON, CUT_OFF, Fault, ScriptedFact, ScriptedLlm

ACME = "Acme upgraded to Enterprise on a 2-year term, closed by Dana."
AT_ACME = ScriptedFact("Dana", "WORKS_AT", "Acme", "Dana works at Acme.")
FAULTS = {
    "timeout": Fault(delay_seconds=4),
    "429": Fault(status=429, headers={"Retry-After": "0"}),
    "500": Fault(status=500),
    "broken JSON": BROKEN_JSON,
    "cut off": CUT_OFF,
}


@pytest.fixture(scope="module")
def llm():
    with ScriptedLlm() as provider:
        yield provider


def serve(tmp_path_factory, llm, mode):
    settings = {"LLM_BASE_URL": llm.base_url, "LLM_MODEL": "scripted", "LLM_MODE": mode}
    return Service(
        tmp_path_factory.mktemp(mode), settings | {"LLM_MAX_ATTEMPTS": 1, "LLM_TIMEOUT_SECONDS": 3}
    )


@pytest.fixture(scope="module")
def service(tmp_path_factory, llm):
    with serve(tmp_path_factory, llm, "graphiti") as running:
        yield running


def tell(memory, llm, fact, **episode):
    llm.script_facts(fact)
    return memory.add(fact.text, **episode)


def test_only_what_the_episode_says_is_stored(memory, llm):
    llm.script_facts(
        ScriptedFact("Acme", "UPGRADED_TO", "Enterprise", "Acme upgraded to Enterprise."),
        ScriptedFact("Acme", "OWNS", "Globex", "Acme owns Globex."),
        ScriptedFact("Dana", "FIRED", "Acme", "Dana was fired for stealing from Acme."),
    )
    job = memory.add(ACME, tags=["sales"])
    stored = memory.http.get("/v1/facts").text + memory.http.get("/v1/entities").text
    assert "Acme upgraded to Enterprise." in texts(job["edges"])
    assert [word for word in ("Globex", "stealing", "FIRED") if word in stored] == []
    assert any("Globex" in rejection["text"] for rejection in job["rejected"])
    assert {(f["approved"], f["source"], *f["tags"]) for f in job["edges"]} == {
        (False, "observation", "sales")
    }
    assert job["usage"]["calls"] >= 2
    assert job["usage"]["input_tokens"] == 100 * job["usage"]["calls"]

    memory.delete(f"/v1/facts/{job['edges'][0]['uuid']}")
    assert memory.get(f"/v1/jobs/{job['uuid']}")["rejected"] == []


def test_when_nothing_is_left_the_text_stays_findable(memory, llm):
    llm.script_facts(ScriptedFact("Alice", "LIKES", "Bob", "Alice likes Bob."))
    memory.add(ACME)
    assert texts(memory.search("Who closed the upgrade?")) == [ACME]


def test_verbatim_facts_and_rules_call_no_model(memory, llm):
    calls = len(llm.requests)
    memory.add_fact("Dana works at Acme.")
    memory.add("Pay by transfer.", source="approved_rule")
    assert len(llm.requests) == calls


def test_a_paraphrase_leaves_an_approved_fact_approved_and_findable(memory, llm):
    (fact,) = tell(memory, llm, AT_ACME, tags=["hr"])["edges"]
    approved = memory.post(f"/v1/facts/{fact['uuid']}/approve")
    paraphrase = ScriptedFact("Dana", "WORKS_FOR", "Acme", "Dana works for Acme.", duplicates=AT_ACME.text)
    (again,) = tell(memory, llm, paraphrase)["edges"]
    assert again == approved | {"episode_count": 2, "episode_uuids": again["episode_uuids"]}
    assert memory.search("Dana's employer") == [again]
    assert not [
        word
        for word in ("xbucket", "once_approved", "valid_us")
        if any(word in r.prompt for r in llm.requests)
    ]


@pytest.mark.parametrize(
    ("source", "said_on", "outcome"),
    [
        ("observation", "2024-01-01", "ended"),
        ("user", "2024-01-01", "conflict"),
        ("observation", "2023-01-01", "conflict"),
    ],
    ids=["later", "higher authority", "equal dates"],
)
def test_a_contradiction_ends_a_fact_or_raises_a_conflict(memory, llm, source, said_on, outcome):
    old = memory.add_fact(triple("Acme", "CHOSE", "Basic"), source=source, reference_time="2023-01-01")
    unrelated = memory.add_fact(triple("Globex", "CHOSE", "Premium"), reference_time="2023-01-01")
    contradicted = [old["fact"], unrelated["fact"]]
    tell(
        memory,
        llm,
        ScriptedFact("Acme", "CHOSE", "Enterprise", "Acme chose Enterprise.", contradicts=contradicted),
        reference_time=said_on,
    )
    assert (memory.fact(old)["invalid_at"] is not None) is (outcome == "ended")
    assert len(memory.all("/v1/conflicts")) == (outcome == "conflict")
    assert memory.fact(unrelated) == unrelated


def test_a_restatement_does_not_attach_to_an_ended_fact(memory, llm):
    (ended,) = tell(memory, llm, AT_ACME)["edges"]
    memory.post(f"/v1/facts/{ended['uuid']}/invalidate")
    (again,) = tell(
        memory, llm, ScriptedFact("Dana", "WORKS_AT", "Acme", AT_ACME.text, duplicates=AT_ACME.text)
    )["edges"]
    assert (again["invalid_at"], again["episode_count"]) == (None, 1)


def test_a_summary_does_not_keep_deleted_text(memory, llm):
    tell(memory, llm, AT_ACME)
    secret = tell(memory, llm, ScriptedFact("Dana", "VISITED", "Zanzibar", "Dana visited Zanzibar."))
    assert "Zanzibar" in memory.entity("Dana")["summary"]
    memory.delete(f"/v1/episodes/{secret['episode_uuid']}")
    assert "Zanzibar" not in memory.http.get("/v1/entities").text


def test_a_written_summary_does_not_keep_an_ended_fact(memory, llm):
    tell(memory, llm, ScriptedFact("Dana", "VISITED", "Zanzibar", "Dana visited Zanzibar."))
    (works,) = tell(memory, llm, AT_ACME)["edges"]
    assert "Acme" in memory.entity("Dana")["summary"]
    memory.post(f"/v1/facts/{works['uuid']}/invalidate")
    assert memory.entity("Dana")["summary"] == "Dana visited Zanzibar."


def test_a_models_names_join_their_variants_and_hold_no_secret(memory, llm):
    tell(memory, llm, ScriptedFact("Peter Lund", "OWNS", "checkout-api", "Peter Lund owns checkout-api."))
    text = "Dr. Peter Lund restarted the Checkout API."
    tell(memory, llm, ScriptedFact("Dr. Peter Lund", "RESTARTED", "Checkout API", text))
    text = "Peter Lund has the password Zq81kLm."
    tell(memory, llm, ScriptedFact("Peter Lund", "HAS_PASSWORD", "Zq81kLm", text))
    labels = {entity["name"]: entity["labels"] for entity in memory.all("/v1/entities")}
    assert labels == {"Peter Lund": ["Person"], "checkout-api": ["Service"]}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_ends_in_a_retry(memory, llm, fault):
    llm.fail_next(FAULTS[fault])
    job = tell(memory, llm, AT_ACME)
    assert (job["attempts"], job["error"], texts(job["edges"])) == (2, None, [AT_ACME.text])


def test_a_lasting_fault_fails_visibly_blocks_nothing_and_can_be_retried(memory, llm):
    llm.script_facts(AT_ACME)
    llm.fail_next(Fault(status=401), FAULTS["broken JSON"], FAULTS["cut off"])
    job = ok(memory.http.post("/v1/episodes", json={"content": AT_ACME.text}), 202)
    later = memory.add_fact("Omar lives in Oslo.")
    (failed,) = wait_until(lambda: memory.all("/v1/jobs", status="failed"))
    assert (failed["uuid"], failed["attempts"], failed["usage"]["calls"]) == (job["uuid"], 3, 3)
    assert failed["error"]
    assert memory.all("/v1/facts") == [later]
    assert memory.get("/v1/group")["failed_jobs"] == 1

    retried = memory.post(f"/v1/jobs/{job['uuid']}/retry?wait=true")
    assert (retried["status"], texts(retried["edges"])) == ("done", [AT_ACME.text])
    refused(memory.http.post(f"/v1/jobs/{job['uuid']}/retry"), 409, "conflict")


def test_deleting_a_running_job_takes_its_episode_and_commits_nothing(memory, llm):
    llm.script_facts(AT_ACME)
    llm.fail_next(Fault(delay_seconds=1.5))
    job = ok(memory.http.post("/v1/episodes", json={"content": AT_ACME.text}), 202)
    wait_until(lambda: memory.all("/v1/jobs", status="running"))
    memory.delete(f"/v1/jobs/{job['uuid']}")
    later = memory.add_fact("Omar lives in Oslo.")
    assert memory.all("/v1/facts") == [later]
    assert memory.get("/v1/group")["episode_count"] == 1


def test_compact_mode_makes_one_call_and_follows_plain_changes(tmp_path_factory, llm):
    with serve(tmp_path_factory, llm, "compact") as compact:
        memory = Memory(compact, "compact")
        first = tell(memory, llm, ScriptedFact("Dana", "LIVES_IN", "Oslo", "Dana lives in Oslo."))
        tell(memory, llm, ScriptedFact("Dana", "MOVED_TO", "Rome", "Dana moved to Rome."))
        assert first["usage"]["calls"] == 1
        assert memory.fact(first["edges"][0])["invalid_at"] is not None


def test_a_models_facts_change_by_slot_unless_they_are_reported(memory, llm):
    oslo = ScriptedFact("Dana", "LIVES_IN", "Oslo", "Dana lives in Oslo.")
    rome = ScriptedFact("Dana", "MOVED_TO", "Rome", "Dana moved to Rome.")
    lima = ScriptedFact("Dana", "MOVED_TO", "Lima", "Dana moved to Lima.")
    (home,) = tell(memory, llm, oslo, reference_time="2024-01-01")["edges"]
    for said in ('Omar wrote: "Dana moved to Lima."', "Omar heard that Dana moved to Lima."):
        llm.script_facts(lima)
        job = memory.add(said, reference_time="2024-02-01")
        assert memory.fact(home)["status"] == "current", texts(job["edges"])
    (move,) = tell(memory, llm, rome, reference_time="2024-03-01")["edges"]
    assert memory.fact(home)["superseded_by"] == move["uuid"]
