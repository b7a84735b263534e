"""The store does the work, and the service never hears of it."""

import asyncio

from benchmarks.service import Service, wait_until
from tests.support.falkordb_servers import FalkorServer, url_at
from tests.support.memory import Memory, ok, refused
from tests.support.relay import Relay

ACCEPT, CLAIM, COMMIT = b"g.next_job_seq = first", b"j.attempts = j.attempts + 1", b"SET g += $group"


def lose_each_reply(service, relay):
    for number, statement in enumerate((CLAIM, COMMIT)):
        memory = Memory(service, f"group-{number}")
        relay.lose_reply_to = statement
        job = memory.add("Dana joined Acme.")
        wait_until(lambda: relay.lose_reply_to is None, what="the reply to be lost")
        memory.add("Bolt supplies Crane.")  # Whatever the worker does about the first, it has done by now.

        job = memory.get(f"/v1/jobs/{job['uuid']}")
        assert (job["status"], job["attempts"]) == ("done", 1)
        assert [fact["episode_count"] for fact in memory.all("/v1/facts")] == [1, 1]

    body = {"content": "Eve left Acme.", "external_id": "once"}
    relay.lose_reply_to = ACCEPT
    refused(memory.http.post("/v1/episodes", json=body), 503, "backend_unavailable")
    ok(memory.http.post("/v1/episodes", json=body), 202)
    assert len(memory.all("/v1/episodes", external_id="once")) == 1


def retry_while_the_replica_is_paused(memory, primary, replica):
    """The retry finds its job on the primary, which does not make it safe."""
    replica.follow(primary)
    primary.client.config_set("min-replicas-to-write", 1)
    primary.client.config_set("min-replicas-max-lag", 3600)
    body = {"content": "Finn joined Bolt.", "external_id": "unreplicated"}
    with replica.paused():
        for _ in range(2):
            detail = refused(memory.http.post("/v1/episodes", json=body), 503, "backend_unavailable")
            assert "replicas" in detail
    ok(memory.http.post("/v1/episodes", json=body), 202)
    query = "MATCH (p:Episodic) WHERE p.content = 'Finn joined Bolt.' RETURN count(p)"
    assert replica.client.execute_command("GRAPH.RO_QUERY", memory.group_id, query)[1] == [[1]]


async def test_an_unheard_or_unreplicated_write_is_neither_doubled_nor_failed_nor_promised(tmp_path):
    def run():
        url = url_at(relay.port)
        with Service(tmp_path / "service", {"FALKORDB_URL": url, "STORE_READ_TIMEOUT_SECONDS": 3}) as service:
            lose_each_reply(service, relay)
            retry_while_the_replica_is_paused(Memory(service, "group-0"), primary, replica)

    with FalkorServer(tmp_path / "primary") as primary, FalkorServer(tmp_path / "replica") as replica:
        async with Relay(primary) as relay:
            await asyncio.to_thread(run)
