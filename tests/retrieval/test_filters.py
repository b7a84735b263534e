"""The `filter` object narrows every kind of search before its cut."""

from datetime import UTC, datetime

import pytest

from tests.answers.company import stored_turns
from tests.support.memory import Memory, ok, refused, texts

WANTED = "Nora ordered paper."
METADATA = {"team": "ops", "priority": 3, "urgent": True, "labels": ["a", "b"], "due": "2026-05-01"}


@pytest.fixture(scope="module")
def orders(service):
    memory = Memory(service, "filters")
    others = {"team": "Ops", "priority": 1, "urgent": 1, "due": "2026-07-01"}
    memory.add_facts(*(f"Who ordered what? Clerk {n} ordered." for n in range(120)), metadata=others)
    memory.between = datetime.now(UTC).isoformat()
    memory.add_fact(WANTED, source="user", kind="message", speaker="Nora", user_id="u-1", metadata=METADATA)
    return memory


@pytest.mark.parametrize(
    "wanted",
    [
        {"sources": ["user"]},
        {"speakers": ["nora", "Omar"]},
        {"user_id": "u-1"},
        {"metadata": {"team": "ops"}},
        {"metadata": {"urgent": True, "labels": "b"}},
        {"metadata": {"priority": 3.0}},
        {"metadata": {"priority": {"in": [2, 3]}}},
        {"metadata": {"priority": {"gte": 2, "lte": 3}}},
        {"metadata": {"due": {"lte": "2026-06-01"}}},
    ],
    ids=str,
)
def test_a_filter_applies_before_the_cut_on_every_route(orders, wanted):
    asked = {"query": "Who ordered what?", "filter": wanted}
    assert texts(orders.post("/v1/facts/search", **asked)["facts"]) == [WANTED]
    assert texts(orders.post("/v1/recall", **asked)["facts"]) == [WANTED]
    found = orders.post("/v1/graph/search", **asked)
    assert texts(found["edges"]) == [WANTED]
    for said in (
        str(found),
        orders.post("/v1/context", **asked)["system_prompt"],
        orders.post("/v1/answer", **asked)["answer"],
    ):
        assert WANTED in said
        assert "Clerk" not in said


def test_all_parts_must_hold(orders):
    assert texts(orders.search("ordered", filter={"created_after": orders.between})) == [WANTED]
    assert orders.search("ordered", filter={"created_before": orders.between, "user_id": "u-1"}) == []


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        ({"metadata": {"priority": {"gte": 3, "lte": 2}}}, "nothing could match"),
        ({"metadata": {"priority": {}}}, "give either"),
        ({"metadata": {"team": {"gte": "ops"}}}, "gte"),
        ({"created_after": "2026-02-01", "created_before": "2026-01-01"}, "nothing could match"),
        ({"sources": []}, "sources"),
    ],
    ids=str,
)
def test_a_filter_that_can_never_match_says_why(orders, wanted, cause):
    response = orders.http.post("/v1/facts/search", json={"query": "ordered", "filter": wanted})
    refused(response, 422, "invalid_request")
    assert cause in response.text


@pytest.mark.parametrize("erased", ["fact", "group"])
def test_an_answer_that_quoted_another_group_is_erased_with_its_source(memory, new_memory, service, erased):
    company = new_memory()
    fact = company.add_fact("The vault code is Qqsecret.")
    body = {"query": "What is the vault code?", "group_ids": [memory.group_id, company.group_id]}
    answer = ok(service.client().post("/v1/answer", json=body))
    assert (answer["group_id"], "Qqsecret" in stored_turns(memory)) == (memory.group_id, True)
    company.delete(f"/v1/facts/{fact['uuid']}" if erased == "fact" else "/v1/group")
    assert "Qqsecret" not in stored_turns(memory)
