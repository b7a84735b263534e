import json

import jsonschema
import pytest

from app.mcp.compact.replies import ReplyOptions
from tests.support.mcp_client import offered, over_http, problem, reply
from tests.support.memory import Memory, state, texts, triple

NOTE = (
    "Dana Whitfield met Omar Haddad and Priya Nair of Northwind Freight in Rotterdam on 3 March 2025. "
    "Northwind Freight ships the pumps of Acme Industrial from Gdansk to Lyon and Turin. "
    "Omar Haddad said that the Customs Gateway failed twice, which delayed Globex and Initech. "
    "Priya Nair manages the Billing Service and reports to Helen Brandt. "
    "The Billing Service depends on the Ledger Database and the Session Cache. "
    "Helen Brandt approved a discount for Acme Industrial, Globex and Initech until December. "
    "Marco Bellini of Brightleaf Catering will host the review in Turin with Dana Whitfield. "
    "The Platform Team moved the Customs Gateway from Frankfurt to Dublin in February. "
    "Lena Fischer wrote the postmortem with Marco Bellini, and sent it to Helen Brandt. "
    "Acme Industrial pays Northwind Freight through Harbor Bank every quarter. "
    "Initech asked Lena Fischer for a copy of the contract with Harbor Bank. "
    "Dana Whitfield will visit Globex in Lyon with Priya Nair and the Platform Team."
)
SMALLEST = 3_000


def size(value):
    return len(json.dumps(value, separators=(",", ":"), ensure_ascii=False))


def uuids(items):
    return [item["uuid"] for item in items]


async def compact(client, tool, **arguments):
    found = await reply(client, tool, detail="compact", **arguments)
    assert size(found) <= arguments.get("max_chars", 10_000)
    return found


def connect(memory):
    return over_http(memory.service.url, group_id=memory.group_id)


async def test_a_note_and_its_expansion_are_stated_once_in_a_fifth_of_the_size(memory):
    async with connect(memory) as client:
        job = await compact(client, "create_longterm_memory", content=NOTE, external_id="note")
        full_job = await reply(client, "create_longterm_memory", content=NOTE, external_id="note")
        walk = {"seed_uuids": uuids(job["entities"][:3]), "depth": 2}
        page = await compact(client, "expand_longterm_memory_graph", **walk)
        full_page = await reply(client, "expand_longterm_memory_graph", **walk)
        for short, full in ((job, full_job), (page, full_page)):
            assert "truncated" not in short and size(short) <= size(full) / 5
            assert sorted(texts(short["facts"])) == sorted(set(texts(full["edges"])))
            assert sorted(uuids(short["entities"])) == sorted(uuids(full["nodes"]))
        assert (job["status"], job["episode_uuid"]) == ("done", full_job["episode_uuid"])

        twins = [edge for edge in full_job["edges"] if edge["fact"] == job["facts"][0]["fact"]]
        assert len(twins) > 1
        opened = await compact(client, "open_longterm_memory_evidence", edge_uuids=uuids(twins))
        assert texts(opened["evidence"]) == [twins[0]["fact"]]
        erased = await compact(client, "forget_longterm_memory", fact_uuid=job["facts"][0]["uuid"])
        assert sorted(erased["fact_uuids"]) == sorted(uuids(twins))


