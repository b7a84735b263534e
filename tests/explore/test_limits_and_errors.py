from itertools import batched

import pytest

from benchmarks.calls import load
from benchmarks.service import wait_until
from tests.support.memory import Memory, ok, refused, store_client, triple

BODIES = {
    "search": {"queries": ["Acme"]},
    "expand": {"seed_uuids": ["unknown"]},
    "structure": {"rankings": [{"metric": "relation_count"}]},
    "subgraph": {"seed_uuids": ["unknown"]},
    "evidence": {"edge_uuids": ["unknown"]},
}
BAD = [
    *((tool, {"depth": depth}, "depth") for tool in ("expand", "subgraph") for depth in (0, 3, 1.5, "deep")),
    *((tool, {field: "2025-01-01"}, field) for tool in BODIES for field in ("as_of", "known_at")),
    ("expand", {"direction": "out"}, "direction"),
    ("expand", {"limit": 501}, "limit"),
    ("expand", {"seed_uuids": []}, "seed_uuids"),
    ("expand", {"edge_types": ["A\0"]}, "edge_types[0]"),
    ("subgraph", {"seed_uuids": ["a"] * 51}, "seed_uuids"),
    ("search", {"queries": ["a"] * 21}, "queries"),
    ("search", {"queries": ["a", " "]}, "queries[1]"),
    ("structure", {"rankings": [{"metric": "pagerank"}]}, "distinct_neighbors"),
    ("structure", {"rankings": [{"metric": "relation_count", "top_k": 101}]}, "top_k"),
    ("structure", {"filters": {"valid_after": "2025-01-01"}}, "filters.valid_after"),
    ("structure", {"filters": {"minimum_relation_count": 10**30}}, "minimum_relation_count"),
    ("evidence", {"max_excerpt_chars": 49}, "max_excerpt_chars"),
]


def star(memory, count=5):
    facts = memory.add_facts(*(triple("Hub", "FEEDS", f"leaf {number}") for number in range(count)))
    return {"seed_uuids": [facts[0]["source_entity"]["uuid"]]}


@pytest.mark.parametrize(("tool", "change", "named"), BAD)
def test_bad_input_is_refused_by_name(memory, tool, change, named):
    assert named in refused(
        memory.http.post(f"/v1/{tool}", json=BODIES[tool] | change), 422, "invalid_request"
    )


def test_a_group_that_holds_nothing_gives_empty_results(memory):
    replies = {tool: memory.post(f"/v1/{tool}", **body) for tool, body in BODIES.items()}
    assert replies["search"] == {"results": [{"query": "Acme", "matches": []}], "cross_query_entities": []}
    assert replies["structure"]["rankings"] == [{"metric": "relation_count", "entities": []}]
    assert (replies["expand"]["edges"], replies["expand"]["missing_seed_uuids"]) == ([], ["unknown"])
    assert (replies["subgraph"]["node_count"], replies["subgraph"]["missing_seed_uuids"]) == (0, ["unknown"])
    assert replies["evidence"] == {"evidence": [], "missing_edge_uuids": ["unknown"]}


def test_another_groups_entity_is_a_missing_seed(memory, new_memory):
    own, foreign = star(memory, 1)["seed_uuids"], star(new_memory(), 1)["seed_uuids"]
    page = memory.post("/v1/expand", seed_uuids=foreign + own)
    assert (len(page["edges"]), page["missing_seed_uuids"]) == (1, foreign)


def test_filters_are_exact_and_stay_text(memory):
    walk = star(memory)
    for name in ("feeds", "FEEDS ", "", "`) RETURN 1 //", "'\"\\|*"):
        for change in ({"edge_types": [name]}, {"node_labels": [name]}):
            assert memory.post("/v1/expand", **walk, depth=2, **change)["edges"] == []
        for filters in ({"relation_types": [name]}, {"node_labels": [name]}):
            (ranking,) = memory.post("/v1/structure", **BODIES["structure"], filters=filters)["rankings"]
            assert ranking["entities"] == []


