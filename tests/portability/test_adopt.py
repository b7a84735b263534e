"""`memory-sidecar adopt`, on graphs that graphiti-core wrote."""

import asyncio

import pytest
from graphiti_core.edges import EntityEdge
from graphiti_core.nodes import EntityNode

from app.access.scopes import service_scope
from app.portability.adopter import Adopter
from app.providers.http_embedder import HttpEmbedder
from app.store.graph.groups import Groups
from app.store.redis.connection import Connection
from tests.support import migration, stock_graph
from tests.support.exports import copy, export, records, upload
from tests.support.memory import Memory, refused, store_client, texts, triple
from tests.support.word_embedder import WordEmbedder


def properties(memory, pattern):
    rows = memory.cypher(
        f"MATCH {pattern} UNWIND keys(n) AS key WITH n, key WHERE NOT key ENDS WITH 'embedding'"
        " RETURN ID(n), key, toJSON(n[key])"
    )
    return {(element, key): value for element, key, value in rows}


@pytest.fixture(scope="module")
def adopted(service):
    """With what was stored before, and what the command printed."""
    memory = Memory(service, "a")  # Both this id and "Will" are among stock's stop words.
    stock_graph.write(service, "a")
    stock_graph.write(service, "stock-shared", second_group_id="other-tenant")
    assert "adopt" in refused(memory.http.post("/v1/facts/search", json={"query": "Will"}), 409, "conflict")
    refused(memory.http.post("/v1/episodes", json={"content": "Will left."}), 409, "conflict")
    memory.before = {pattern: properties(memory, pattern) for pattern in ("(n)", "()-[n]->()")}
    memory.output = migration.run(service, "adopt", "stock-shared", "stock-missing", "a", status=1)
    yield memory
    memory.delete("/v1/group")  # The search tests use this id too.


def test_every_property_stays_or_is_kept_beside_ours(adopted):
    assert "a: adopted, with 5 facts and 6 entities." in adopted.output
    for pattern, before in adopted.before.items():
        after = properties(adopted, pattern)
        lost = {
            (element, key): value
            for (element, key), value in before.items()
            if value not in ("[]", after.get((element, key)), after.get((element, f"stock_{key}")))
        }
        assert before
        assert not lost


def test_records_keep_their_uuids_times_and_labels(adopted):
    oslo = adopted.get("/v1/facts/in-oslo")
    times = [oslo[name][:4] for name in ("valid_at", "created_at", "invalid_at", "expired_at")]
    assert times == ["2019", "2021", "2023", "2024"]
    assert oslo["episode_uuids"] == ["meeting"]
    assert adopted.get("/v1/episodes/meeting")["content"] == stock_graph.MEETING
    will = adopted.get("/v1/entities/will")
    assert (will["name"], will["labels"], will["summary"]) == ("Will", ["Person"], "Runs the desk.")
    assert {"will-2", "alone"} < {entity["uuid"] for entity in adopted.all("/v1/entities")}
    assert adopted.get("/v1/facts/runs")["approved"] is False  # An attribute is no approval.
    assert adopted.get("/v1/facts/triplet")["episode_count"] == 1


def test_it_is_searchable_and_stop_words_no_longer_crash_the_server(adopted):
    assert texts(adopted.search("Who runs the IT desk?"))[0] == "Will runs the IT desk."
    (then,) = [f for f in adopted.search("Will lives", known_at="2022-01-01") if f["uuid"] == "in-oslo"]
    assert then["invalid_at"] is None
    assert "a" in [group["group_id"] for group in adopted.all("/v1/groups")]

    async def read_with_stock():
        async with stock_graph.stock_driver(adopted.service, "a") as driver:
            entities = await EntityNode.get_by_group_ids(driver, ["a", "b"])
            return entities, await EntityEdge.get_by_uuid(driver, "runs")

    pid = adopted.service.store_pid
    entities, runs = asyncio.run(read_with_stock())
    assert len(entities) == 6
    assert runs.attributes["hours"] == [9, 17]
    assert adopted.cypher("MATCH (n:Entity) WHERE n.name IN ['Will', 'IT'] RETURN count(n)") == [[2]]
    assert adopted.service.store_pid == pid


