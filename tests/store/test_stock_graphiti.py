"""Our graphs are Graphiti's, and stay whole when stock Graphiti opens them."""

import pytest
from graphiti_core.edges import EntityEdge
from graphiti_core.nodes import EntityNode, EpisodicNode

from app.access.scopes import service_scope
from app.store.graph.graphiti_driver import GroupDriver
from benchmarks.corpus import Corpus
from benchmarks.inside import inside
from benchmarks.service import wait_until
from benchmarks.stock import stock_graphiti
from tests.support.memory import Memory, store_client, texts

WILL = {"content": "Will runs the IT desk.", "subject": "Will", "object": "IT", "subject_labels": ["Person"]}


@pytest.mark.parametrize("others", [0, 450], ids=["small", "indexed"])
async def test_stock_graphiti_searches_our_graph_and_ours_still_works(service, others):
    memory = Memory(service, f"stock{others}")
    will = memory.add_fact(WILL, source="approved_rule")
    job = memory.add("Dana works at Acme.", tags=["people"], speaker="Omar", kind="message")
    if others:
        memory.add_facts(*Corpus(others).facts)
    store_pid = service.store_pid

    async with (
        inside(service) as (_, embedder),
        stock_graphiti(service.socket, memory.group_id, embedder) as stock,
    ):
        found = await stock.search("Who runs the IT desk?", group_ids=[memory.group_id])
        assert (found[0].uuid, found[0].fact, found[0].episodes) == (
            will["uuid"],
            WILL["content"],
            will["episode_uuids"],
        )
        episode = await EpisodicNode.get_by_uuid(stock.driver, job["episode_uuid"])
        assert (episode.content, episode.entity_edges) == ("Dana works at Acme.", [job["edges"][0]["uuid"]])
        node = await EntityNode.get_by_uuid(stock.driver, will["source_entity"]["uuid"])
        assert (node.name, sorted(node.labels)) == ("Will", ["Entity", "Person"])
        # With stock's own stop words on the index, this takes the server down.
        named, _, _ = await stock.driver.execute_query(
            "MATCH (n:Entity) WHERE n.name IN ['Will', 'IT'] RETURN n.name"
        )
        assert len(named) == 2

    wait_until(
        lambda: {status for (status,) in memory.cypher("CALL db.indexes() YIELD status")} == {"OPERATIONAL"}
    )
    assert memory.search("Will")[0] == will
    assert memory.add_fact(WILL)["episode_count"] == 2
    assert texts(memory.search("Acme", tags=["people"])) == texts(job["edges"])
    assert service.store_pid == store_pid


async def test_our_driver_reads_graphitis_records_and_can_neither_write_nor_revive_a_group(memory):
    fact = memory.add_fact(WILL)
    async with inside(memory.service) as (groups, _):
        graph = await groups.open(service_scope(memory.group_id))
        driver = GroupDriver(graph)
        assert (await EntityEdge.get_by_uuid(driver, fact["uuid"])).fact == WILL["content"]
        with pytest.raises(Exception, match="read-only"):
            await driver.execute_query("CREATE (:Entity)")
        with pytest.raises(PermissionError):
            driver.clone("another")
        assert driver.clone(memory.group_id) is driver

        memory.delete("/v1/group")
        await GroupDriver(graph).build_indices_and_constraints()
    assert not store_client(memory.service).exists(memory.group_id)
