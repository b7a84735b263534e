import pytest

from tests.support.memory import Memory, refused, texts

PAYMENT_RULE = "Payments to Northwind Freight must go by bank transfer."
OTHER_RULES = [
    "Visitors must wear a badge inside the laboratory.",
    "Northwind Freight drivers must not smoke in the loading bay.",
    "Invoices from Brightleaf Catering must be paid by card.",
]
QUESTION = "How do we pay Northwind Freight invoices?"


@pytest.fixture(scope="module", params=[300, 600], ids=["small", "indexed"])
def vendors(service, request):
    memory = Memory(service, f"approved-first-{request.param}")
    memory.add_facts(
        *(f"We pay Northwind Freight invoices by card, as we did in week {n}." for n in range(request.param))
    )
    memory.add_all({"content": rule, "source": "approved_rule"} for rule in (*OTHER_RULES, PAYMENT_RULE))
    return memory


@pytest.mark.parametrize("query", [QUESTION, QUESTION.lower(), "how to pay Northwind"])
@pytest.mark.parametrize("limit", [1, 10])
def test_a_relevant_rule_leads_hundreds_of_closer_observations_and_no_other_appears(vendors, query, limit):
    found = vendors.search(query, max_facts=limit)
    assert len(found) == limit
    assert texts(found[:1]) == texts(fact for fact in found if fact["approved"]) == [PAYMENT_RULE]


def test_a_name_alone_brings_up_its_rules(vendors):
    assert set(texts(vendors.search("Northwind Freight")[:2])) == {PAYMENT_RULE, OTHER_RULES[1]}


@pytest.mark.parametrize("limit", [3, 4, 256])
def test_approved_facts_precede_all_others_across_pages(vendors, limit):
    first = vendors.get("/v1/facts", limit=limit)
    listed = first["items"] + vendors.get("/v1/facts", limit=1000, cursor=first["next_cursor"])["items"]
    assert len({fact["uuid"] for fact in listed}) == len(listed) == vendors.get("/v1/group")["fact_count"]
    assert [fact["approved"] for fact in listed] == [True] * 4 + [False] * (len(listed) - 4)
    assert vendors.all("/v1/facts", limit=97) == listed


def test_a_cursor_fits_only_its_own_request(vendors, memory):
    cursor = vendors.get("/v1/facts", limit=1)["next_cursor"]
    for who, path, params in (
        (vendors, "/v1/facts", {"cursor": cursor[:-1] + ("A" if cursor[-1] != "A" else "B")}),
        (vendors, "/v1/facts", {"cursor": cursor, "approved": True}),
        (vendors, "/v1/facts", {"cursor": "é"}),
        (vendors, "/v1/entities", {"cursor": cursor}),
        (memory, "/v1/facts", {"cursor": cursor}),
    ):
        refused(who.http.get(path, params=params), 400, "invalid_cursor")


def test_approving_and_revoking_move_a_fact_between_the_tiers(vendors):
    last = vendors.search(QUESTION, max_facts=50)[-1]
    vendors.post(f"/v1/facts/{last['uuid']}/approve")
    assert last["fact"] in texts(vendors.search(QUESTION)[:2])
    vendors.post(f"/v1/facts/{last['uuid']}/revoke")
    assert [fact["approved"] for fact in vendors.search(QUESTION)[:2]] == [True, False]


@pytest.mark.parametrize(
    ("rule", "question"),
    [
        ("Use Workday for all expense reports.", "How should Dana file her expense report?"),
        ("Refunds in Germany need a written reason.", "Can I refund Acme without a reason?"),
        ("Invoices above $500 need approval by Priya.", "Who approves Acme's invoices?"),
    ],
)
def test_a_general_rule_leads_whatever_other_name_it_holds(memory, rule, question):
    memory.add_facts("Dana filed an expense report.", "Acme asked for a refund.", "Acme sent two invoices.")
    memory.add(rule, source="approved_rule")
    assert memory.search(question, max_facts=1)[0]["fact"] == rule
