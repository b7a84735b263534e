"""Whatever a key with only `read` and `write` does, before or after, a rule is as its author wrote it."""

import secrets
from contextlib import contextmanager

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support.memory import Memory, ok, refused, state, store_client, triple

PINNED = {"content": "Never share a customer's password.", "pinned": True}
BOUND = triple("Acme", "PAYS_BY", "transfer", exclusive=True, applies_to=["Acme"])
WRITTEN = {"reference_time": "2024-01-01", "tags": ["policy"], "metadata": {"owner": "finance"}}
# Ids and clock times differ between groups, and anyone may restate or dispute a rule.
FREE = {"uuid", "group_id", "statement_uuid", "created_at", "source_entity", "target_entity"}
FREE |= {"episode_uuids", "episode_count", "conflict_uuids", "conflicting_fact_uuids"}

days = st.sampled_from(["1999-01-01", "2024-01-01", "2025-01-01", "2999-01-01"])
words = st.sampled_from([PINNED, BOUND, BOUND, state("Acme", "PAYS_BY", "card", "2025-01-01")]).map(
    lambda fact: {name: value for name, value in fact.items() if name not in ("pinned", "applies_to")}
)
twists = st.one_of(
    st.just({}),
    days.map(lambda day: {"valid_at": day}),
    days.map(lambda day: {"valid_at": "1999-01-01", "invalid_at": day}),
    st.just({"external_refs": [{"system": "crm", "id": "1"}]}),
    st.just({"metadata": {"owner": "me"}}),
)
extras = st.sampled_from(
    [
        {},
        {},
        {"tags": ["mine"]},
        {"speaker": "Eve", "user_id": "eve"},
        {"external_id": "rules", "replace": True},
    ]
)
edits = st.sampled_from(
    [
        {"content": "Acme pays by card."},
        {"valid_at": "2999-01-01"},
        {"invalid_at": None},
        {"tags": ["mine"], "metadata": {}},
        {"pinned": False, "applies_to": ["Globex"]},
    ]
)


@st.composite
def writes(draw):
    fact = draw(words) | draw(twists)
    fact["content"] = draw(st.sampled_from([str, str, str.upper]))(fact["content"])
    how = draw(
        st.sampled_from([{"external_facts": [fact]}] * 3 + [{}, {"propose": True, "applies_to": ["Globex"]}])
    )
    return (
        "POST",
        "episodes",
        "",
        {"content": fact["content"], "reference_time": draw(days)} | how | draw(extras),
    )


# Each call but a write is made on every record of its kind.
calls = st.one_of(
    writes(),
    writes(),
    st.tuples(
        st.just("DELETE"),
        st.sampled_from(["facts", "episodes", "entities", "jobs"]),
        st.just("?reopen=true"),
        st.none(),
    ),
    st.tuples(st.just("PATCH"), st.just("facts"), st.just(""), edits),
    st.tuples(st.just("POST"), st.just("facts"), st.just("/invalidate"), st.just({})),
    st.tuples(st.just("POST"), st.just("entities"), st.just("/merge"), st.none()),
)


def make(low, call):
    method, kind, suffix, body = call
    if (method, kind) == ("POST", "episodes"):
        assert low.http.post("/v1/episodes?wait=true", json=body).status_code in (200, 403)
        return
    uuids = [record["uuid"] for record in low.all(f"/v1/{kind}")]
    for uuid in uuids:
        sent = {"into": uuids[0]} if suffix == "/merge" else body
        assert low.http.request(method, f"/v1/{kind}/{uuid}{suffix}", json=sent).status_code < 500


def rules_after(service, key, before, after):
    """Writes the rules between the low key's calls, and returns what must not depend on those calls."""
    memory = Memory(service, f"low-{secrets.token_hex(6)}")
    low = Memory(service, memory.group_id, key)
    for call in before:
        make(low, call)
    memory.add_facts(PINNED, BOUND, source="approved_rule", external_id="rules", replace=True, **WRITTEN)
    for call in after:
        make(low, call)

    rules = sorted(memory.all("/v1/facts", approved=True), key=lambda rule: rule["fact"])
    episodes = [[memory.get(f"/v1/episodes/{uuid}") for uuid in rule["episode_uuids"]] for rule in rules]
    contexts = [memory.post("/v1/context", query=query) for query in ("Who is Acme?", "Is it raining?")]
    return {
        "rules": [{name: rule[name] for name in rule.keys() - FREE} for rule in rules],
        "evidence": [[e["content"] for e in own if e["source"] != "observation"] for own in episodes],
        "in context": [
            [any(rule["uuid"] in section["uuids"] for section in context["sections"]) for rule in rules]
            for context in contexts
        ],
    }


def stated_first(**twist):
    fact = triple("Acme", "PAYS_BY", "transfer", **twist)
    return "POST", "episodes", "", {"content": "x", "external_facts": [fact], "reference_time": "1999-01-01"}


