"""A rule's life: proposed, reviewed, pinned and listed."""

import json

import pytest

from tests.support.memory import ok, refused, state, texts, triple

RULE = "Invoices from Acme need a purchase order. Ask Dana for one."


def review(memory, decision, *facts):
    return memory.post("/v1/facts/review", uuids=[fact["uuid"] for fact in facts], decision=decision)["facts"]


def test_a_proposal_is_one_unapproved_fact_until_it_is_approved(memory):
    agent = memory.as_agent("read", "write")
    (proposal,) = agent.add(RULE, propose=True, applies_to=["Acme"])["edges"]
    waiting = {"fact": RULE, "proposed": True, "approved": False, "source": "observation", "reviewed": False}
    assert waiting.items() <= proposal.items()
    assert texts(memory.all("/v1/facts", proposed=True)) == [RULE]

    (rule,) = review(memory, "approve", proposal)

    assert rule == proposal | {
        "proposed": False,
        "approved": True,
        "source": "approved_rule",
        "reviewed": True,
    }
    assert memory.all("/v1/facts", source="approved_rule") == [rule]
    refused(agent.http.delete(f"/v1/episodes/{rule['episode_uuids'][0]}"), 403, "forbidden")


def test_a_revised_proposal_takes_the_old_ones_place_in_the_queue(memory):
    agent = memory.as_agent("read", "write")
    (first,) = agent.add(RULE, propose=True, pinned=True)["edges"]
    second = ok(agent.http.patch(f"/v1/facts/{first['uuid']}", json={"content": "Acme needs an order."}))
    assert memory.all("/v1/facts", proposed=True) == [second]
    assert (second["approved"], second["pinned"]) == (False, True)


def test_a_proposal_contests_a_rule_only_once_it_is_approved(memory):
    memory.add("Invoices over $10,000 need two approvals.", source="approved_rule")
    (proposal,) = memory.add("Invoices over $15,000 need two approvals.", propose=True)["edges"]
    assert memory.all("/v1/conflicts") == []
    (rule,) = review(memory, "approve", proposal)
    assert [fact["status"] for fact in memory.all("/v1/conflicts")[0]["facts"]] == ["current", "current"]
    ok(memory.http.post(f"/v1/conflicts/{rule['conflict_uuids'][0]}/resolve", json={"keep": rule["uuid"]}))
    assert [fact["status"] for fact in memory.all("/v1/facts")] == ["ended", "current"]


def test_dismissing_only_takes_a_fact_off_the_queue(memory):
    seen, unseen = memory.add_facts(triple("Dana", "KNOWS", "Omar"), triple("Dana", "KNOWS", "Priya"))
    assert review(memory, "dismiss", seen) == [seen | {"reviewed": True}]
    assert memory.all("/v1/facts", reviewed=False) == [unseen]


def test_a_rejected_fact_never_held_and_ended_nothing(memory):
    oslo = memory.add_fact(state("Dana", "IN", "Oslo", "2020-01-01"))
    rome = memory.add_fact(state("Dana", "IN", "Rome", "2021-01-01"))

    (rejected,) = review(memory, "reject", rome)

    assert (rejected["status"], rejected["invalid_at"]) == ("ended", rome["valid_at"])
    assert memory.all("/v1/facts", reviewed=False) == [oslo]
    assert texts(memory.search("Where is Dana?", as_of="2021-01-01")) == [oslo["fact"]]
    assert review(memory, "approve", rome)[0]["status"] == "current"


def test_a_review_is_all_or_nothing(memory):
    fact = memory.add_fact(RULE)
    response = memory.http.post(
        "/v1/facts/review", json={"uuids": [fact["uuid"], "x"], "decision": "approve"}
    )
    assert "uuids[1]" in refused(response, 404, "not_found")
    assert memory.fact(fact) == fact


@pytest.mark.parametrize(
    "body",
    [
        {"pinned": True},
        {"applies_to": ["Acme"], "source": "application"},
        {"source": "approved_rule", "external_facts": [{"content": RULE, "source": "user", "pinned": True}]},
        {"propose": True, "source": "approved_rule"},
        {"propose": True, "external_facts": [{"content": RULE}]},
    ],
)
def test_only_a_rule_or_a_proposal_is_pinned_or_bound(memory, body):
    refused(memory.http.post("/v1/episodes", json={"content": RULE} | body), 422, "invalid_request")


def test_an_episodes_bindings_are_the_default_of_its_rules(memory):
    own = {"content": "Pay Globex by card.", "pinned": False, "applies_to": ["Globex"]}
    note = {"content": "Dana knows Omar.", "source": "user"}
    facts = memory.add_facts(RULE, own, note, source="approved_rule", pinned=True, applies_to=["Acme"])
    assert [(f["pinned"], f["applies_to"]) for f in facts] == [
        (True, ["Acme"]),
        (False, ["Globex"]),
        (False, []),
    ]


def test_a_group_pins_at_most_fifty_rules(memory):
    rules = [triple(f"Team {number}", "MUST", "log its hours") for number in range(50)]
    pinned = memory.add_facts(*rules, source="approved_rule", pinned=True)
    unpinned = memory.add_fact("Lock the door.", source="approved_rule")
    (proposal,) = memory.add(RULE, propose=True, pinned=True)["edges"]
    for response in (
        memory.http.post(
            "/v1/episodes", json={"content": "Wait.", "source": "approved_rule", "pinned": True}
        ),
        memory.http.patch(f"/v1/facts/{unpinned['uuid']}", json={"pinned": True}),
        memory.http.post(f"/v1/facts/{proposal['uuid']}/approve"),
    ):
        assert "at most 50" in refused(response, 409, "conflict")

    memory.add_fact(rules[0], source="approved_rule", pinned=True)
    ok(memory.http.patch(f"/v1/facts/{pinned[0]['uuid']}", json={"content": "Team 0 must log its days."}))
    memory.post(f"/v1/facts/{pinned[1]['uuid']}/invalidate")
    assert memory.post(f"/v1/facts/{proposal['uuid']}/approve")["pinned"]


