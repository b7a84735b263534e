from concurrent.futures import ThreadPoolExecutor

import pytest

from app.access.scopes import service_scope
from app.store.graph import lookup, lookup_tokens
from app.store.graph.schema import FORMAT_VERSION
from app.store.graph.statement import Step, StepMissed, run_steps
from app.store.graph.wire import with_params
from benchmarks.inside import inside
from tests.support.memory import store_client, triple

RENAME = "MATCH (n:Entity) WHERE n.name = row SET n.summary = 'changed'"


@pytest.fixture
async def graph(memory):
    memory.add_facts(*(triple("Hub", "KNOWS", name) for name in ("Ash", "Birch", "Cedar")))
    async with inside(memory.service) as (groups, _):
        yield await groups.open(service_scope(memory.group_id))


def summaries(memory):
    return memory.cypher("MATCH (n:Entity) WHERE n.summary <> '' RETURN n.name")


async def test_a_step_that_misses_rolls_back_those_before_it(memory, graph):
    with pytest.raises(StepMissed):
        await run_steps(
            graph, [Step(RENAME, ["Ash"]), Step(RENAME, []), Step(RENAME, ["Birch", "Nobody"])], {}
        )
    assert summaries(memory) == []
    assert await run_steps(graph, [Step(RENAME, ["Ash"])], {})
    assert summaries(memory) == [["Ash"]]


async def test_a_plan_on_an_old_revision_writes_nothing(memory, graph):
    memory.add_fact("Dana knows Omar.")
    assert not await run_steps(graph, [Step(RENAME, ["Ash"])], {})
    assert summaries(memory) == []


@pytest.mark.parametrize("recreated", [False, True])
async def test_a_plan_does_not_outlive_its_group(memory, graph, recreated):
    memory.delete("/v1/group")
    if recreated:  # At the very same revision.
        memory.add_fact(triple("Hub", "KNOWS", "Ash"))
    assert not await run_steps(graph, [Step("CREATE (:Entity {name: row, summary: 'late'})", ["Ghost"])], {})
    if recreated:
        assert summaries(memory) == []
    else:
        assert not store_client(memory.service).exists(memory.group_id)


def test_racing_changes_to_one_group_all_land(memory):
    facts = memory.add_facts(*(triple("Hub", "KNOWS", f"Spoke {n}") for n in range(12)))
    with ThreadPoolExecutor(12) as pool:
        changes = [pool.submit(memory.delete, f"/v1/facts/{fact['uuid']}") for fact in facts[:6]]
        changes += [pool.submit(memory.post, f"/v1/facts/{fact['uuid']}/approve") for fact in facts[6:]]
        changes += [pool.submit(memory.add_fact, triple("hub", "MET", "Omar")) for _ in range(6)]
        for change in changes:
            change.result()
    left = [(fact["approved"], fact["episode_count"]) for fact in memory.all("/v1/facts")]
    assert left == [(True, 1)] * 6 + [(False, 6)]
    assert memory.get("/v1/group")["entity_count"] == 8


async def test_matches_that_a_limit_left_unread_do_not_reach_the_next_query(graph):
    queries = [lookup_tokens.has(lookup_tokens.relation(name)) for name in ("KNOWS", "UNKNOWN", "KNOWS")]
    cypher = lookup.branches(lookup.FACTS, "queries", 3, "WITH n LIMIT 1 RETURN count(n) AS found")
    assert await graph.read(cypher, queries=queries) == [[1], [0], [1]]
    assert await lookup.counts(graph, lookup.FACTS, queries) == [3, 0, 3]


def test_a_newer_storage_format_is_refused(memory):
    memory.add_fact("Dana knows Omar.")
    assert memory.cypher("MATCH (g:MemoryGroup) RETURN g.format") == [[FORMAT_VERSION]]
    store_client(memory.service).execute_command(
        "GRAPH.QUERY", memory.group_id, "MATCH (g:MemoryGroup) SET g.format = g.format + 1"
    )
    assert "Upgrade" in memory.http.get("/v1/facts").json()["detail"]


@pytest.mark.parametrize("value", [float("nan"), b"bytes", {"a b": 1}, "a\0", object()])
def test_only_json_primitives_become_parameters(value):
    with pytest.raises((TypeError, ValueError)):
        with_params("RETURN $value", {"value": [value]})
