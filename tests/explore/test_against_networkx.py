import random
import secrets
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event
from types import SimpleNamespace

import pytest

from benchmarks.service import wait_until
from tests.explore import graph_model
from tests.explore.graph_model import LABELS, METRICS, RELATIONS, Model
from tests.support.memory import Memory, ok, triple

# Entities and facts per group. Past 400 facts a group has more indexes; past 512, pages go by bucket.
SHAPES = {"dense": [(6, 60)], "two groups": [(40, 120), (25, 60)], "grown": [(150, 1100)]}


def build(service, seed, shapes):
    rng, model = random.Random(seed), Model()
    memories = [Memory(service, f"test-{secrets.token_hex(6)}") for _ in shapes]
    for memory, shape in zip(memories, shapes, strict=True):
        model.grow(memory, rng, *shape)
    http = service.client()

    def call(tool, **body):
        return ok(http.post(f"/v1/{tool}", json=body | {"group_ids": model.group_ids}))

    call("structure", rankings=[{"metric": METRICS[0]}])  # What this caches must not outlive the deletions.
    model.delete_facts(memories[0], rng, 8)
    return SimpleNamespace(model=model, call=call, memories=memories, profiles=model.profiles(), seed=seed)


@pytest.fixture(scope="module", params=SHAPES)
def world(request, service):
    return build(service, request.param, SHAPES[request.param])


def node_of(record, field="uuid"):
    return record["group_id"], record[field]


def some(rng, names):
    return rng.choice([[], [], *(rng.sample([*names, "UNUSED"], size) for size in (1, 2, 4))])


def random_walk(rng, model):
    by_degree = [uuid for _, uuid in sorted(model.graph, key=model.graph.degree, reverse=True)]
    pool = rng.choice([by_degree[:4], by_degree, by_degree[-6:]])
    return {
        "seed_uuids": rng.sample(pool, rng.randint(1, 4)),
        "depth": rng.choice([1, 2, 2]),
        "edge_types": some(rng, RELATIONS),
        "node_labels": some(rng, LABELS),
    }


def pages(call, walk, limit):
    page = call("expand", **walk, limit=limit)
    yield page
    while page["next_cursor"]:
        assert page["truncated"] and len(page["edges"]) == limit
        page = call("expand", **walk, limit=limit, cursor=page["next_cursor"])
        assert page["edges"]
        yield page
    assert not page["truncated"]


def assert_approved_first(flags):
    assert flags == sorted(flags, reverse=True)


def test_rankings_and_profiles(world):
    rng = random.Random(world.seed)
    for attempt in range(20):
        filters = {
            "relation_types": some(rng, RELATIONS),
            "node_labels": some(rng, LABELS),
            "minimum_relation_count": rng.choice([0, 0, 2, 6]),
        }
        filters = filters if attempt > 2 else {}
        asked = [{"metric": metric, "top_k": rng.choice([1, 3, 10, 100])} for metric in METRICS]
        reply = world.call("structure", rankings=asked, filters=filters)
        lists = {}
        for wanted, ranking in zip(asked, reply["rankings"], strict=True):
            expected = world.model.ranking(**wanted, **filters)
            assert ranking["metric"] == wanted["metric"]
            assert [(node_of(e), e["value"]) for e in ranking["entities"]] == expected, (wanted, filters)
            assert [e["profile"] for e in ranking["entities"]] == [world.profiles[n] for n, _ in expected]
            for node, _ in expected:
                lists.setdefault(node, []).append(wanted["metric"])
        coverage = {node_of(entity): entity["metrics"] for entity in reply["ranking_coverage"]}
        assert coverage == {node: metrics for node, metrics in lists.items() if len(metrics) > 1}


