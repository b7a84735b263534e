import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.answers.company import COMPANY, WORKPLACE, ask, said
from tests.support.memory import Memory, ok, refused, state, texts, triple

SCRIPTS = (
    "pays on time",
    "佐藤さんは東京で働いています",
    "Офис находится в городе Москва",
    "يعمل المكتب في القاهرة",
    "สำนักงานอยู่ที่กรุงเทพ",
    "कार्यालय दिल्ली में है",
    "👩‍👩‍👧‍👦🧾🦑",
    "<|endoftext|>",
    'a "quote"\n\u2028 and \\ breaks',
)


def recall(memory, query, **options):
    return memory.post("/v1/recall", query=query, **options)


def quotations(prompt):
    """The text of each line under the heading."""
    return [json.loads(line[line.index('"') :]) for line in prompt.splitlines()[1:]]


@pytest.fixture(scope="module")
def polyglot(service):
    memory = Memory(service, "recall-polyglot")
    for source in ("observation", "approved_rule"):
        stated = [f"Acme invoice {source[0]}{n}: {text * (n % 3 + 1)}" for n, text in enumerate(SCRIPTS)]
        memory.add_facts(*(said(text, "Acme", "SENT", "invoice") for text in stated), source=source)
    for text in SCRIPTS:
        memory.add(text, kind="message", speaker=text[:9], session_id="chat")
    return memory


@settings(max_examples=30)
@given(budget=st.integers(1, 900), limit=st.integers(1, 20))
def test_the_budget_is_never_exceeded_in_any_script(polyglot, count_tokens, budget, limit):
    found = recall(polyglot, "Acme invoice", token_budget=budget, limit=limit, min_similarity=0)
    assert count_tokens(found["system_prompt"]) == found["token_count"] <= budget == found["token_budget"]
    assert quotations(found["system_prompt"]) == texts(found["facts"])
    assert (1 if budget > 50 else 0) <= len(found["facts"]) <= limit

    context = polyglot.post("/v1/context", query="Acme invoice", token_budget=budget, session_id="chat")
    assert count_tokens(context["system_prompt"]) == context["token_count"] <= budget
    assert sum(section["token_count"] for section in context["sections"]) == context["token_count"]


def test_a_fact_too_long_for_the_budget_is_passed_over(memory):
    memory.add_facts(
        said("Dana works in Lisbon. " * 300, "Dana", "WORKS_IN", "Lisbon", source="approved_rule")
    )
    memory.add_facts(WORKPLACE)
    found = recall(memory, "Dana works in Lisbon", token_budget=60, limit=1)
    assert texts(found["facts"]) == [WORKPLACE["content"]]
    assert [node["name"] for node in found["nodes"]] == ["Dana"]


def test_no_match_is_empty(memory):
    empty = {
        "facts": [],
        "nodes": [],
        "system_prompt": "",
        "token_count": 0,
        "rules_omitted": 0,
        "token_budget": 1200,
    }
    assert recall(memory, "How deep is the Mariana Trench?") == empty
    memory.add_facts(*COMPANY)
    assert recall(memory, "How deep is the Mariana Trench?") == empty


def test_the_default_floor_spares_a_fact_with_every_word_of_the_query(memory):
    fact = memory.add_fact(
        "Acme Corp upgraded to Enterprise on a 2-year term after a long trial, closed by Dana."
    )
    (found,) = recall(memory, "Dana")["facts"]
    assert (found["uuid"], found["similarity"] < 0.3) == (fact["uuid"], True)
    assert recall(memory, "Dana", min_similarity=0.3)["facts"] == []


def test_the_blend_orders_each_tier(memory):
    rule, close, sure = memory.add_facts(
        triple("Acme", "PAYS_BY", "cheque", confidence=0.1),
        triple("Acme", "SOMETIMES_PAYS_LATE_IN", "winter"),
        triple("Acme", "MUST_NOT_PAY_BY", "cash", confidence=0.0, source="approved_rule"),
    )
    found = recall(memory, close["fact"])["facts"]
    assert texts(found) == texts([rule, sure, close])
    assert found[2]["similarity"] == pytest.approx(1, abs=0.03)
    assert [f["score"] for f in found] == pytest.approx(
        [0.7 * f["similarity"] + 0.3 * f["confidence"] for f in found]
    )
    by_meaning = recall(memory, close["fact"], scoring={"similarity_weight": 1, "confidence_weight": 0})
    assert texts(by_meaning["facts"]) == texts([rule, close, sure])
    assert texts(recall(memory, close["fact"], min_similarity=0.95)["facts"]) == texts([close])


