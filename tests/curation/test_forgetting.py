from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.service import wait_until
from tests.access.test_policy import set_policy
from tests.curation.test_erasure import SECRET, everything_in, files_with_the_secret
from tests.support.memory import Memory, ok, refused, texts
from tests.support.ontologies import put


def forget(memory, **conditions):
    return memory.post("/v1/forget?wait=true", **conditions)


def contents(memory):
    return [episode["content"] for episode in memory.all("/v1/episodes")]


def soon():
    return (datetime.now(UTC) + timedelta(seconds=2)).isoformat()


def stated(text, **more):
    return {"content": text, "external_facts": [{"content": text}], **more}


@pytest.mark.parametrize(
    ("conditions", "kept"),
    [
        ({"user_id": 'zoë "1"'}, "C"),
        ({"session_id": "s"}, "B"),
        ({"session_id": "s", "user_id": 'zoë "1"'}, "BC"),
        ({"metadata": {"ticket": 42}}, "BC"),
        ({"metadata": {"teams": "eu", "paid": True}}, "AC"),
        ({"before": "2021-01-01T12:00:00Z"}, "BC"),
        ({"user_id": "zoë"}, "ABC"),
    ],
)
def test_forgetting_erases_what_meets_all_conditions(memory, conditions, kept):
    zoe = {"user_id": 'zoë "1"'}
    memory.add_all(
        [
            stated("A", **zoe, session_id="s", metadata={"ticket": 42.0}, reference_time="2021-01-01"),
            stated("B", **zoe, metadata={"ticket": 421, "teams": ["us", "eu"], "paid": True}),
            stated("C", session_id="s", metadata=zoe, reference_time="2021-01-01T12:00:00Z"),
        ]
    )
    counts = {"episode_count": 3 - len(kept), "fact_count": 3 - len(kept)}
    assert forget(memory, **conditions, dry_run=True) == counts | {"job": None}
    assert len(contents(memory)) == 3

    assert forget(memory, **conditions).items() >= counts.items()
    assert contents(memory) == texts(memory.all("/v1/facts")) == list(kept)


@pytest.mark.parametrize("body", [{}, {"dry_run": True}, {"metadata": {}}, {"metadata": {"a": []}}])
def test_no_condition_is_refused(memory, body):
    refused(memory.http.post("/v1/forget", json=body), 422, "invalid_request")


def test_many_episodes_go_in_several_commits_and_shared_facts_stay(memory):
    memory.add_all(stated(f"Dana owns boat {number % 3}.", user_id="dana") for number in range(120))
    memory.add_fact("Dana owns boat 0.", user_id="omar")
    ((before,),) = memory.cypher("MATCH (g:MemoryGroup) RETURN g.revision")

    result = forget(memory, user_id="dana")

    assert (result["episode_count"], result["fact_count"], result["job"]["status"]) == (120, 2, "done")
    assert [(f["fact"], f["episode_count"]) for f in memory.all("/v1/facts")] == [("Dana owns boat 0.", 1)]
    assert memory.cypher("MATCH (g:MemoryGroup) RETURN g.revision")[0][0] >= before + 3


def test_forgetting_takes_the_authority_that_deleting_does(memory):
    agent = memory.as_agent("read", "write")
    rule = memory.add_fact("Refunds need a manager.", source="approved_rule", session_id="s")
    memory.add_fact("Dana likes tea.", session_id="s")
    agent.add_fact(rule["fact"], session_id="restated")

    refused(agent.http.post("/v1/forget", json={"session_id": "s"}), 403, "forbidden")
    assert len(contents(memory)) == 3
    assert forget(agent, session_id="restated")["job"]["status"] == "done"
    assert memory.fact(rule)["episode_count"] == 1


def test_a_credential_that_is_bound_to_a_user_writes_and_forgets_only_as_that_user(memory):
    dana = memory.as_agent("read", "write", user_id="dana")
    dana.add_fact("Dana likes tea.", session_id="s")
    memory.add_fact("Omar likes coffee.", session_id="s", user_id="omar")
    refused(dana.http.post("/v1/forget", json={"user_id": "omar"}), 403, "forbidden")
    refused(dana.http.post("/v1/episodes", json={"content": "Hi.", "user_id": "omar"}), 403, "forbidden")
    forget(dana, session_id="s")
    assert contents(memory) == ["Omar likes coffee."]