def test_expansion(world):
    rng = random.Random(world.seed)
    for _ in range(20):
        walk = random_walk(rng, world.model)
        expected = world.model.expansion(**walk)
        edges = []
        for page in pages(world.call, walk, min(500, expected.size() // rng.randint(1, 4) or 1)):
            ends = {
                (e["group_id"], e[end]["uuid"])
                for e in page["edges"]
                for end in ("source_entity", "target_entity")
            }
            assert sorted(map(node_of, page["nodes"])) == sorted(ends)
            edges += page["edges"]
        found = [(e["source_entity"]["uuid"], e["target_entity"]["uuid"], e["uuid"]) for e in edges]
        assert sorted(found) == sorted((a[1], b[1], uuid) for a, b, uuid in expected.edges), walk
        order = [
            (not e["approved"], not set(f[:2]) & set(walk["seed_uuids"]))
            for e, f in zip(edges, found, strict=True)
        ]
        assert order == sorted(order)


def test_subgraphs(world):
    rng = random.Random(world.seed + " subgraphs")
    approved = {uuid: flag for _, _, uuid, flag in world.model.graph.edges(keys=True, data="approved")}
    for _ in range(15):
        walk = random_walk(rng, world.model)
        expected, reply = world.model.expansion(**walk), world.call("subgraph", **walk)
        assert (reply["node_count"], reply["edge_count"]) == (len(expected), expected.size()), walk
        assert not reply["truncated"]
        local = graph_model.local_metrics(expected, walk["seed_uuids"], walk["depth"])
        assert {node_of(n): (n["name"], n["local_metrics"], n["global_profile"]) for n in reply["nodes"]} == {
            node: (name, local[node], world.profiles[node]) for node, name in expected.nodes(data="name")
        }
        relations = Counter(relation for _, _, relation in expected.edges(data="relation"))
        assert reply["local_metrics"]["repeated_relation_types"] == {
            r: n for r, n in relations.items() if n > 1
        }
        for end, field in enumerate(("same_source_patterns", "same_target_patterns")):
            patterns = reply["local_metrics"][field]
            found = {(node_of(p, "entity_uuid"), p["relation"]): set(p["edge_uuids"]) for p in patterns}
            assert found == graph_model.patterns(expected, end)
            for pattern in patterns:
                assert pattern["count"] == len(pattern["edge_uuids"])
                assert_approved_first([approved[uuid] for uuid in pattern["edge_uuids"]])


def churn(memory, rng, names, victims, changed, stop):
    """Adds, deletes, approves and revokes, noting each stored fact before it is changed."""
    for number in count():
        if stop.is_set():
            return
        source = rng.choice(["observation", "approved_rule"])
        memory.add_facts(
            triple(rng.choice(names), "CALLS", rng.choice([*names, f"new {number}"]), source=source)
        )
        if victims:
            uuid, approved = victims.pop()
            changed.append(uuid)
            if number % 2:
                memory.delete(f"/v1/facts/{uuid}")
            else:
                memory.post(f"/v1/facts/{uuid}/{'revoke' if approved else 'approve'}")


@pytest.mark.parametrize("depth", [1, 2])
def test_paging_neither_skips_nor_repeats_an_unchanged_fact_while_writes_go_on(service, depth):
    world, rng = build(service, depth, [(12, 450)]), random.Random(depth)
    graph = world.model.graph
    walk = {"seed_uuids": [max(graph, key=graph.degree)[1]], "depth": depth}
    victims = rng.sample(
        [edge[2:] for edge in world.model.expansion(**walk).edges(keys=True, data="approved")], 30
    )
    names, changed, stop, seen = [name for _, name in graph.nodes(data="name")], [], Event(), Counter()
    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(churn, world.memories[0], rng, names, victims, changed, stop)
        try:
            page = {"next_cursor": None}
            for number in count():
                page = world.call("expand", **walk, limit=15 * depth, cursor=page["next_cursor"])
                seen.update(edge["uuid"] for edge in page["edges"])
                if not page["truncated"]:
                    break
                wait_until(lambda: len(changed) > number or writer.done(), pause_seconds=0.005)  # noqa: B023
        finally:
            stop.set()
        writer.result()
    graph.remove_edges_from([edge for edge in graph.edges if edge[2] in changed])
    unchanged = {uuid for _, _, uuid in world.model.expansion(**walk).edges}
    assert len(changed) > 8
    assert unchanged <= set(seen)
    assert {uuid for uuid, times in seen.items() if times > 1} <= set(changed)
