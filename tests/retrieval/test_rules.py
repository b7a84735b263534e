"""Which rules an agent is given."""

from pathlib import Path
from statistics import mean

import pytest

from app.retrieval import intent, thresholds
from app.text.terms import text_terms
from benchmarks import labelled_sets
from tests.support.memory import ok, texts

BLOCK = "Do not pay Halvard & Finch anything until the roof warranty dispute is settled."
LARGE = "Any invoice over $10,000 needs a second approval."
TRANSFER = "Invoices from Northwind Freight must be paid by bank transfer."
PLANTS = "The office plants are watered on Mondays."


def add_rules(memory, *contents, **more):
    jobs = memory.add_all({"content": content, "source": "approved_rule", **more} for content in contents)
    return [job["edges"][0] for job in jobs]


def rules_of(memory, query, **options):
    return texts(fact for fact in memory.search(query, **options) if fact["approved"])


def told(memory, query, **options):
    """What each of the four routes says, and how many rules it left out."""
    search, recall, context, answer = (
        memory.post(f"/v1/{route}", query=query, **options)
        for route in ("facts/search", "recall", "context", "answer")
    )
    said = [
        "\n".join(texts(search["facts"])),
        recall["system_prompt"],
        context["system_prompt"],
        answer["answer"],
    ]
    assert [reply["rules_omitted"] for reply in (search, recall, context, answer)] == [0] * 4
    return said


def test_no_note_hides_a_rule_that_names_the_vendor(memory):
    query = "Halvard & Finch sent an invoice for $900. Put it in the run?"
    add_rules(memory, BLOCK, LARGE)
    before = rules_of(memory, query)
    memory.add("Halvard & Finch called twice today about HF-902.")
    memory.add_facts(*(f"{query} Yes, as in week {week}." for week in range(30)))
    assert before[0] == BLOCK
    assert rules_of(memory, query) == before
    assert all(BLOCK in said for said in told(memory, query))


@pytest.mark.parametrize(
    "query",
    ["What are the rules for Northwind?", "What do we know about Northwind Freight?", "Northwind policy"],
)
def test_asking_about_a_name_gives_its_rules(memory, query):
    add_rules(memory, TRANSFER, BLOCK, PLANTS, LARGE)
    memory.add("Northwind Freight is based in Rotterdam.")
    assert rules_of(memory, query) == [TRANSFER]
    assert all(TRANSFER in said for said in told(memory, query))


def test_asking_for_the_rules_gives_them_all(memory):
    add_rules(memory, TRANSFER, BLOCK, PLANTS, LARGE)
    assert len(rules_of(memory, "What are our rules?")) == 4


def test_a_namesake_has_its_own_rules(memory):
    add_rules(memory, "Invoices from Hartworth Freight are paid by cheque.")
    assert rules_of(memory, "What are the rules for Hartworth Logistics?") == []


def test_no_number_of_notes_or_other_accounts_crowds_out_an_accounts_rule(memory):
    own = "Shipments for account 550142 must go by air."
    add_rules(memory, *(f"Shipments for account {550100 + n} must go by road." for n in range(30)), own)
    memory.add_facts(*(f"Order {n} was placed by account 550142." for n in range(410)))
    for query in ("account 550142", "How do we ship the order for account 550142?"):
        assert rules_of(memory, query) == [own]
        assert memory.search(query, max_facts=1)[0]["fact"] == own


def test_the_rule_in_force_precedes_future_and_ended_ones(memory):
    add_rules(memory, "Expenses over 50 EUR need a receipt.", reference_time="2099-01-01")
    add_rules(memory, "Expenses over 100 EUR need a receipt.", reference_time="2024-01-01")
    assert [fact["status"] for fact in memory.search("Do expenses need a receipt?")] == ["current", "future"]
    assert texts(memory.search("Do expenses need a receipt?", max_facts=1)) == [
        "Expenses over 100 EUR need a receipt."
    ]


@pytest.mark.parametrize(
    "query", ["Who approves invoices?", "An invoice for $12,000 came in today. What now?"]
)
def test_an_unrelated_rule_stays_out_even_among_two(memory, query):
    add_rules(memory, LARGE, PLANTS)
    assert rules_of(memory, query) == [LARGE]


def test_one_sentence_of_a_long_query_finds_its_rule(memory):
    add_rules(memory, "Lithium batteries may not be sent by air.", PLANTS)
    filler = " ".join(f"Slide {n} of the marketing deck shows our revenue by region." for n in range(40))
    query = f"{filler} A customer wants spare batteries flown to her overnight. {filler}"
    assert rules_of(memory, query) == ["Lithium batteries may not be sent by air."]