def test_a_users_answer_sessions_go_whichever_agent_kept_them(memory):
    agent = memory.as_agent("read")
    for user_id in ("dana", "omar"):
        agent.post("/v1/answer", query="Who am I?", session_id="s", user_id=user_id)
    forget(memory, user_id="dana")
    assert [len(agent.all("/v1/sessions", user_id=user_id)) for user_id in ("dana", "omar")] == [0, 1]


def test_the_ontology_is_not_forgotten_by_age(memory):
    put(memory)
    own = contents(memory)
    memory.add("Dana visited Nordwagen.")
    assert forget(memory, before="2999-01-01")["episode_count"] == 1
    assert own and contents(memory) == own


def test_the_turns_of_a_conversation_take_its_expiry(memory):
    memory.post(
        "/v1/messages?wait=true", messages=[{"role": "user", "content": "Hi."}], expires_at="2999-01-01"
    )
    assert [episode["expires_at"] for episode in memory.all("/v1/episodes")] == ["2999-01-01T00:00:00Z"]


def test_an_expiry_in_the_past_is_refused(memory):
    past = memory.http.post("/v1/episodes", json={"content": "Hi.", "expires_at": "2020-01-01"})
    assert "expires_at" in refused(past, 422, "invalid_request")


def test_shortening_retention_takes_the_authority_to_delete(memory):
    memory.add_fact("Acme is on Enterprise.", source="application")
    admin = memory.as_agent("admin")
    refused(admin.http.put("/v1/group/policy", json={"retention_days": 30}), 403, "forbidden")
    set_policy(memory, retention_days=30)
    set_policy(admin, retention_days=60)


def test_forgotten_expired_and_aged_text_is_in_no_reply_no_key_and_no_file(own_service):
    settings = {"LOG_REWRITE_INTERVAL_SECONDS": 0.2, "EXPIRY_INTERVAL_SECONDS": 0.2}
    service = own_service(**settings, MAX_FACTS=100, REDACT="secrets, cards")
    forgotten, expiring, aging = memories = [Memory(service, name) for name in ("one", "two", "three")]
    assert ok(aging.http.get("/v1/group/policy"))["redact"] == ["secrets", "cards"]
    text, kept = f"Dana hides gold in {SECRET.title()}.", "Refunds need a manager."

    forgotten.add_fact(kept)
    forgotten.add(text, user_id=SECRET, metadata={"place": SECRET})
    forgotten.post("/v1/answer", query=f"Is {SECRET} far?", session_id="s", user_id=SECRET)
    aging.post(f"/v1/facts/{aging.add_fact(kept)['uuid']}/approve")
    aging.add(text)
    assert SECRET.encode() in everything_in(service) and files_with_the_secret(service)
    # What a reviewer has approved meanwhile is beyond the authority of the agent that set the expiry.
    approved = expiring.as_agent("read", "write").add_fact(kept, expires_at=soon())
    expiring.post(f"/v1/facts/{approved['uuid']}/approve")
    expiring.add(f"Ships avoid {SECRET}.", source="approved_rule", expires_at=soon())
    reworded = expiring.add_fact(text, expires_at=soon())
    ok(expiring.http.patch(f"/v1/facts/{reworded['uuid']}", json={"content": f"Gold lies in {SECRET}."}))

    forget(forgotten, user_id=SECRET)
    assert set_policy(aging, retention_days=0.1 / 86_400)["max_facts"] == 100

    for memory in memories:
        wait_until(lambda memory=memory: contents(memory) == [kept], what=f"group {memory.group_id}")
        assert texts(memory.all("/v1/facts")) == [kept]
        replies = [memory.http.get(f"/v1/{name}").text for name in ("entities", "jobs", "export", "audit")]
        assert SECRET not in str([replies, memory.search("Dana gold")]).lower()
    assert SECRET.encode() not in everything_in(service)
    wait_until(lambda: not files_with_the_secret(service), what="the log to be rewritten")
