import pytest

from tests.curation.test_erasure import everything_in
from tests.support.memory import ok, refused, texts, triple

NO_POLICY = {"max_facts": None, "retention_days": None, "redact": []}


def set_policy(memory, **policy):
    return ok(memory.http.put("/v1/group/policy", json=policy))


def test_a_policy_is_replaced_whole_audited_and_deleted_with_its_group(memory):
    assert memory.get("/v1/group/policy") == NO_POLICY
    assert set_policy(memory, max_facts=5, redact=["cards"]) == NO_POLICY | {
        "max_facts": 5,
        "redact": ["cards"],
    }
    set_policy(memory, retention_days=30)
    assert memory.as_agent("read").get("/v1/group/policy") == NO_POLICY | {"retention_days": 30}
    assert [event["action"] for event in memory.all("/v1/audit")] == ["policy_changed"] * 2
    memory.delete("/v1/group")
    assert memory.get("/v1/group/policy") == NO_POLICY


@pytest.mark.parametrize("policy", [{"max_facts": -1}, {"retention_days": 0}, {"redact": ["names"]}])
def test_a_bad_policy_names_its_field(memory, policy):
    assert next(iter(policy)) in refused(
        memory.http.put("/v1/group/policy", json=policy), 422, "invalid_request"
    )


def test_a_full_group_refuses_writes_while_reads_and_deletions_go_on(memory):
    set_policy(memory, max_facts=2)
    first = memory.add_fact("Dana likes tea.", external_id="tea")
    two = {"content": "Two.", "external_facts": [{"content": "Omar rows."}, {"content": "Omar sails."}]}
    assert "max_facts of 2" in refused(memory.http.post("/v1/episodes", json=two), 409, "quota_exceeded")
    second = memory.add_fact("Omar likes coffee.")

    refused(memory.http.post("/v1/episodes", json={"content": "Ann likes milk."}), 409, "quota_exceeded")
    reworded = memory.http.patch(f"/v1/facts/{first['uuid']}", json={"content": "Dana likes mate."})
    refused(reworded, 409, "quota_exceeded")
    assert memory.add_fact("Dana likes tea.", external_id="tea") == first  # A retry is no new write.
    memory.post(f"/v1/facts/{first['uuid']}/approve")
    assert texts(memory.search("tea"))[0] == "Dana likes tea."

    memory.delete(f"/v1/facts/{second['uuid']}")
    memory.add_fact("Ann likes milk.")


def test_queued_jobs_fail_once_the_group_is_full_and_can_be_retried(memory):
    set_policy(memory, max_facts=1)
    # Each is long enough to have a commit of its own.
    episodes = [{"content": f"{name} works at Acme." + " " * 25_000} for name in ("Dana", "Omar")]
    done, failed = memory.post("/v1/episodes/bulk?wait=true", episodes=episodes)["jobs"]
    assert (done["status"], failed["status"]) == ("done", "failed")
    assert "max_facts" in failed["error"]
    set_policy(memory)
    assert memory.http.post(f"/v1/jobs/{failed['uuid']}/retry?wait=true").json()["error"] is None


def test_a_group_counts_its_size_and_requests(memory):
    assert memory.get("/v1/group")["size_bytes"] == 0
    memory.add_fact("Dana likes tea.")
    memory.search("tea")
    small = memory.get("/v1/group")
    assert (small["read_requests"], small["write_requests"]) == (2, 1)
    memory.add("x" * 50_000, external_facts=[{"content": "Dana likes tea."}])
    assert 50_000 < memory.get("/v1/group")["size_bytes"] - small["size_bytes"] < 55_000


def test_a_redacted_value_reaches_no_store_by_any_way_in(memory):
    password, card = f"pw9{memory.group_id[5:]}", "6011000990139424"
    said = f"Dana's password is {password}, and her card is {card}."
    set_policy(memory, redact=["secrets", "cards"])

    job = memory.add(said, name=said, metadata={"card": int(card)}, external_id="one")
    assert "[redacted]" in job["warnings"][0]
    assert memory.add(said, name=said, metadata={"card": int(card)}, external_id="one")["uuid"] == job["uuid"]
    memory.add(f'{{"name": "Dana", "card": {card}, "password": "{password}"}}', kind="json")
    turns = [{"role": "user", "content": said}, {"role": "assistant", "content": f"I noted {password}."}]
    memory.post("/v1/messages?wait=true", messages=turns)
    ok(memory.http.post("/v1/files?wait=true", files={"file": ("note.txt", said)}))
    memory.add_fact(triple("Omar", "HAS_PASSWORD", password, metadata={"note": said}))
    fact = memory.add_fact("Dana likes tea.")
    revision = {"content": said, "reason": said, "metadata": {"note": said}}
    ok(memory.http.patch(f"/v1/facts/{fact['uuid']}", json=revision))
    message = {"content": said, "role_type": "user", "role": "Dana", "source_description": said}
    ok(memory.http.post("/graphiti/messages", json={"group_id": memory.group_id, "messages": [message]}), 202)
    node = {"group_id": memory.group_id, "uuid": "n-1", "name": "Ann", "summary": said}
    ok(memory.http.post("/graphiti/entity-node", json=node), 201)
    memory.post("/v1/answer", query=said, session_id="s")

    stored = memory.get(f"/v1/episodes/{job['episode_uuid']}")
    assert stored["content"] == "Dana's password is [redacted], and her card is [redacted]."
    files = [path.read_bytes() for path in memory.service.data_dir.rglob("*.aof")]
    everything = b"".join([everything_in(memory.service), memory.http.get("/v1/export").content, *files])
    assert b"i noted [redacted]" in everything.lower()
    assert password.encode() not in everything
    assert card.encode() not in everything


def test_the_policy_travels_with_an_export_and_yields_to_the_targets_own(new_memory):
    source, plain, strict, tiny = (new_memory() for _ in range(4))
    policy = set_policy(source, max_facts=10, retention_days=30, redact=["cards"])
    source.add_facts("Dana likes tea.", "Omar likes coffee.")
    export = source.http.get("/v1/export").content
    set_policy(strict, max_facts=5)
    set_policy(tiny, max_facts=1)

    for target in (plain, strict):
        assert target.http.post("/v1/import", content=export).is_success
    assert plain.get("/v1/group/policy") == policy
    assert strict.get("/v1/group/policy") == policy | {"max_facts": 5}
    refused(tiny.http.post("/v1/import", content=export), 409, "quota_exceeded")
    assert tiny.all("/v1/facts") == []