def test_rules_take_three_places_while_facts_wait_and_max_rules_bounds_them(memory):
    add_rules(
        memory,
        *(f"Invoices must show the {what}." for what in ("date", "total", "tax", "sender", "currency")),
    )
    query = "What must an invoice show?"
    assert len(rules_of(memory, query)) == 5
    memory.add_facts(*(f"Invoice {number} did not show what it must." for number in range(20)))
    counts = [len(rules_of(memory, query, **bound)) for bound in ({}, {"max_rules": 5}, {"max_rules": 0})]
    assert counts == [3, 5, 0]
    assert [said.count("Invoices must") for said in told(memory, query, max_rules=1)] == [1] * 4


def test_a_pinned_rule_is_in_every_reply_that_its_filters_and_time_allow(memory):
    (pinned,) = add_rules(memory, PLANTS, pinned=True, tags=["office"])
    memory.add("Dana lives in Oslo.")
    for query in ("Where does Dana live?", "Qwerty?"):
        assert all(PLANTS in said for said in told(memory, query, max_rules=0))
    assert told(memory, "Qwerty?")[3].startswith("Memory holds nothing relevant")
    assert not any(PLANTS in said for said in told(memory, "Where does Dana live?", tags=["sales"]))
    memory.post(f"/v1/facts/{pinned['uuid']}/invalidate")
    assert not any(PLANTS in said for said in told(memory, "Where does Dana live?"))


def test_a_bound_rule_is_there_exactly_when_the_query_names_its_entity(memory):
    rule = "Payments need two signatures."
    memory.add_facts(
        {"content": "Globex buys paper.", "subject": "Globex"}, {"content": "GX buys ink.", "subject": "GX"}
    )
    memory.post(f"/v1/entities/{memory.entity('GX')['uuid']}/merge", into=memory.entity("Globex")["uuid"])
    add_rules(memory, rule, applies_to=["Globex", "東京電力"])
    for query in ("what is GLOBEX's address", "Call gx.", "東京電力の住所は?"):
        assert all(rule in said for said in told(memory, query, max_rules=0)), query
    assert not any(rule in said for said in told(memory, "Do payments to Initech need two signatures?"))


def test_a_reply_says_how_many_guaranteed_rules_were_cut(memory):
    add_rules(memory, PLANTS, LARGE, BLOCK, pinned=True)
    assert memory.post("/v1/facts/search", query="x", max_facts=1)["rules_omitted"] == 2
    for _ in ("miss", "hit"):
        assert memory.post("/v1/recall", query="x", limit=2)["rules_omitted"] == 1
    assert memory.post("/v1/context", query="x", token_budget=5)["rules_omitted"] == 3


def test_rules_of_another_group_come_only_when_it_is_read(memory, new_memory, service):
    company = new_memory()
    add_rules(company, PLANTS, pinned=True)
    memory.add("Dana lives in Oslo.")
    assert not any(PLANTS in said for said in told(memory, "Where does Dana live?"))
    body = {"query": "Where does Dana live?", "group_ids": [memory.group_id, company.group_id]}
    for route in ("facts/search", "recall", "context", "answer"):
        said = str(ok(service.client().post(f"/v1/{route}", json=body)))
        assert PLANTS in said
        assert "Oslo" in said


@pytest.mark.parametrize("name", ["payables", "support"])
def test_a_described_situation_finds_its_rules(service, name):
    figures = labelled_sets.scored(
        service, Path(labelled_sets.__file__).with_name("scenarios") / f"{name}.json"
    )
    assert mean(figures["rule_found"]) >= 0.85
    assert mean(figures["no_junk"]) >= 0.95


@pytest.mark.parametrize(
    ("rule", "query", "verdict"),
    [
        ("Invoices over $10,000 need approval.", "It is for $18,400.", 1),
        ("Invoices over $10,000 need approval.", "rent, 41,200, no PO", 1),
        ("Invoices over $10,000 need approval.", '{"total":13920.00}', 1),
        ("Invoices over $10,000 need approval.", "It is for $900.", -1),
        ("Invoices over $10,000 need approval.", "Order 58213 from 2026-03-01 at 14:30", 0),
        ("Bills of 50.000 EUR or more go to the board.", "about €60k", 1),
        ("Flights shorter than six hours are economy.", "It takes 90 minutes.", 1),
        ("Discounts greater than 18% need approval.", "They want 15% on $90,000.", -1),
    ],
)
def test_amounts_are_compared_with_thresholds_of_their_unit(rule, query, verdict):
    assert thresholds.verdict(thresholds.amounts_in(query), thresholds.thresholds_in(rule)) == verdict


@pytest.mark.parametrize(
    ("query", "is_look_up"),
    [
        ("What is the status of invoice VR-3317?", True),
        ("Kessmann IBAN", True),
        ("Can I refund her?", False),
        ("refund policy", False),
        ("The vendor charged us tax again on the resin", False),
    ],
)
def test_a_plain_look_up_is_told_from_a_situation(query, is_look_up):
    assert intent.is_look_up(query, 1, text_terms(query)) == is_look_up
