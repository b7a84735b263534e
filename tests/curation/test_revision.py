"""`PATCH /v1/facts/{uuid}`, and `If-Match` on every change."""

from datetime import UTC, datetime

import pytest

from tests.support.memory import ok, refused, state, texts, triple

LIMIT = "Invoices from Acme over $10,000 need two approvals."
NEW_LIMIT = "Invoices from Acme over $15,000 need two approvals."


def try_patch(memory, fact, **body):
    return memory.http.patch(f"/v1/facts/{fact['uuid']}", json=body)


def patch(memory, fact, **body):
    return ok(try_patch(memory, fact, **body))


def history(memory, fact):
    return memory.all(f"/v1/facts/{fact['uuid']}/history")


def ends(fact):
    return fact["source_entity"]["name"], fact["relation"], fact["target_entity"]["name"]


def moves(memory, **later):
    return memory.add_facts(
        state("Dana", "IN", "Oslo", "2020-01-01"), state("Dana", "IN", "Rome", "2021-01-01", **later)
    )


def test_new_content_makes_a_successor_and_keeps_the_past(memory):
    details = {"tags": ["payables"], "metadata": {"owner": "finance"}, "pinned": True, "applies_to": ["Acme"]}
    (old,) = memory.add(LIMIT, source="approved_rule", reference_time="2024-01-01", **details)["edges"]

    new = patch(memory, old, content=NEW_LIMIT, valid_at="2025-01-01", reason="The board raised it.")

    assert (details | {"fact": NEW_LIMIT, "approved": True, "source": "approved_rule"}).items() <= new.items()
    ended = memory.fact(old)
    assert (ended["status"], ended["superseded_by"]) == ("ended", new["uuid"])
    assert ended["invalid_at"] == new["valid_at"] == "2025-01-01T00:00:00Z"
    assert [(entry["action"], entry["reason"]) for entry in history(memory, old)] == [
        ("created", None),
        ("superseded", "The board raised it."),
    ]
    question = "How many approvals do invoices from Acme need?"
    assert texts(memory.search(question, as_of="2024-06-01")) == [LIMIT]
    assert texts(memory.search(question, as_of="2025-06-01")) == [NEW_LIMIT]
    episode = memory.get(f"/v1/episodes/{new['episode_uuids'][0]}")
    assert (episode["content"], episode["fact_uuids"]) == (NEW_LIMIT, [new["uuid"]])
    assert memory.all("/v1/conflicts") == []
    assert new["uuid"] in refused(try_patch(memory, old, content="Other words."), 409, "conflict")


def test_a_successor_keeps_an_approval_from_review(memory):
    fact = memory.add_fact(triple("Acme", "PAYS_BY", "card"), source="user")
    memory.post(f"/v1/facts/{fact['uuid']}/approve")
    new = patch(memory, fact, content="Acme pays by bank transfer.")
    assert (new["approved"], new["source"], ends(new)) == (True, "user", ("Acme", "PAYS_BY", "bank transfer"))


@pytest.mark.parametrize("valid_at", [None, "2020-01-01", "2019-01-01"])
def test_a_successor_takes_the_old_facts_place_on_its_timeline(memory, valid_at):
    oslo = memory.add_fact(state("Dana", "LIVES_IN", "Oslo", "2020-01-01"))
    rome = patch(memory, oslo, content="Dana lives in Rome with her sister.", valid_at=valid_at)
    assert ends(rome) == ("Dana", "LIVES_IN", "Rome")
    assert (rome["status"], rome["conflict_uuids"], memory.fact(oslo)["status"]) == ("current", [], "ended")
    lima = memory.add_fact(state("Dana", "LIVES_IN", "Lima", "2099-01-01"))
    assert memory.fact(rome)["superseded_by"] == lima["uuid"]


def test_new_content_replaces_a_whole_sentence_and_keeps_its_links(memory):
    sentence = "Li Wei paid invoice INV-2041 to Hooli for $4,200."
    old = memory.add(sentence)["edges"]
    patch(memory, old[0], content=sentence.replace("Hooli", "Initech"))
    current = [fact for fact in memory.all("/v1/facts") if fact["status"] == "current"]
    assert set(texts(current)) == {sentence.replace("Hooli", "Initech")}
    assert len({fact["statement_uuid"] for fact in current}) == 1
    names = [{name for fact in facts for name in ends(fact)[::2]} for facts in (old, current)]
    assert names[0] ^ names[1] == {"Hooli", "Initech"}


def test_unrelated_content_gets_entities_of_its_own(memory):
    new = patch(memory, memory.add_fact(triple("Dana", "KNOWS", "Omar")), content="Priya manages Globex.")
    assert ends(new) == ("Priya", "MANAGES", "Globex")


def test_deleting_a_revisions_episode_can_bring_the_old_words_back(memory):
    old = memory.add_fact(triple("Dana", "KNOWS", "Omar"))
    new = patch(memory, old, content="Dana knows Priya.")
    memory.delete(f"/v1/episodes/{new['episode_uuids'][0]}", reopen=True)
    assert memory.all("/v1/facts") == [old]


