"""The embedded store near the end of its disk or memory, and killed while it rewrites its log."""

import os
import shutil
import signal
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from benchmarks.calls import episode_of
from benchmarks.service import Service, wait_until
from tests.support.format_fixtures import FIXTURES, GROUP_ID
from tests.support.memory import Memory, ok, refused, store_client, texts, triple

MIB = 2**20
KEPT = "Acme is a customer."


def refusal_of_a_write(memory):
    return refused(memory.http.post("/v1/episodes", json={"content": "No."}), 503, "backend_unavailable")


def writes_again(memory):
    return memory.http.post("/v1/episodes?wait=true", json={"content": "There is room."}).status_code == 200


def setting_of(service, name):
    with store_client(service) as store:
        return store.config_get(name)[name]


def files_holding(service, text):
    found = []
    for file in service.data_dir.rglob("*"):
        with suppress(OSError):  # A folder, the socket, or a file that a rewrite has just replaced.
            found += [file.name] if text.encode() in file.read_bytes() else []
    return found


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", disk]).returncode:
        pytest.skip("Filling a disk needs the right to mount a small one.")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk, leaving):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as filler:
        while shutil.disk_usage(disk).free > leaving:
            filler.write(bytes(MIB // 4))


def test_a_filling_disk_refuses_writes_and_then_deletions_and_is_always_read(small_disk, tmp_path):
    with Service(tmp_path, {"DATA_DIR": small_disk}) as service:
        service.data_dir = small_disk
        memory = Memory(service, "acme")
        reader = memory.as_agent("read")
        _, doomed, spared = (memory.add_fact(text) for text in (KEPT, "Bolt left.", "Crane left."))

        fill(small_disk, leaving=30 * MIB)
        assert "disk is nearly full" in refusal_of_a_write(memory)
        memory.delete(f"/v1/facts/{doomed['uuid']}")
        assert texts(reader.search("customer"))[0] == KEPT

        fill(small_disk, leaving=MIB)
        wait_until(lambda: setting_of(service, "appendfsync") == "everysec")
        fill(small_disk, leaving=0)
        pid = service.store_pid
        with store_client(service) as store:
            store.set("spills-over-the-last-page", bytes(10_000))
            wait_until(lambda: store.info("persistence")["aof_last_write_status"] == "err")
        assert "disk is full" in refusal_of_a_write(memory)
        assert "disk" in refused(
            memory.http.delete(f"/v1/facts/{spared['uuid']}"), 503, "backend_unavailable"
        )
        assert texts(reader.search("customer"))[0] == KEPT
        assert service.store_pid == pid

        service.stop(signal.SIGKILL)
        service.start()
        assert texts(reader.search("customer"))[0] == KEPT

        (small_disk / "filler").unlink()
        wait_until(lambda: writes_again(memory))
        wait_until(lambda: setting_of(service, "appendfsync") == "always")
        assert texts(memory.all("/v1/facts")) == [KEPT, "Crane left.", "There is room."]
    assert "store_died" not in service.log_path.read_text()


def test_near_and_over_its_memory_limit_the_store_refuses_writes_but_not_reads_or_deletions(own_service):
    service = own_service(STORE_MAX_MEMORY_BYTES=100 * MIB)
    memory, other = Memory(service, "acme"), Memory(service, "other")
    reader = memory.as_agent("read")
    _, first, second = (memory.add_fact(text) for text in (KEPT, "Bolt left.", "Crane left."))
    job = other.add("Dana joined Acme.")
    assert int(setting_of(service, "maxmemory")) == 100 * MIB

    with store_client(service) as store:
        for size, doomed in ((93 * MIB - store.info("memory")["used_memory"], first), (30 * MIB, second)):
            store.setrange(f"ballast:{doomed['uuid']}", size, "x")
            assert "out of memory" in refusal_of_a_write(memory)
            assert texts(reader.search("customer"))[0] == KEPT
            memory.delete(f"/v1/facts/{doomed['uuid']}")
        other.delete(f"/v1/episodes/{job['episode_uuid']}")
        other.delete("/v1/group")
        ok(service.client().get("/readyz"))
        store.delete(*store.keys("ballast:*"))

    assert writes_again(memory)
    assert texts(memory.all("/v1/facts")) == [KEPT, "There is room."]


def kill_between_parts(memory):
    """Kills the service, and its store with it, while a large commit is half applied."""
    is_half_applied = "MATCH (g:MemoryGroup) WHERE g.next_part > 2 RETURN 1"
    wait_until(lambda: memory.cypher(is_half_applied), what="the first parts", pause_seconds=0.002)
    memory.service.process.send_signal(signal.SIGSTOP)
    assert memory.cypher(is_half_applied)
    memory.service.stop(signal.SIGKILL)


def test_a_large_job_and_a_large_deletion_end_whole_despite_kills_and_a_full_store(own_service):
    service = own_service(STORE_MAX_MEMORY_BYTES=100 * MIB, LOG_REWRITE_INTERVAL_SECONDS=0.2)
    memory = Memory(service, "acme")
    memory.add_fact(KEPT)
    large = episode_of([triple(f"Zephyrine {number}", "ORDERED", f"Part {number}") for number in range(320)])
    large["tags"] = [f"tag-{number}" for number in range(100)]

    def fill_memory(to):
        with store_client(service) as store:
            store.setrange("ballast", to - store.info("memory")["used_memory"], "x")

    # There is room for the episode, and not for its journal.
    fill_memory(to=87 * MIB)
    job_uuid = ok(memory.http.post("/v1/episodes", json=large), 202)["uuid"]
    job = wait_until(lambda: (job := memory.get(f"/v1/jobs/{job_uuid}"))["error"] and job)
    assert (job["status"], "out of memory" in job["error"]) == ("queued", True)
    assert memory.cypher("MATCH (j:MemoryJournal) RETURN count(j)") == [[0]]
    memory.delete(f"/v1/jobs/{job_uuid}")
    with store_client(service) as store:
        store.delete("ballast")

    job_uuid = ok(memory.http.post("/v1/episodes", json=large), 202)["uuid"]
    kill_between_parts(memory)
    service.start()
    job = memory.get(f"/v1/jobs/{job_uuid}")
    assert (job["status"], job["attempts"], len(job["edges"])) == ("done", 1, 320)
    assert texts(memory.search("Part 123"))[0] == "Zephyrine 123 ordered Part 123."

    fill_memory(to=95 * MIB)
    assert "out of memory" in refusal_of_a_write(memory)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(memory.http.delete, f"/v1/episodes/{job['episode_uuid']}")
        kill_between_parts(memory)
    service.start()
    assert texts(memory.all("/v1/facts")) == [KEPT]
    wait_until(lambda: not files_holding(service, "Zephyrine"), 30, "the text to leave every file")


def test_a_crash_during_a_rewrite_leaves_no_erased_text_whatever_the_locale(own_service, monkeypatch):
    monkeypatch.setenv("LC_ALL", "xx_XX.UTF-8")
    service = own_service(LOG_REWRITE_INTERVAL_SECONDS=0.2)
    memory = Memory(service, "acme")
    memory.add_fact(KEPT)
    job = memory.add("Zephyrine is the password.")
    with store_client(service) as store:
        # These keys hold the rewrite open, and put the word in its copy whichever key is written first.
        store.mset({f"ballast:{number}": "Zephyrine" * 1_000 for number in range(200)})
        store.config_set("rdb-key-save-delay", 100_000)
        store.bgrewriteaof()
    wait_until(lambda: any(name.startswith("temp-") for name in files_holding(service, "Zephyrine")))

    killed = service.store_pid
    os.kill(killed, signal.SIGKILL)
    wait_until(lambda: service.store_pid != killed)
    service.wait_until_ready()
    with store_client(service) as store:
        store.delete(*store.keys("ballast:*"))
    memory.delete(f"/v1/episodes/{job['episode_uuid']}")

    wait_until(lambda: not files_holding(service, "Zephyrine"), 30, "the text to leave every file")
    assert texts(memory.all("/v1/facts")) == [KEPT]


def test_a_store_without_room_still_migrates_an_old_group_and_forgets_over_mcp(tmp_path):
    service = Service(tmp_path, {"STORE_MAX_MEMORY_BYTES": MIB, "STORE_MIN_FREE_DISK_BYTES": 2**60})
    with tarfile.open(FIXTURES / "format-1" / "data.tar.gz") as archive:
        archive.extractall(service.data_dir, filter="data")
    with service:
        memory = Memory(service, GROUP_ID)
        assert "out of memory" in refusal_of_a_write(memory)
        (fact, *_) = memory.search("東京")
        params = {"name": "forget_longterm_memory", "arguments": {"fact_uuid": fact["uuid"]}}
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        ok(memory.http.post("/mcp", json=call, headers={"Accept": "application/json, text/event-stream"}))
        refused(memory.http.get(f"/v1/facts/{fact['uuid']}"), 404, "not_found")


def test_forgetting_works_on_a_store_that_refuses_writes_and_passes_the_queue(own_service, tmp_path):
    with Service(tmp_path / "roomy", {"DATA_DIR": tmp_path / "data"}) as service:
        memory = Memory(service, "acme")
        memory.add_fact(KEPT)
        memory.add_fact("Dana likes tea.", user_id="dana")
        # Each is long enough for a commit of its own, so the shutdown leaves most of them queued.
        queued = [{"content": "Dana sails.".ljust(15_000), "user_id": "dana"}] * 150
        ok(memory.http.post("/v1/episodes/bulk", json={"episodes": queued}), 202)
    memory = Memory(own_service(DATA_DIR=tmp_path / "data", STORE_MIN_FREE_DISK_BYTES=2**60), "acme")
    assert "disk is nearly full" in refusal_of_a_write(memory)
    assert memory.get("/v1/group")["pending_jobs"] > 0

    assert memory.post("/v1/forget?wait=true", user_id="dana")["job"]["status"] == "done"
    assert texts(memory.all("/v1/facts")) == [KEPT]
    assert memory.get("/v1/group")["pending_jobs"] == 0
