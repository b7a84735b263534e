import pytest

from tests.answers.company import COMPANY, said
from tests.support.memory import refused, state, texts, triple

RECIPES = ["hybrid", "rrf", "mmr"]


def search(memory, query, **options):
    return memory.post("/v1/graph/search", query=query, **options)


def test_every_recipe_finds_facts_and_entities_with_rules_first(memory):
    assert search(memory, "billing") == {"nodes": [], "edges": [], "communities": [], "rules_omitted": 0}
    memory.add_facts(*COMPANY)
    rule = memory.add_fact(triple("billing service", "NEEDS", "two owners"), source="approved_rule")
    for recipe in RECIPES:
        found = search(memory, "Who owns the billing service?", recipe=recipe, limit=3)
        assert texts(found["edges"])[:2] == [rule["fact"], "Dana owns the billing service."]
        assert (len(found["edges"]), found["nodes"][0]["name"]) == (3, "billing service")


def test_as_of_keeps_what_held_then(memory):
    memory.add_facts(
        state("Dana", "LIVES_IN", "Porto", "2020-01-01"), state("Dana", "LIVES_IN", "Oslo", "2023-01-01")
    )
    for recipe in RECIPES:
        assert texts(search(memory, "Dana Porto", recipe=recipe)["edges"]) == [
            "Dana lives in Oslo.",
            "Dana lives in Porto.",
        ]
        assert texts(search(memory, "Dana", recipe=recipe, as_of="2021-01-01")["edges"]) == [
            "Dana lives in Porto."
        ]


def test_mmr_passes_over_near_duplicates(memory):
    different = "Acme was late in sending its invoice."
    memory.add_facts(*(f"Acme had a late delivery in week {n}." for n in range(6)), different)
    assert different not in texts(search(memory, "Acme late delivery", limit=2)["edges"])
    assert different in texts(search(memory, "Acme late delivery", limit=2, recipe="mmr")["edges"])


def test_the_centre_favours_its_own_facts_and_then_its_neighbours(memory):
    memory.add_facts(
        *(triple(f"Guest {n}", "LIKES", "pizza") for n in range(70)),
        said("Zoe sometimes likes a slice of cold pizza.", "Zoe", "LIKES", "cold pizza"),
        said("Yan rather likes a thin vegan pizza.", "Yan", "LIKES", "vegan pizza"),
        triple("Zoe", "MENTORS", "Yan"),
    )
    centre = memory.entity("Zoe")["uuid"]
    assert "Zoe" not in " ".join(texts(search(memory, "guest likes pizza", limit=2)["edges"]))
    for recipe in RECIPES:
        found = search(memory, "guest likes pizza", limit=2, recipe=recipe, center_node_uuid=centre)
        assert [fact["source_entity"]["name"] for fact in found["edges"]] == ["Zoe", "Yan"]


def test_another_groups_entity_is_no_centre(new_memory):
    mine, other = new_memory(), new_memory()
    mine.add_facts(*COMPANY[:1])
    body = {"query": "Dana", "center_node_uuid": other.add_fact(COMPANY[0])["source_entity"]["uuid"]}
    assert "center_node_uuid" in refused(mine.http.post("/v1/graph/search", json=body), 404, "not_found")


def test_cross_encoder_without_a_reranker_is_a_501(memory):
    response = memory.http.post("/v1/graph/search", json={"query": "x", "recipe": "cross_encoder"})
    assert "MEMORY_RERANKER_MODEL" in refused(response, 501, "not_configured")


def test_the_reranker_orders_each_tier(modelled, llm):
    modelled.add_facts(*COMPANY)
    rule = modelled.add_fact(triple("billing service", "NEEDS", "two owners"), source="approved_rule")
    llm.on_rerank = lambda body: {
        "results": [
            {"index": n, "relevance_score": float("depends" in text)}
            for n, text in enumerate(body["documents"])
        ][::-1]
    }
    found = search(modelled, "Who owns the billing service?", recipe="cross_encoder", limit=2)
    assert texts(found["edges"]) == [rule["fact"], "The billing service depends on the ledger."]
    (request,) = llm.requests
    assert (request.body["model"], request.headers["authorization"]) == (
        "scripted-reranker",
        "Bearer reranker-key",
    )


@pytest.mark.parametrize("reply", [{}, {"results": []}, {"results": [{"index": 0}]}, {"results": 3}, "text"])
def test_a_broken_reranker_is_a_503_and_no_substitute(modelled, llm, reply):
    modelled.add_facts(COMPANY[0])
    llm.on_rerank = lambda _: reply
    response = modelled.http.post("/v1/graph/search", json={"query": "Dana", "recipe": "cross_encoder"})
    refused(response, 503, "provider_unavailable")


def test_matching_communities_are_found_and_reach_the_context(memory):
    memory.add_facts(*COMPANY, tags=["company"])
    memory.post("/v1/communities/build?wait=true")
    best, *_ = search(memory, "Who takes metformin?")["communities"]
    assert "Alice" in best["name"]
    context = memory.post("/v1/context", query="Who takes metformin?", token_budget=2_000)
    assert {s["name"]: s["uuids"][0] for s in context["sections"]}["community_summaries"] == best["uuid"]
    assert search(memory, "Who takes metformin?", tags=["company"])["communities"] == []
    assert search(memory, "How deep is the Mariana Trench?")["communities"] == []