async def test_what_decides_whether_a_fact_holds_is_kept(memory):
    old = memory.add_fact(state("Dana", "LIVES_IN", "Oslo", "2020-01-01"))
    rule = memory.add_fact(state("Dana", "LIVES_IN", "Rome", "2021-01-01T09:30:10Z"), source="approved_rule")
    rival = memory.add_fact(state("Dana", "LIVES_IN", "Bern", "2022-01-01"))
    (earlier,) = memory.add("The Acme budget is $40,000.", reference_time="2024-01-01")["edges"]
    (later,) = memory.add("The Acme budget is $55,000.", reference_time="2024-02-01")["edges"]
    assert memory.fact(earlier)["outdated_by"] == later["uuid"]
    async with connect(memory) as client:
        found = await compact(client, "search_memory", query="Where does Dana live?")
        facts = {fact.pop("uuid"): fact for fact in found["facts"]}
        assert facts[old["uuid"]] == {
            "fact": old["fact"],
            "status": "ended",
            "valid_at": "2020-01-01",
            "invalid_at": "2021-01-01T09:30Z",
            "superseded_by": rule["uuid"],
        }
        assert facts[rule["uuid"]] == {
            "fact": rule["fact"],
            "status": "current",
            "approved": True,
            "source": "approved_rule",
            "valid_at": "2021-01-01T09:30Z",
            "conflicting_fact_uuids": [rival["uuid"]],
        }
        recalled = await compact(client, "recall_longterm_memory", query="Acme budget")
        opened = await compact(client, "open_longterm_memory_evidence", edge_uuids=[earlier["uuid"]])
        for shown in (recalled["facts"], opened["evidence"]):
            assert {fact["uuid"]: fact.get("outdated_by") for fact in shown}[earlier["uuid"]] == later["uuid"]
        proposal = await compact(client, "propose_longterm_memory_rule", content="Pay Acme by card.")
        assert proposal["facts"][0]["proposed"] and "approved" not in proposal["facts"][0]
        fixed = await compact(client, "correct_longterm_memory", fact_uuid=later["uuid"], content="It is $9.")
        assert texts(fixed["facts"]) == ["It is $9."]
        answer = await compact(client, "answer_from_longterm_memory", query="Where does Dana live?")
        assert "Rome" in answer["answer"] and rule["uuid"] in uuids(answer["citations"])


@pytest.fixture(scope="module")
def hub(service):
    memory = Memory(service, "compact-hub")
    memory.add_facts(*(triple("Northwind", "SENT", f"late invoice {number}") for number in range(60)))
    memory.add_fact(triple("Northwind", "NEEDS", "a purchase order"), source="approved_rule")
    return memory


async def test_an_expansion_ends_at_the_bound_and_its_cursor_skips_nothing(hub):
    walk, pages = {"seed_uuids": [hub.entity("Northwind")["uuid"]]}, [{"next_cursor": None}]
    async with connect(hub) as client:
        while "next_cursor" in pages[-1]:
            more = {"cursor": pages[-1]["next_cursor"], "max_chars": SMALLEST}
            pages.append(await compact(client, "expand_longterm_memory_graph", **walk, **more))
    assert len(pages) > 4 and all("next_cursor" in page["more"] for page in pages[1:-1])
    read = [fact for page in pages[1:] for fact in page["facts"]]
    assert uuids(read) == uuids(hub.post("/v1/expand", **walk)["edges"])


async def test_every_list_is_cut_to_the_bound_and_says_how_to_get_more(hub):
    seeds, facts = [hub.entity("Northwind")["uuid"]], uuids(hub.all("/v1/facts"))[:30]
    calls = {
        "search_memory": {"query": "late invoice", "max_facts": 50},
        "recall_longterm_memory": {"query": "late invoice", "limit": 50, "token_budget": 9_000},
        "search_longterm_memory": {"queries": ["late invoice", "Northwind"], "limit_per_query": 40},
        "search_longterm_memory_structure": {"rankings": [{"metric": "relation_count", "top_k": 50}]},
        "analyze_longterm_memory_subgraph": {"seed_uuids": seeds},
        "open_longterm_memory_evidence": {"edge_uuids": facts},
    }
    async with connect(hub) as client:
        tools = await offered(client)
        for tool, arguments in calls.items():
            jsonschema.validate(
                arguments | {"detail": "compact", "max_chars": SMALLEST}, tools[tool].input_schema
            )
            cut = await compact(client, tool, **arguments, max_chars=SMALLEST)
            whole = await reply(client, tool, **arguments, max_chars=100_000)
            assert cut["truncated"] and "max_chars" in cut["more"] and "Northwind" in str(cut), tool
            assert "more" not in whole and size(whole) > SMALLEST, tool
        assert uuids(cut["evidence"]) + cut["omitted_edge_uuids"] == facts
        for wrong in ({"detail": "short"}, {"max_chars": 5}):
            assert (await problem(client, "search_memory", query="x", **wrong))["detail"].startswith(*wrong)


