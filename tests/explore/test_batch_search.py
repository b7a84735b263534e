import pytest

from tests.support.memory import Memory, ok, triple


@pytest.fixture(scope="module")
def shop(service):
    memory = Memory(service, "explore-shop")
    memory.add_facts(
        *(triple("Northwind", "SENT", f"late invoice {number}") for number in range(8)),
        triple("Dana Whitfield", "MANAGES", "Northwind"),
        triple("Brightleaf", "CATERS", "the lunch"),
        *(triple("Globex", "NEEDS", f"purchase order form {n}", source="approved_rule") for n in range(4)),
        triple("Globex", "LOST", "a purchase order form"),
    )
    return memory


def matches(memory, query, **options):
    return memory.post("/v1/search", queries=[query], **options)["results"][0]["matches"]


def kinds(found):
    return [match["kind"] for match in found]


def test_each_query_has_a_result_in_order_that_echoes_it(shop):
    long = "late invoice " * 40
    results = shop.post("/v1/search", queries=["  who \n caters  lunch ", long, "Dana", "Dana"])["results"]
    assert [result["query"] for result in results] == ["who caters lunch", long[:200], "Dana", "Dana"]
    assert all(set(result) == {"query", "matches"} and len(result["matches"]) <= 5 for result in results)
    assert "Brightleaf caters the lunch." in [match.get("fact") for match in results[0]["matches"]]
    assert results[2] == results[3]
    assert not {"score", "similarity"} & {field for r in results for match in r["matches"] for field in match}


def test_a_named_entity_has_a_place_unless_the_limit_is_one(shop):
    entity, fact = matches(shop, "Northwind", limit_per_query=2)
    assert (entity["kind"], entity["name"], fact["kind"]) == ("entity", "Northwind", "fact")
    assert kinds(matches(shop, "Northwind", limit_per_query=1)) == ["fact"]


def test_approved_facts_come_first_and_yield_one_place_only(shop):
    found = matches(shop, "Globex needs purchase order form 1", limit_per_query=4)
    assert kinds(found) == ["fact", "fact", "fact", "entity"]
    assert all(match["approved"] for match in found[:3])


def test_a_filter_applies_to_facts_and_leaves_no_other_text_in_entities(memory):
    for user_id, drink in (("dana", "tea"), ("omar", "coffee")):
        memory.add_fact(
            triple("Brightleaf", "SERVES", drink), user_id=user_id, metadata={"floor": len(drink)}
        )
    assert "coffee" in str(matches(memory, "Brightleaf coffee"))
    for wanted in ({"user_id": "dana"}, {"metadata": {"floor": {"lte": 3}}}):
        found = matches(memory, "Brightleaf coffee", filter=wanted)
        assert [m.get("fact") or m["name"] for m in found] == ["Brightleaf", "Brightleaf serves tea.", "tea"]
        assert "coffee" not in str(found)


def test_profiles_come_on_request(shop):
    assert matches(shop, "Northwind")[0]["profile"] is None
    profile = matches(shop, "Northwind", include_profiles=True)[0]["profile"]
    assert profile["relation_histogram"] == {"SENT": 8, "MANAGES": 1}
    assert profile["percentile_scope"]["group_ids"] == [shop.group_id]


def test_coverage_counts_results_and_not_matches(shop):
    reply = shop.post("/v1/search", queries=["late invoice", "Dana Whitfield", "lunch"], limit_per_query=2)
    shared = [(entity["name"], entity["query_coverage"]) for entity in reply["cross_query_entities"]]
    assert shared == [("Northwind", 2)]


def test_several_groups_give_one_result(shop, memory):
    memory.add_fact(triple("Northwind", "REQUIRES", "a bank transfer", source="approved_rule"))
    body = {"queries": ["Northwind bank transfer"], "group_ids": [shop.group_id, memory.group_id]}
    found = ok(shop.service.client().post("/v1/search", json=body))["results"][0]["matches"]
    assert found[0]["fact"] == "Northwind requires a bank transfer."
    assert {match["group_id"] for match in found} == {shop.group_id, memory.group_id}
