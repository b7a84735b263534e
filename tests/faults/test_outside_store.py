"""One outside FalkorDB under the official image's limits. The tests share it and the service."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.service import Service, wait_until
from tests.support.falkordb_servers import FalkorServer, eventually
from tests.support.memory import Memory, ok, refused, texts
from tests.support.traffic import Traffic

MAX_PENDING = 200


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with FalkorServer(tmp_path_factory.mktemp("outside") / "store") as running:
        yield running


@pytest.fixture(scope="module")
def service(store, tmp_path_factory):
    settings = {
        "FALKORDB_URL": store.url,
        "MAX_PENDING_JOBS": MAX_PENDING,
        "STORE_READ_TIMEOUT_SECONDS": 4,
        "SHUTDOWN_GRACE_SECONDS": 8,
    }
    with Service(tmp_path_factory.mktemp("service"), settings) as running:
        yield running


def hold_jobs(store, memory):
    """As another worker would."""
    store.client.set(f"memory:lease:jobs:{memory.group_id}", "elsewhere")
    return lambda: store.client.delete(f"memory:lease:jobs:{memory.group_id}")


def test_a_pause_and_filling_up_lose_and_double_nothing(store, service):
    with Traffic([service], ["paused-1", "paused-2"]) as traffic:
        with store.paused():
            traffic.wait_for_503()
            refused(service.client().get("/readyz"), 503, "backend_unavailable")
            ok(service.client().get("/healthz"))
        traffic.wait_for_progress()
        with store.out_of_memory(headroom_bytes=100_000):
            traffic.wait_for_503()
        traffic.wait_for_progress()

    print(traffic.assert_nothing_lost_doubled_or_wrong())


def test_a_full_store_is_read_and_postpones_its_jobs(store, memory):
    reader = memory.as_agent("read")
    memory.add_fact("Acme is a customer.")
    release = hold_jobs(store, memory)
    job = ok(memory.http.post("/v1/episodes", json={"content": "Dana joined Acme."}), 202)

    with store.out_of_memory():
        release()
        postponements = memory.service.log_path.read_text().count("jobs_postponed")
        wait_until(lambda: memory.service.log_path.read_text().count("jobs_postponed") > postponements)
        detail = refused(
            memory.http.post("/v1/episodes", json={"content": "No."}), 503, "backend_unavailable"
        )
        assert "out of memory" in detail
        assert texts(reader.search("customer")) == ["Acme is a customer."]

    wait_until(lambda: memory.get(f"/v1/jobs/{job['uuid']}")["status"] == "done")
    assert memory.get(f"/v1/jobs/{job['uuid']}")["attempts"] == 1


def test_a_group_can_be_deleted_to_make_room(store, memory):
    memory.add_fact("Bolt is a supplier.")

    with store.out_of_memory():
        memory.delete("/v1/group")

    assert not store.client.exists(memory.group_id)


def test_a_full_queue_answers_429_and_only_to_its_own_group(store, memory, new_memory):
    release = hold_jobs(store, memory)
    episodes = [{"content": "Acme paid.", "external_id": str(number)} for number in range(MAX_PENDING)]
    ok(memory.http.post("/v1/episodes/bulk", json={"episodes": episodes}), 202)

    response = memory.http.post("/v1/episodes", json={"content": "One too many."})

    assert "queue is full" in refused(response, 429, "rate_limited")
    assert int(response.headers["retry-after"]) > 0
    ok(memory.http.post("/v1/episodes", json=episodes[0]), 202)  # A retry needs no room.
    new_memory().add_fact("Bolt is a supplier.")
    release()
    wait_until(lambda: memory.get("/v1/group")["pending_jobs"] == 0, 180)
    ok(memory.http.post("/v1/episodes", json={"content": "There is room now."}), 202)


def test_an_mcp_write_answers_with_its_job_instead_of_waiting_a_minute(store, memory):
    release = hold_jobs(store, memory)
    params = {"name": "create_longterm_memory", "arguments": {"content": "Dana joined Acme."}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    accept = {"Accept": "application/json, text/event-stream"}

    job = ok(memory.http.post("/mcp", json=call, headers=accept, timeout=30))["result"]["structuredContent"]

    assert job["status"] == "queued"
    release()
    wait_until(lambda: memory.get(f"/v1/jobs/{job['uuid']}")["status"] == "done")


def test_shutdown_answers_those_who_wait_and_leaves_their_jobs(store, service, memory):
    """Last, since it stops the service."""
    hold_jobs(store, memory)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(memory.http.post, "/v1/episodes?wait=true", json={"content": "Acme paid."})
        wait_until(lambda: Memory(service, memory.group_id).get("/v1/group")["pending_jobs"])

        service.stop()

    assert ok(waiting.result(), 202)["status"] == "queued"
    assert service.process.returncode == 0
    query = ("GRAPH.RO_QUERY", memory.group_id, "MATCH (j:MemoryJob) RETURN j.status")
    assert eventually(lambda: store.client.execute_command(*query)[1], "the job") == [["queued"]]
