import pytest

from tests.support.memory import refused, state, triple

RULE = triple("Acme", "PAYS_BY", "transfer")


@pytest.mark.parametrize(
    "body",
    [
        {"source": "application"},
        {"source": "approved_rule"},
        {"external_facts": [RULE | {"source": "application"}]},
    ],
)
def test_a_writer_cannot_assert_above_its_max_source(memory, body):
    writer = memory.as_agent("write", max_source="user")
    assert "max_source" in refused(
        writer.http.post("/v1/episodes", json={"content": "x"} | body), 403, "forbidden"
    )
    assert memory.get("/v1/group")["episode_count"] == 0
    writer.add("Dana knows Omar.", source="user")
    memory.as_agent("write", "approve").add("x", **body)


@pytest.mark.parametrize("raised_by", ["source", "approval"])
def test_a_writer_cannot_end_alter_or_remove_a_higher_fact(memory, raised_by):
    fact = memory.add_fact(
        RULE, external_id="rule", source="user" if raised_by == "source" else "observation"
    )
    if raised_by == "approval":
        fact = memory.post(f"/v1/facts/{fact['uuid']}/approve")
    other = memory.add_fact(triple("Globex", "PAYS_BY", "card"))["source_entity"]["uuid"]
    acme = fact["source_entity"]["uuid"]
    writer = memory.as_agent("write", "admin").http

    for response in (
        writer.post(f"/v1/facts/{fact['uuid']}/invalidate"),
        writer.delete(f"/v1/facts/{fact['uuid']}"),
        writer.delete(f"/v1/entities/{acme}"),
        writer.delete(f"/v1/episodes/{fact['episode_uuids'][0]}"),
        writer.post(f"/v1/entities/{acme}/merge", json={"into": other}),
        writer.post("/v1/episodes", json={"content": "Else.", "external_id": "rule", "replace": True}),
        writer.delete("/v1/group"),
    ):
        assert "max_source" in refused(response, 403, "forbidden")
    assert memory.fact(fact) == fact


def test_a_lower_authority_adds_evidence_and_nothing_else(memory):
    rule = memory.add_fact(RULE | {"confidence": 0.5}, source="approved_rule", tags=["policy"])
    writer = memory.as_agent("write", "read")
    restated = writer.add_fact(RULE | {"invalid_at": "2999-01-01", "exclusive": True}, tags=["mine"])
    assert restated == rule | {"episode_count": 2, "episode_uuids": restated["episode_uuids"]}

    writer.delete(f"/v1/episodes/{restated['episode_uuids'][1]}")
    assert memory.fact(rule) == rule


def test_a_fact_falls_to_the_source_of_its_remaining_evidence(memory):
    fact = memory.add_fact(RULE)
    raised = memory.add_fact(RULE, source="approved_rule")
    assert (raised["uuid"], raised["approved"]) == (fact["uuid"], True)
    memory.delete(f"/v1/episodes/{raised['episode_uuids'][1]}")
    assert memory.fact(fact) == fact


def test_a_writer_cannot_reopen_a_higher_fact(memory):
    oslo, rome = memory.add_facts(
        state("Dana", "IN", "Oslo", "2020-01-01"), state("Dana", "IN", "Rome", "2021-01-01")
    )
    memory.post(f"/v1/facts/{oslo['uuid']}/approve")
    writer = memory.as_agent("write")
    refused(writer.http.delete(f"/v1/facts/{rome['uuid']}?reopen=true"), 403, "forbidden")
    writer.delete(f"/v1/facts/{rome['uuid']}")