def test_an_export_carries_its_attributes_and_communities(adopted, memory):
    copy(adopted, memory)
    lines = {line["record"]["uuid"]: line for line in records(export(memory))[1:]}
    assert lines["will"]["attributes"] == {"role": "lead", "stock_seq": "A-7", "stock_record": "clean"}
    assert lines["runs"]["attributes"]["stock_place"] == "second floor"
    assert lines["team"]["record"]["member_uuids"] == ["it", "will"]
    (evidence,) = lines["runs"]["record"]["evidence"]
    assert stock_graph.MEETING[evidence["start"] : evidence["end"]] == "Will runs the IT desk."


def test_graphs_that_are_missing_or_hold_several_groups_are_refused(adopted, exported):
    assert "stock-missing: The store has no graph" in adopted.output
    assert "several group ids (other-tenant, stock-shared)" in adopted.output
    shared = Memory(adopted.service, "stock-shared")
    refused(upload(shared, exported), 409, "conflict")
    assert shared.cypher("MATCH (n) WHERE n.record IS NOT NULL OR n:MemoryGroup RETURN n.uuid") == [["will"]]
    with store_client(adopted.service) as store:
        assert not store.exists("stock-missing")


class Interrupted(Exception):
    pass


async def adopt_until(memory, settings, stage, done):
    def progress(reached, so_far, _total):
        if reached == stage and so_far >= done:
            raise Interrupted

    url = f"unix://{memory.service.socket}"
    connection = Connection(url, read_timeout_seconds=60, write_timeout_seconds=60)
    embedder = HttpEmbedder(settings["EMBEDDING_BASE_URL"], "words", None, 60)
    await embedder.measure_dimension()
    try:
        with pytest.raises(Interrupted):
            await Adopter(Groups(connection), embedder, progress).adopt(service_scope(memory.group_id))
    finally:
        await embedder.close()
        await connection.close()


def test_an_interrupted_adoption_goes_on_and_the_group_then_takes_changes(service, memory):
    stock_graph.write(service, memory.group_id, more_facts=420)
    stops = [
        ("Repairing indexes", 1),
        ("Adopting entities", 0),
        ("Adopting facts", 200),
        ("Embedding facts", 250),
    ]
    with WordEmbedder() as words:
        for stage, done in stops:
            asyncio.run(adopt_until(memory, words.settings, stage, done))
            assert "adopt" in refused(memory.http.get("/v1/facts"), 409, "conflict")
    assert "425 facts" in migration.run(service, "adopt", memory.group_id)
    assert len(memory.all("/v1/facts", limit=1000)) == 425
    assert texts(memory.search("Will closed ticket 317"))[0] == "Will closed ticket 317."
    counts = "t.relation_count, t.distinct_neighbors, t.distinct_episode_count"
    assert memory.cypher(f"MATCH (t:MemoryTally {{uuid: 'will'}}) RETURN {counts}") == [[423, 10, 2]]

    assert memory.add_fact(triple("Alone", "JOINED", "IT"))["source_entity"]["uuid"] == "alone"
    memory.post("/v1/entities/will-2/merge", into="will")
    memory.delete("/v1/episodes/move")
    assert memory.get("/v1/facts/in-oslo")["invalid_at"] is not None
    assert memory.get("/v1/group")["fact_count"] == 425


def test_a_merge_keeps_what_a_fact_had_in_stock_graphiti(service, memory):
    stock_graph.write(service, memory.group_id)
    migration.run(service, "adopt", memory.group_id)

    def stored():
        return {key: value for (_, key), value in properties(memory, "()-[n {uuid: 'runs'}]->()").items()}

    before = stored()
    memory.post("/v1/entities/will/merge", into="alone")
    after = stored()
    assert "alone" in after["source_node_uuid"]
    assert after.keys() == before.keys()
    for name in ("hours", "stock_place", "adopted_attributes", "memory_vector"):
        assert after[name] == before[name]
    assert "Will runs the IT desk." in texts(memory.search("Who runs the IT desk?"))
