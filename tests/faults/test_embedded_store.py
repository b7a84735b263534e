"""The service with its own FalkorDB. The tests share one service, and leave it running."""

import os
import signal

import psutil
import pytest

from benchmarks.service import Service, wait_until
from tests.support.memory import Memory, ok, refused, store_client, texts
from tests.support.traffic import Traffic

RESUME_SECONDS = 30


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("embedded")) as running:
        yield running


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_kill_9_of_the_database_and_of_the_service_loses_and_doubles_nothing(service):
    with Traffic([service], ["killed-1", "killed-2"]) as traffic:
        os.kill(service.store_pid, signal.SIGKILL)
        after_database = traffic.wait_for_progress(RESUME_SECONDS)

        children = psutil.Process(service.process.pid).children(recursive=True)
        assert service.store_pid in [child.pid for child in children]
        service.stop(signal.SIGKILL)
        wait_until(lambda: all(map(has_ended, children)), what="the orphans to end")
        service.start()
        after_service = traffic.wait_for_progress(RESUME_SECONDS)

    counts = traffic.assert_nothing_lost_doubled_or_wrong()
    print(f"Work resumed after {after_database:.1f} s and {after_service:.1f} s: {counts}")
    assert counts["broken_connections"]


def test_a_group_whose_indexes_are_building_gets_503_and_never_an_empty_200(service):
    memory = Memory(service, "rebuilt")
    memory.add_fact("Quillon audits Zephyrine.")
    # Ballast that is quick to load and slow to index, which holds the window open.
    with store_client(service) as store:
        ballast = "UNWIND range(1, 3000) AS n CREATE (:Ballast {v: vecf32([x IN range(1, 64) | rand()])})"
        options = "{dimension: 64, similarityFunction: 'cosine', M: 64, efConstruction: 2000}"
        store.execute_command("GRAPH.QUERY", "rebuilt", ballast)
        store.execute_command(
            "GRAPH.QUERY", "rebuilt", f"CREATE VECTOR INDEX FOR (b:Ballast) ON (b.v) OPTIONS {options}"
        )
    details, unready = [], []

    def search():
        response = memory.http.post("/v1/facts/search", json={"query": "Zephyrine"})
        if response.status_code == 200:
            return [texts(response.json()["facts"])]
        details.append(refused(response, 503, "backend_unavailable"))
        unready.append(memory.http.get("/readyz").status_code == 503)
        ok(memory.http.get("/healthz"))

    os.kill(service.store_pid, signal.SIGKILL)
    wait_until(
        lambda: memory.http.get("/readyz").status_code == 503 or None, what="the outage", pause_seconds=0
    )

    assert wait_until(search, 300) == [["Quillon audits Zephyrine."]]
    assert any("building this group's indexes" in detail for detail in details)
    assert any(unready)
    memory.delete("/v1/group")


def test_a_second_service_is_refused_the_directory_and_a_worker_attaches(service, tmp_path):
    second = Service(tmp_path / "second", {"DATA_DIR": service.data_dir})
    store_pid = service.store_pid
    second.launch()

    with Service(tmp_path / "worker", {"DATA_DIR": service.data_dir}, ("worker",)) as worker:
        assert second.process.wait(180) == 1

    assert "another memory-sidecar is using" in second.log_path.read_text()
    assert worker.process.returncode == 0
    assert service.store_pid == store_pid
    Memory(service, "still-served").add_fact("Acme is a customer.")