def test_rules_in_force_come_before_future_and_ended_ones(memory):
    periods = {
        "20": {"valid_at": "2010-01-01", "invalid_at": "2020-01-01"},
        "50": {"valid_at": "2090-01-01"},
        "100": {"valid_at": "2024-01-01"},
    }
    rules = (
        {"content": f"Expenses over {sum_} EUR need a receipt."} | when for sum_, when in periods.items()
    )
    memory.add_facts(*rules, source="approved_rule")
    statuses = [fact["status"] for fact in memory.search("Do expenses need a receipt?")]
    assert statuses[0] == "current" and statuses == sorted(statuses, key=["current", "future", "ended"].index)
    assert [f["status"] for f in memory.search("Do expenses need a receipt?", as_of="2015-01-01")] == [
        "current"
    ]


def test_lists_run_in_either_order_across_pages(memory):
    memory.add_facts(*(triple(f"Unit {number}", "IN", "Oslo") for number in range(530)), tags=["many"])
    for content in ("Lock the door.", "Wear a badge."):
        memory.add(content, source="approved_rule")
    facts = memory.all("/v1/facts", limit=1000)
    assert memory.all("/v1/facts", order="newest", limit=200) == facts[1::-1] + facts[:1:-1]
    assert memory.all("/v1/facts", order="newest", limit=200, tags="many") == facts[:1:-1]
    for path, wanted in (("/v1/jobs", {}), ("/v1/episodes", {}), ("/v1/episodes", {"approved": True})):
        assert memory.all(path, order="newest", limit=1, **wanted) == memory.all(path, **wanted)[::-1]


def test_facts_are_listed_by_when_they_were_learned(memory):
    first, second, third = (memory.add_fact(triple("Dana", "KNOWS", name)) for name in ("Omar", "Li", "Ana"))
    assert memory.all("/v1/facts", created_after=first["created_at"], limit=1) == [second, third]
    between = {"created_after": first["created_at"], "created_before": third["created_at"]}
    assert memory.all("/v1/facts", **between, one_per_statement=True) == [second]


def test_a_fact_carries_who_said_it_and_its_metadata(memory):
    agent = memory.as_agent("read", "write", user_id="u-1")
    said = agent.add_fact(
        {"content": RULE, "metadata": {"row": 7}}, speaker="Assistant", metadata={"a": ["b"]}
    )
    assert (said["speaker"], said["user_id"], said["metadata"]) == (
        "Assistant",
        "u-1",
        {"a": ["b"], "row": 7},
    )
    episode = agent.get(f"/v1/episodes/{said['episode_uuids'][0]}")
    assert (episode["role"], episode["metadata"]) == ("assistant", {"a": ["b"]})
    assert memory.add_fact("Dana knows Omar.", user_id="u-2")["user_id"] == "u-2"


def test_rules_and_revisions_move_with_their_group(memory, new_memory):
    details = {"pinned": True, "applies_to": ["Acme"], "metadata": {"n": 1, "x": 1.5, "yes": True}}
    (rule,) = memory.add(RULE, source="approved_rule", reference_time="2025-01-01T09:00-04:00", **details)[
        "edges"
    ]
    ok(memory.http.patch(f"/v1/facts/{rule['uuid']}", json={"content": "Acme needs an order."}))
    memory.add("Globex pays by card.", propose=True)
    copy = new_memory()

    exported = memory.http.get("/v1/export").content
    ok(copy.http.post("/v1/import", content=exported, headers={"Content-Type": "application/x-ndjson"}))

    for path in ("/v1/facts", "/v1/episodes", "/v1/facts?pinned=true"):
        assert copy.http.get(path).text == memory.http.get(path).text.replace(memory.group_id, copy.group_id)


def call_tool(memory, name, **arguments):
    request = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": name, "arguments": arguments},
    }
    reply = memory.http.post("/mcp", json=request, headers={"Accept": "application/json, text/event-stream"})
    return json.loads(ok(reply)["result"]["content"][0]["text"])


def test_a_model_corrects_forgets_and_proposes_within_its_authority(memory):
    agent = memory.as_agent("read", "write")
    old = agent.add_fact(triple("Dana", "LIVES_IN", "Oslo"))

    new = call_tool(agent, "correct_longterm_memory", fact_uuid=old["uuid"], content="Dana lives in Rome.")
    assert (new["fact"], memory.fact(old)["status"]) == ("Dana lives in Rome.", "ended")
    nothing = call_tool(agent, "correct_longterm_memory", fact_uuid=old["uuid"], invalid_at=None)
    assert nothing["code"] == "invalid_request"
    assert call_tool(agent, "forget_longterm_memory", fact_uuid=new["uuid"]) == {"fact_uuids": [new["uuid"]]}
    call_tool(agent, "correct_longterm_memory", fact_uuid=old["uuid"], still_holds=True)
    assert memory.all("/v1/facts") == [old]

    (proposal,) = call_tool(agent, "propose_longterm_memory_rule", content=RULE, applies_to=["Acme"])["edges"]
    assert (proposal["proposed"], proposal["applies_to"]) == (True, ["Acme"])
    review(memory, "approve", proposal)
    for name, more in (("correct_longterm_memory", {"content": "Pay."}), ("forget_longterm_memory", {})):
        assert call_tool(agent, name, fact_uuid=proposal["uuid"], **more)["code"] == "forbidden"