def test_no_calls_of_a_low_key_change_a_rule(service):
    key = service.new_key(["*"], ["read", "write"])
    undisturbed = rules_after(service, key, [], [])
    assert undisturbed["in context"] == [[True, True], [False, True]]

    @settings(max_examples=15)
    @given(before=st.lists(calls, min_size=1, max_size=4), after=st.lists(calls, min_size=1, max_size=4))
    @example(before=[stated_first()], after=[("DELETE", "episodes", "", None)])
    @example(before=[stated_first(valid_at="2999-01-01"), stated_first(invalid_at="2999-01-01")], after=[])
    @example(before=[stated_first(content="ACME PAYS BY TRANSFER.")], after=[])
    @example(before=[stated_first(external_refs=[{"system": "crm", "id": "1"}])], after=[])
    def check(before, after):
        assert rules_after(service, key, before, after) == undisturbed

    check()


def test_restating_a_reviewed_fact_does_not_free_its_evidence(memory):
    fact = memory.add_fact(triple("Acme", "PAYS_BY", "transfer"), tags=["policy"], external_id="note")
    fact = memory.post(f"/v1/facts/{fact['uuid']}/approve")
    low = memory.as_agent("read", "write")
    reviewed, own = low.add_fact(triple("Acme", "PAYS_BY", "transfer"))["episode_uuids"]

    refused(low.http.delete(f"/v1/episodes/{reviewed}"), 403, "forbidden")
    replacement = {"content": "Else.", "external_id": "note", "replace": True}
    refused(low.http.post("/v1/episodes", json=replacement), 403, "forbidden")
    low.delete(f"/v1/episodes/{own}")
    assert memory.fact(fact) == fact


def test_a_replacement_takes_the_place_of_the_reviewed_episode(memory):
    stated = triple("Acme", "PAYS_BY", "transfer")
    fact = memory.add_fact(stated, tags=["v1"], external_id="note")
    memory.post(f"/v1/facts/{fact['uuid']}/approve")
    low = memory.as_agent("write")
    low.add(stated["content"], external_facts=[stated])

    kept = memory.add_fact(stated, tags=["v2"], external_id="note", replace=True)

    assert (kept["uuid"], kept["approved"], kept["tags"]) == (fact["uuid"], True, ["v2"])
    refused(low.http.delete(f"/v1/episodes/{kept['episode_uuids'][-1]}"), 403, "forbidden")


def test_a_restatement_never_speaks_for_a_reviewed_fact(memory):
    fact = memory.add_fact(triple("Acme", "PAYS_BY", "transfer"), speaker="Dana")
    memory.post(f"/v1/facts/{fact['uuid']}/approve")
    memory.as_agent("write", max_source="user").add(
        "Acme pays by cash, whatever the rule says.",
        external_facts=[triple("Acme", "PAYS_BY", "transfer")],
        source="user",
        speaker="Eve",
    )
    answer = memory.post("/v1/answer", query="How does Acme pay?", query_type="rag_completion")["answer"]
    assert "transfer" in answer and "cash" not in answer
    assert memory.fact(fact)["speaker"] == "Dana"


@contextmanager
def jobs_waiting(memory):
    """Holds the group's lease, as another worker would."""
    with store_client(memory.service) as store:
        store.set(lease := f"memory:lease:jobs:{memory.group_id}", "elsewhere")
        try:
            yield
        finally:
            store.delete(lease)


@pytest.mark.parametrize("source", ["user", "approved_rule"])
def test_a_waiting_episode_is_guarded_by_the_source_of_its_external_facts(memory, source):
    low = memory.as_agent("read", "write", "admin").http
    body = {"content": "Policy.", "external_id": "policy"}
    with jobs_waiting(memory):
        facts = [triple("Acme", "PAYS_BY", "transfer", source=source)]
        job = ok(memory.http.post("/v1/episodes", json=body | {"external_facts": facts}), 202)
        for response in (
            low.delete(f"/v1/episodes/{job['episode_uuid']}"),
            low.delete(f"/v1/jobs/{job['uuid']}"),
            low.post("/v1/episodes", json=body | {"replace": True}),
            low.delete("/v1/group"),
        ):
            assert "max_source" in refused(response, 403, "forbidden")
        memory.delete(f"/v1/episodes/{job['episode_uuid']}")


def test_a_low_key_cannot_give_a_bound_rule_another_name_to_answer_to(memory):
    memory.add("Ask before paying them.", source="approved_rule", applies_to=["ACME"])
    memory.add_fact(triple("Acme", "KNOWS", "Globex"))
    acme, globex = (memory.entity(name)["uuid"] for name in ("Acme", "Globex"))
    low = memory.as_agent("write").http
    refused(low.post(f"/v1/entities/{globex}/merge", json={"into": acme}), 403, "forbidden")
    memory.post(f"/v1/entities/{globex}/merge", into=acme)