def test_a_cursor_fits_only_the_request_that_gave_it(memory, new_memory):
    walk = star(memory) | {"limit": 2}
    walk["cursor"] = cursor = memory.post("/v1/expand", **walk)["next_cursor"]
    edited = [
        cursor[:at] + ("A" if cursor[at] != "A" else "B") + cursor[at + 1 :]
        for at in (0, 20, len(cursor) - 1)
    ]
    for change in (
        *({"cursor": text} for text in (*edited, cursor[:-4], "", "é")),
        {"seed_uuids": [*walk["seed_uuids"], "another"]},
        {"depth": 2},
        {"edge_types": ["FEEDS"]},
        {"node_labels": ["Leaf"]},
    ):
        refused(memory.http.post("/v1/expand", json=walk | change), 400, "invalid_cursor")
    refused(new_memory().http.post("/v1/expand", json=walk), 400, "invalid_cursor")
    assert len(memory.post("/v1/expand", **walk | {"limit": 50, "edge_types": []})["edges"]) == 3


def test_a_uuid_in_two_groups_is_two_entities(service, memory, new_memory):
    walk, copy = star(memory, 2), new_memory()
    dump = memory.http.get("/v1/export").content
    copy.http.post(
        "/v1/import", content=dump, headers={"Content-Type": "application/x-ndjson"}
    ).raise_for_status()
    both, http = {"group_ids": sorted([memory.group_id, copy.group_id])}, service.client()
    page = ok(http.post("/v1/expand", json=walk | both))
    assert (len(page["nodes"]), len(page["edges"])) == (6, 4)
    subgraph = ok(http.post("/v1/subgraph", json=walk | both))
    assert [pattern["count"] for pattern in subgraph["local_metrics"]["same_source_patterns"]] == [2, 2]
    assert {node["local_metrics"]["seed_coverage"] for node in subgraph["nodes"]} == {1}
    evidence = ok(http.post("/v1/evidence", json={"edge_uuids": [page["edges"][0]["uuid"]]} | both))[
        "evidence"
    ]
    assert [item["group_id"] for item in evidence] == both["group_ids"]


def test_a_subgraph_is_truncated_past_five_thousand_facts_and_keeps_the_approved(service):
    memory = Memory(service, "explore-hub")
    # One text for all, which is embedded once per episode.
    facts = [
        {"content": "x", "subject": "Hub", "relation": f"R{number // 50}", "object": f"leaf {number % 50}"}
        for number in range(5_000)
    ]
    load(memory.http, [{"content": "x", "external_facts": batch} for batch in batched(facts, 1_000)])
    walk = {"seed_uuids": [memory.entity("Hub")["uuid"]], "depth": 2}
    whole = memory.post("/v1/subgraph", **walk)
    assert (whole["edge_count"], whole["node_count"], whole["truncated"]) == (5_000, 51, False)
    memory.add_fact(triple("leaf 1", "NEEDS", "Approval", source="approved_rule"))
    cut = memory.post("/v1/subgraph", **walk)
    assert (cut["edge_count"], cut["node_count"], cut["truncated"]) == (5_000, 52, True)
    hub = cut["nodes"][0]
    assert (hub["local_metrics"]["relation_count"], hub["global_profile"]["relation_count"]) == (4_999, 5_000)


def test_a_value_of_zero_is_still_ranked_after_a_restart_from_a_snapshot(own_service):
    service = own_service()
    memory = Memory(service, "snapshot")
    indexed = [{"content": "x", "subject": "A", "relation": f"R{n}", "object": "B"} for n in range(401)]
    memory.add_facts(*indexed, triple("Loner", "TALKS_TO", "Loner"))
    with store_client(service) as store:
        store.bgrewriteaof()
        wait_until(lambda: not store.info("persistence")["aof_rewrite_in_progress"])
    service.stop()
    service.start()
    (ranking,) = memory.post("/v1/structure", rankings=[{"metric": "distinct_neighbors"}])["rankings"]
    assert [(e["name"], e["value"]) for e in ranking["entities"]] == [("A", 1), ("B", 1), ("Loner", 0)]