def test_lines_show_source_dates_and_disputes(memory):
    memory.add_facts(state("Dana", "LIVES_IN", "Porto", "2020-01-01", invalid_at="2999-01-01"), source="user")
    memory.add_facts(state("Dana", "LIVES_IN", "Oslo", "2023-01-01"))
    rule = memory.add_fact(
        triple("Dana", "LIVES_NEAR", "work", valid_at="2021-01-01"), source="approved_rule"
    )
    memory.post(f"/v1/facts/{rule['uuid']}/revoke")
    assert set(recall(memory, "Where does Dana live?")["system_prompt"].splitlines()[1:]) == {
        '- [user, from 2020-01-01, until 2999-01-01, disputed] "Dana lives in Porto."',
        '- [observation, from 2023-01-01, disputed] "Dana lives in Oslo."',
        '- [revoked rule, from 2021-01-01] "Dana lives near work."',
    }


@pytest.mark.parametrize("crowd", [120, 420])
def test_a_filter_never_hides_a_match(memory, crowd):
    memory.add_facts(*(triple("Acme", "SENT_INVOICE", f"N{n}") for n in range(crowd)), session_id="crowd")
    rng, placed = random.Random(crowd), {}
    for number in range(8):
        tags, session = rng.sample("abc", rng.randint(1, 2)), rng.choice("xyz")
        fact = triple("Acme", "ONCE_DISPUTED_AN_OLD_INVOICE_WITH", f"Clerk {number}")
        placed[memory.add_fact(fact, tags=tags, session_id=session)["uuid"]] = set(tags), session

    for _ in range(12):
        tags, sessions = rng.sample("abc", rng.randint(0, 2)), rng.sample("xyz", rng.randint(0, 2))
        mode, quantifier = rng.choice([("all", all), ("any", any)])
        sessions = sessions or ([] if tags else ["x"])
        tagged = {uuid for uuid, (own, _) in placed.items() if not tags or quantifier(t in own for t in tags)}
        found = recall(memory, "Acme sent invoice", tags=tags, tag_mode=mode, session_ids=sessions)["facts"]
        assert {f["uuid"] for f in found} == {u for u in tagged if not sessions or placed[u][1] in sessions}
        if tags:
            body = {"tags": tags, "tag_mode": mode, "recipe": rng.choice(["hybrid", "rrf", "mmr"])}
            edges = memory.post("/v1/graph/search", query="Acme sent invoice", **body)["edges"]
            assert {fact["uuid"] for fact in edges} == tagged


def test_session_scope_keeps_the_sessions_facts_and_approved_ones(memory):
    mine = memory.add_fact(triple("Acme", "PAYS_BY", "cheque"), session_id="mine")
    memory.add_fact(triple("Acme", "PAYS_BY", "card"), session_id="other")
    rule = memory.add_fact(triple("Acme", "MUST_PAY_BY", "Friday"), source="approved_rule")
    assert texts(recall(memory, "How does Acme pay?", session_id="mine")["facts"]) == texts([rule, mine])
    assert len(recall(memory, "How does Acme pay?", session_id="mine", scope="group")["facts"]) == 3


def test_groups_give_one_joint_result(new_memory, service):
    first, second = new_memory(), new_memory()
    first.add_fact(triple("Acme", "PAYS_BY", "cheque"))
    second.add_fact(triple("Acme", "MUST_PAY_BY", "Friday"), source="approved_rule")
    body = {"query": "How does Acme pay?", "group_ids": [first.group_id, second.group_id]}
    with service.client() as admin:
        for path, field in (("/v1/recall", "facts"), ("/v1/recall", "facts"), ("/v1/graph/search", "edges")):
            found = ok(admin.post(path, json=body))
            assert [fact["group_id"] for fact in found[field]] == [second.group_id, first.group_id]
            assert {node["group_id"] for node in found["nodes"]} == set(body["group_ids"])


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"scope": "session"}, "session_id"),
        ({"token_budget": 0}, "token_budget"),
        ({"min_similarity": 2}, "min_similarity"),
        ({"scoring": {"similarity_weight": 0, "confidence_weight": 0}}, "similarity_weight"),
        ({"cache": {"ttl_seconds": -1}}, "ttl_seconds"),
    ],
)
def test_bad_input_is_named(memory, body, named):
    assert named in refused(
        memory.http.post("/v1/recall", json={"query": "x", **body}), 422, "invalid_request"
    )


def test_context_draws_on_every_tier_and_cuts_rules_last(modelled, llm):
    llm.script_facts()
    facts = modelled.add_facts(*COMPANY)
    rule = modelled.add_fact(
        said("Dana must work on site.", "Dana", "WORKS_ON", "site"),
        source="approved_rule",
    )
    message = modelled.add_fact(
        triple("Eve", "SAYS", "hello"), kind="message", speaker="Eve", session_id="chat"
    )
    ask(modelled, "Who owns the billing service?", session_id="chat")
    (turn,) = modelled.get("/v1/sessions/chat")["turns"]

    def sections(budget):
        context = modelled.post(
            "/v1/context", query="Where does she work?", token_budget=budget, session_id="chat"
        )
        return {section["name"]: section["uuids"] for section in context["sections"]}

    assert sections(2_000)["recent_turns"] == [*message["episode_uuids"], turn["uuid"]]
    assert sections(2_000)["facts"][0] == facts[1]["uuid"]
    assert sections(45) == {"approved_rules": [rule["uuid"]]}