async def test_a_fact_that_several_queries_find_is_stated_once(hub):
    async with connect(hub) as client:
        found = await compact(client, "search_longterm_memory", queries=["purchase order", "purchase orders"])
    first, second = found["results"]
    assert first["facts"][0]["uuid"] in second["facts_above"]
    assert str(found).count("needs a purchase order") == 1
    assert "Northwind" in found["cross_query_entities"]
    assert [entity["name"] for entity in found["entities"]].count("Northwind") == 1


async def test_a_filter_fits_its_schema_and_may_come_as_a_json_string(memory):
    for floor in (1, 2):
        memory.add_fact(f"Lunch is served on floor {floor}.", metadata={"floor": floor})
    arguments = {"query": "lunch", "filter": {"metadata": {"floor": {"in": [2, 3]}}}}
    async with connect(memory) as client:
        jsonschema.validate(arguments, (await offered(client))["search_memory"].input_schema)
        for wanted in (arguments["filter"], json.dumps(arguments["filter"])):
            found = await compact(client, "search_memory", query="lunch", filter=wanted)
            assert texts(found["facts"]) == ["Lunch is served on floor 2."]


def test_the_call_chooses_the_form_and_otherwise_the_setting():
    assert ReplyOptions().is_compact("compact") and not ReplyOptions().is_compact("full")
    assert not ReplyOptions(detail="full", max_chars=SMALLEST).is_compact("compact")


async def test_a_long_text_is_shortened_and_marked(memory):
    async with connect(memory) as client:
        rule = "Invoices need a stamp. " * 1_000
        (fact,) = (await compact(client, "propose_longterm_memory_rule", content=rule))["facts"]
        assert fact["truncated"] and rule.startswith(fact["fact"].removesuffix("…"))
        await compact(
            client, "open_longterm_memory_evidence", edge_uuids=[fact["uuid"]], max_excerpt_chars=10_000
        )


@pytest.fixture(scope="module")
def ruled(service):
    memory = Memory(service, "compact-rules")
    rule = {"source": "approved_rule"}
    memory.add_facts(
        *(f"Greeting {number} is {'very ' * 150}polite." for number in range(3)), pinned=True, **rule
    )
    memory.add_fact(f"Always {'always ' * 100}ask Omar first.", applies_to=["Globex"], **rule)
    memory.add_facts(*(f"Refund form {number} needs a stamp." for number in range(3)), **rule)
    memory.add_fact(triple("Globex", "WANTS", "a refund form"))
    return memory


SEARCHES = {
    "search_memory": lambda query, limit: {"query": query, "max_facts": limit},
    "recall_longterm_memory": lambda query, limit: {"query": query, "limit": limit, "token_budget": 9_000},
    "search_longterm_memory": lambda query, limit: {"queries": [query], "limit_per_query": limit},
}


@pytest.mark.parametrize("detail", ["compact", "full"])
@pytest.mark.parametrize("tool", SEARCHES)
async def test_pinned_and_bound_rules_are_given_or_counted(ruled, tool, detail):
    async def rules(query, limit, **more):
        found = await reply(client, tool, **SEARCHES[tool](query, limit), detail=detail, **more)
        result = found["results"][0] if "results" in found else found
        facts = [fact for fact in result.get("facts", result.get("matches")) if fact.get("approved")]
        standing = sum(bool(fact.get("pinned") or fact.get("applies_to")) for fact in facts)
        return standing, found.get("rules_omitted", 0), len(facts) - standing

    async with connect(ruled) as client:
        assert await rules("lunch", 10) == (3, 0, 0)
        assert await rules("Globex", 4) == (4, 0, 0)  # The entity Globex displaces none of them.
        assert await rules("Globex", 2) == (2, 2, 0)
        for most in (0, 2):
            assert await rules("Does a refund form need a stamp?", 10, max_rules=most) == (3, 0, most)
        if detail == "compact":
            shown, omitted, others = await rules("Does Globex stamp a refund form?", 10, max_chars=SMALLEST)
            assert shown + omitted == 4 and omitted > 0 and others == 0
