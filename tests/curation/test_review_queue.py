"""These tests narrow and count the review queue, and take decisions back."""

import pytest

from tests.support.memory import ok, refused, state, texts, triple


def decide(memory, decision, *facts, **headers):
    body = {"uuids": [fact["uuid"] for fact in facts], "decision": decision}
    return memory.http.post("/v1/facts/review", json=body, headers=headers)


def test_text_selects_facts_that_contain_every_word(memory):
    stored = [
        "Invoice INV-2024-0042 is overdue.",
        "Офис в городе Москва.",
        "佐藤さんは東京で働く。",
        "It's 5% off.",
    ]
    memory.add_facts(*stored)
    for words, fact in zip(["OVERDUE inv-2024", "москва", "東京", "'s 5%"], stored, strict=True):
        assert texts(memory.all("/v1/facts", text=words)) == [fact]
    assert memory.all("/v1/facts", text="overdue москва") == []


def test_status_selects_what_the_replies_say(memory):
    spans = [("2020-01-01", None), ("2020-01-01", "2021-01-01"), ("2020-01-01", "2999-01-01")]
    spans += [("2999-01-01", None), ("2999-01-01", "2999-01-01"), ("2999-01-01", "2999-02-01")]
    facts = memory.add_facts(
        *({"content": f"Oven {n} is lit.", "valid_at": a, "invalid_at": b} for n, (a, b) in enumerate(spans))
    )
    for wanted in (["current"], ["future"], ["ended"], ["current", "future"]):
        expected = [fact for fact in facts if fact["status"] in wanted]
        assert len(expected) == 2 * len(wanted)
        assert memory.all("/v1/facts", status=wanted, one_per_statement=True) == expected


def test_superseded_by_finds_the_version_before(memory):
    cities = {"Oslo": "2020-01-01", "Rome": "2022-01-01", "Bern": "2021-01-01"}
    oslo, rome, bern = (memory.add_fact(state("Dana", "LIVES_IN", *city)) for city in cities.items())
    assert texts(memory.all("/v1/facts", superseded_by=rome["uuid"])) == [bern["fact"]]
    assert texts(memory.all("/v1/facts", superseded_by=bern["uuid"])) == [oslo["fact"]]


def test_counts_agree_with_the_list(memory):
    assert memory.get("/v1/facts/counts")["total"] == 0
    both = "Acme sells bolts and nuts."
    twins = [triple("Acme", "SELLS", item) | {"content": both} for item in ("Bolts", "Nuts")]
    first, _ = memory.add_facts(*twins, tags=["stock"])
    memory.add_fact(triple("Acme", "OWES", "Globex"), source="user")
    counts = memory.get("/v1/facts/counts", one_per_statement=True)
    assert (counts["total"], counts["truncated"]) == (2, False)
    assert counts["tags"] == [{"value": "stock", "count": 1}]
    assert counts["days"] == [{"value": first["created_at"][:10], "count": 2}]
    assert {item["value"]: item["count"] for item in counts["sources"]} == {"user": 1, "observation": 1}
    assert counts["entities"][0] == first["source_entity"] | {"count": 2}
    assert memory.get("/v1/facts/counts")["total"] == 3
    assert memory.get("/v1/facts/counts", text="owes", approved=False)["total"] == 1


def test_completes_any_word_of_a_name_with_the_likeliest_first(memory):
    names = ["Old Harbor", "Harbor Lane", "Harbor Mills", "Harbor", "Sharbor", "Édith Roy"]
    memory.add_facts(*(triple(name, "KNOWS", "Dana") for name in names), triple(names[2], "SELLS", "Rye"))

    def completed(prefix, **more):
        return [
            item["name"] for item in memory.get("/v1/entities/completions", prefix=prefix, **more)["items"]
        ]

    assert completed("harbor") == ["Harbor", "Harbor Mills", "Harbor Lane", "Old Harbor"]
    assert completed("HAR", limit=1) == completed("harbor m") == ["Harbor Mills"]
    assert completed("éd") == ["Édith Roy"]


@pytest.mark.parametrize("decision", ["approve", "dismiss"])
def test_undo_returns_facts_and_proposals_to_the_queue_as_they_were(memory, decision):
    memory.add_fact("Dana likes tea.")
    memory.add("Ask Dana first.", propose=True, source="user")
    before = memory.get("/v1/facts", reviewed=False)
    decided = ok(
        decide(memory, decision, *before["items"], **{"If-Match": ",".join(before["etags"].values())})
    )
    assert memory.all("/v1/facts", reviewed=False) == []
    ok(decide(memory, "undo", *before["items"], **{"If-Match": ",".join(decided["etags"].values())}))
    assert memory.get("/v1/facts", reviewed=False) == before
    refused(decide(memory, "undo", *before["items"]), 409, "conflict")


def test_undo_leaves_a_colleagues_decision_a_rejection_and_a_later_rule(memory):
    theirs, rejected, ruled = memory.add_facts("Dana likes tea.", "Omar likes milk.", "Pay by card.")
    ok(decide(memory.as_agent("approve", agent_id="colleague"), "approve", theirs))
    ok(decide(memory, "reject", rejected))
    ok(decide(memory, "approve", ruled))
    memory.add_fact(ruled["fact"], source="approved_rule")
    for fact, cause in ((theirs, "someone else's"), (rejected, "no approval"), (ruled, "as a rule")):
        assert cause in refused(decide(memory, "undo", fact), 409, "conflict")


def test_outdated_lists_a_likely_change_again_after_its_approval_is_undone(memory):
    (old, *_) = memory.add("Acme pays on Net 30 terms.", reference_time="2024-01-01")["edges"]
    memory.add("Acme pays on Net 14 terms.", reference_time="2025-01-01")
    assert texts(memory.all("/v1/facts", outdated=True, one_per_statement=True)) == [old["fact"]]
    ok(decide(memory, "approve", old))
    assert memory.all("/v1/facts", outdated=True) == []
    ok(decide(memory, "undo", old))
    assert texts(memory.all("/v1/facts", outdated=True, one_per_statement=True)) == [old["fact"]]