def test_other_fields_change_in_place(memory):
    rule = memory.add_fact(LIMIT, source="approved_rule", tags=["old"], metadata={"a": 1})
    before = datetime.now(UTC).isoformat()
    changes = {"tags": ["new"], "metadata": {"b": True}, "pinned": True, "valid_at": "2020-01-01T00:00:00Z"}

    edited = patch(memory, rule, content=LIMIT, **changes)

    assert edited == rule | changes == memory.all("/v1/facts", tags="new")[0]
    assert memory.entity("Acme")["tags"] == ["new"]
    assert patch(memory, rule, **changes) == edited
    _, entry = history(memory, rule)
    assert (set(entry["edited_fields"]), entry["former_valid_at"]) == (set(changes), rule["valid_at"])
    (then,) = memory.search(LIMIT, known_at=before)
    assert (then["valid_at"], then["pinned"]) == (rule["valid_at"], False)


@pytest.mark.parametrize("year", [2010, 2030])
def test_a_whole_period_moves_at_once(memory, year):
    fact = memory.add_fact(triple("Dana", "RENTS", "a flat", valid_at="2020-01-01", invalid_at="2021-01-01"))
    moved = patch(memory, fact, valid_at=f"{year}-01-01", invalid_at=f"{year}-06-01")
    assert (moved["valid_at"][:7], moved["invalid_at"][:7]) == (f"{year}-01", f"{year}-06")


def test_moving_a_start_moves_the_end_of_what_it_replaced(memory):
    oslo, rome = moves(memory)
    patch(memory, rome, valid_at="2022-01-01")
    assert memory.fact(oslo)["invalid_at"] == "2022-01-01T00:00:00Z"


def test_a_wrong_ending_is_undone_and_stays_undone(memory):
    oslo, _ = moves(memory)
    reopened = patch(memory, oslo, invalid_at=None)
    assert (reopened["status"], reopened["superseded_by"], reopened["expired_at"]) == ("current", None, None)
    assert history(memory, oslo)[-1]["action"] == "reopened"
    moves(memory)
    assert [fact["status"] for fact in memory.all("/v1/facts")] == ["current", "current"]


@pytest.mark.parametrize(
    ("later", "link", "undo"),
    [
        ("Acme's plan changed to Enterprise.", "superseded_by", "invalid_at"),
        ("Acme's phone number is 555-0199.", "outdated_by", "outdated_by"),
    ],
)
def test_a_change_that_was_read_from_the_words_is_undone(memory, later, link, undo):
    memory.add("Acme's plan is Starter. Acme's phone number is 555-0100.", reference_time="2025-01-01")
    before = memory.all("/v1/facts")
    memory.add(later)
    changed = next(fact for fact in memory.all("/v1/facts") if fact[link])
    patch(memory, changed, **{undo: None})
    memory.add(later)
    assert [memory.fact(fact) for fact in before] == before


def test_an_ending_by_a_higher_authority_takes_as_much_to_undo(memory):
    oslo, rome = moves(memory, source="application")
    other = memory.add_fact(triple("Dana", "KNOWS", "Omar"))
    memory.post(f"/v1/facts/{other['uuid']}/invalidate")
    writer = memory.as_agent("write")
    refused(try_patch(writer, oslo, invalid_at=None), 403, "forbidden")
    memory.delete(f"/v1/facts/{rome['uuid']}")
    assert (memory.fact(oslo)["status"], memory.fact(oslo)["superseded_by"]) == ("ended", None)
    for fact in (oslo, other):
        refused(try_patch(writer, fact, invalid_at=None), 403, "forbidden")
        later = writer.http.post(f"/v1/facts/{fact['uuid']}/invalidate", json={"invalid_at": "2999-01-01"})
        refused(later, 403, "forbidden")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "at least one field"),
        ({"reason": "Because."}, "at least one field"),
        ({"invalid_at": "2019-01-01"}, "before it begins"),
        ({"valid_at": "2099-06-01"}, "before it begins"),
        ({"content": "New words.", "invalid_at": "2021-01-01"}, "before the new fact's valid_at"),
        ({"pinned": True}, "approved or proposed"),
        ({"outdated_by": "another"}, "outdated_by"),
        ({"metadata": {"nested": {"a": 1}}}, "metadata"),
    ],
)
def test_a_revision_that_makes_no_sense_is_refused(memory, body, cause):
    fact = memory.add_fact(triple("Dana", "KNOWS", "Omar", valid_at="2020-01-01", invalid_at="2099-01-01"))
    assert cause in refused(try_patch(memory, fact, **body), 422, "invalid_request")
    assert memory.all("/v1/facts") == [fact]


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("PATCH", "{uuid}", {"content": "Dana knows Priya."}),
        ("POST", "{uuid}/approve", {}),
        ("POST", "{uuid}/revoke", {}),
        ("POST", "{uuid}/invalidate", {}),
        ("POST", "review", {"decision": "reject"}),
        ("DELETE", "{uuid}", {}),
    ],
)
def test_a_change_with_a_stale_etag_is_refused(memory, method, path, body):
    fact = memory.add_fact(triple("Dana", "KNOWS", "Omar"))
    own = f"/v1/facts/{fact['uuid']}"
    stale = memory.http.get(own).headers["etag"]
    edited = memory.http.patch(own, json={"tags": ["seen"]}, headers={"If-Match": "*"})
    assert memory.http.get(own).headers["etag"] == edited.headers["etag"] != stale

    def change(etag):
        named = {"uuids": [fact["uuid"]]} if path == "review" else {}
        url = f"/v1/facts/{path.format(**fact)}"
        return memory.http.request(method, url, json=body | named, headers={"If-Match": etag})

    refused(change(stale), 412, "precondition_failed")
    assert memory.all("/v1/facts") == [edited.json()]
    assert change(f"{stale}, {edited.headers['etag']}").is_success
