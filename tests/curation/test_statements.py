"""One sentence is stored as several facts, and what is done to one of them reaches all."""

import pytest

from tests.support.exports import upload
from tests.support.format_fixtures import FIXTURES
from tests.support.memory import ok, refused, state, texts, triple

PAYMENT = "Li Wei paid invoice INV-2041 to Hooli for $4,200 on 3 March 2026."


def stated_twins(content="Dana sold Acme to Globex.", **second):
    return (
        {"content": content, "subject": "Dana", "relation": "SOLD", "object": "Acme"},
        {"content": content, "subject": "Dana", "relation": "SOLD_TO", "object": "Globex"} | second,
    )


@pytest.fixture
def hit(memory):
    memory.add(f"{PAYMENT} Omar lives in Oslo.")
    assert len(twins_of(memory)) > 1
    return memory.search("Who paid INV-2041?")[0]


def twins_of(memory):
    return [fact for fact in memory.all("/v1/facts") if fact["fact"] == PAYMENT]


def test_twins_share_a_statement_and_other_facts_do_not(memory, hit):
    assert {fact["statement_uuid"] for fact in twins_of(memory)} == {hit["statement_uuid"]}
    assert len({fact["statement_uuid"] for fact in memory.all("/v1/facts")}) == 2


def test_the_same_words_about_two_records_are_two_statements(memory):
    refs = ([{"system": "shop", "id": id_}] for id_ in "12")
    first, second = memory.add_facts(*(triple("Dana", "ORDERED", "tea", external_refs=ref) for ref in refs))
    memory.delete(f"/v1/facts/{first['uuid']}")
    assert memory.all("/v1/facts") == [second]


def test_deleting_a_search_hit_removes_its_sentence(memory, hit):
    memory.delete(f"/v1/facts/{hit['uuid']}")
    assert PAYMENT not in texts(memory.search("Who paid INV-2041?"))
    assert texts(memory.all("/v1/facts")) == ["Omar lives in Oslo."]


@pytest.mark.usefixtures("hit")
def test_deleting_an_entity_removes_the_sentences_that_name_it(memory):
    memory.delete(f"/v1/entities/{memory.entity('Hooli')['uuid']}")
    assert texts(memory.all("/v1/facts")) == ["Omar lives in Oslo."]


def test_ending_approving_and_revoking_reach_every_twin(memory, hit):
    for action, field, value in (
        ("approve", "approved", True),
        ("revoke", "approved", False),
        ("invalidate", "status", "ended"),
    ):
        memory.post(f"/v1/facts/{hit['uuid']}/{action}")
        assert {fact[field] for fact in twins_of(memory)} == {value}
        assert len([fact for fact in memory.all("/v1/facts") if fact[field] != value]) == (action != "revoke")


def test_a_statement_outlives_the_episode_that_first_made_it(memory, hit):
    memory.add(PAYMENT)
    memory.delete(f"/v1/episodes/{hit['episode_uuids'][0]}")
    assert {fact["statement_uuid"] for fact in twins_of(memory)} == {hit["statement_uuid"]}


def test_out_voting_a_fact_ends_its_whole_sentence(memory):
    memory.add("Omar Haddad works at Globex in Berlin.", source="application", reference_time="2025-01-01")
    memory.add("Omar Haddad now works at Initech in Paris.", reference_time="2025-06-01")
    conflict = memory.all("/v1/conflicts")[0]
    (kept,) = (fact for fact in conflict["facts"] if "Globex" in fact["fact"])
    memory.post(f"/v1/conflicts/{conflict['uuid']}/resolve", keep=kept["uuid"])
    context = memory.http.post("/v1/context", json={"query": "Where does Omar Haddad work?"}).text
    assert "Globex" in context and "Initech" not in context
    assert memory.all("/v1/conflicts") == []


def test_a_twin_above_the_callers_authority_is_left_alone(memory):
    low, high = memory.add_facts(*stated_twins(source="application"))
    assert low["statement_uuid"] == high["statement_uuid"]
    writer = memory.as_agent("write")
    refused(writer.http.delete(f"/v1/facts/{high['uuid']}"), 403, "forbidden")
    assert writer.post(f"/v1/facts/{low['uuid']}/invalidate")["status"] == "ended"
    writer.delete(f"/v1/facts/{low['uuid']}")
    assert memory.all("/v1/facts") == [high]


@pytest.mark.parametrize("moved_to", ["2097-06-01", "2097-01-01"])
def test_an_end_date_moves(memory, moved_to):
    first, _ = memory.add_facts(*stated_twins())
    for day in ("2097-03-01", moved_to):
        memory.post(f"/v1/facts/{first['uuid']}/invalidate", invalid_at=day)
    assert {fact["invalid_at"][:10] for fact in memory.all("/v1/facts")} == {moved_to}


def test_an_end_date_does_not_move_past_the_fact_that_set_it(memory):
    oslo, rome = memory.add_facts(
        state("Dana", "IN", "Oslo", "2020-01-01"), state("Dana", "IN", "Rome", "2021-01-01")
    )
    path = f"/v1/facts/{oslo['uuid']}/invalidate"
    assert rome["uuid"] in refused(memory.http.post(path, json={"invalid_at": "2022-01-01"}), 409, "conflict")
    assert ok(memory.http.post(path)) == oslo


def test_a_list_can_show_each_statement_once(memory, hit):
    memory.add_facts(*stated_twins(source="approved_rule"))
    for order in ("oldest", "newest"):
        listed = texts(memory.all("/v1/facts", one_per_statement=True, limit=1, order=order))
        rest = [PAYMENT, "Omar lives in Oslo."]
        assert listed == ["Dana sold Acme to Globex.", *(rest if order == "oldest" else reversed(rest))]
    hooli = memory.entity("Hooli")["uuid"]
    (about_hooli,) = memory.all("/v1/facts", one_per_statement=True, entity_uuid=hooli)
    assert about_hooli["statement_uuid"] == hit["statement_uuid"]
    assert len(memory.all("/v1/facts", one_per_statement=True, approved=False)) == 3


def test_twins_that_were_stored_before_statements_existed_go_together(memory):
    sentence = "Acme upgraded to Enterprise, closed by Dana."
    ok(upload(memory, (FIXTURES / "format-1" / "export.ndjson").read_bytes()))
    before = memory.all("/v1/facts")
    first, _ = (fact for fact in before if fact["fact"] == sentence)
    memory.delete(f"/v1/facts/{first['uuid']}")
    assert texts(memory.all("/v1/facts")) == [text for text in texts(before) if text != sentence]
