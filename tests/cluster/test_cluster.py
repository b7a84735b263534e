"""Replicas of the service over a real cluster. All tests share one deployment, and leave it whole."""

import signal
import time
from contextlib import ExitStack, contextmanager

import pytest

from benchmarks.service import wait_until
from tests.support import migration
from tests.support.exports import export, upload
from tests.support.falkordb_servers import eventually
from tests.support.memory import Memory, ok, refused, texts, triple
from tests.support.traffic import Traffic

START_SECONDS = 600


def through_both(deployment, group_id):
    return [Memory(api, group_id) for api in deployment.apis]


def test_groups_spread_over_the_nodes_and_are_searched_together(deployment):
    group_ids = deployment.groups_on_each_primary("spread")
    for group_id in group_ids:
        Memory(deployment.apis[0], group_id).add_fact(triple("Acme", "SUPPLIES", group_id))

    body = {"query": "Acme supplies", "group_ids": group_ids}
    found = ok(deployment.apis[1].client().post("/v1/facts/search", json=body))["facts"]

    assert sorted(fact["group_id"] for fact in found) == sorted(group_ids)
    for group_id in group_ids:
        assert deployment.cluster.primary_of(group_id).client.type(group_id) == "graphdata"


def test_workers_are_woken_through_the_cluster(deployment):
    docket = deployment.cluster.primary_of("{docket}").client
    stream = "memory:{docket}:stream"
    eventually(lambda: docket.xinfo_groups(stream)[0]["consumers"] >= 1, "a worker to listen")
    delivered = docket.xinfo_groups(stream)[0]["last-delivered-id"]

    Memory(deployment.apis[0], "woken").add_fact("Acme is a customer.")

    eventually(lambda: docket.xinfo_groups(stream)[0]["last-delivered-id"] != delivered, "a delivery")


def test_a_worker_serves_only_probes_and_metrics(deployment):
    http = deployment.workers[0].client("any")

    assert [http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
    assert "memory_jobs_pending" in http.get("/metrics").text
    refused(http.get("/v1/group"), 404, "not_found")


def test_a_key_and_its_revocation_hold_at_once_on_the_other_replica(deployment):
    first, second = deployment.apis
    body = {"agent_id": "agent", "groups": ["keys"], "scopes": ["read"]}
    key = ok(first.client().post("/v1/keys", json=body), 201)
    ok(second.client("keys", key["key"]).get("/v1/group"))

    ok(first.client().delete(f"/v1/keys/{key['uuid']}"), 204)

    refused(second.client("keys", key["key"]).get("/v1/group"), 401, "unauthenticated")


def test_replicas_share_one_rate_limit(deployment):
    def admitted_in_one_minute():
        key = deployment.apis[0].new_key(["limited"], ["read"])
        clients = [api.client("limited", key) for api in deployment.apis]
        minute = time.time() // 60
        # The cheapest request that counts: it is refused for its scope only after the limit is checked.
        statuses = [clients[n % 2].get("/v1/keys").status_code for n in range(deployment.rate_limit + 40)]
        if time.time() // 60 == minute:
            assert set(statuses) == {403, 429}
            return statuses.count(403)

    assert wait_until(admitted_in_one_minute, 300) == deployment.rate_limit


def test_a_cursor_from_one_replica_pages_on_the_other(deployment):
    first, second = through_both(deployment, "cursors")
    stored = first.add_facts(*(f"Order {number} has shipped." for number in range(4)))

    page = first.get("/v1/facts", limit=2)
    rest = second.get("/v1/facts", limit=2, cursor=page["next_cursor"])

    assert sorted(texts(page["items"] + rest["items"])) == sorted(texts(stored))


def test_a_write_through_one_replica_ends_the_others_cached_recall(deployment):
    first, second = through_both(deployment, "cached")
    request = {"query": "Who supplies Acme?", "cache": {"ttl_seconds": 600}}
    first.add_fact("Bolt supplies Acme.")
    assert texts(second.post("/v1/recall", **request)["facts"]) == ["Bolt supplies Acme."]

    first.add_fact("Crane supplies Acme.")

    assert "Crane supplies Acme." in texts(second.post("/v1/recall", **request)["facts"])


def test_an_answer_session_goes_on_through_the_other_replica(deployment):
    first, second = through_both(deployment, "sessions")
    first.add_fact("Bolt supplies Acme.")
    queries = ["Who supplies Acme?", "What does Bolt do?"]

    for memory, query in zip((first, second), queries, strict=True):
        memory.post("/v1/answer", query=query, session_id="chat")

    assert all(query in first.http.get("/v1/sessions/chat").text for query in queries)
    second.delete("/v1/sessions/chat")
    assert first.get("/v1/sessions")["items"] == []


def test_a_deleted_group_leaves_no_graph_and_no_telemetry(deployment):
    first, second = through_both(deployment, "deleted")
    node = deployment.cluster.primary_of("deleted").client
    first.add_fact("Acme is a customer.")
    eventually(lambda: node.exists("telemetry{deleted}"), "the server to copy queries")
    assert second.search("Acme")

    first.delete("/v1/group")

    # The server copies queries in rounds. Once it has copied a later one, it is done with this group's.
    candidates = deployment.groups_on_each_primary("later")
    (later,) = [name for name in candidates if deployment.cluster.primary_of(name).client is node]
    Memory(deployment.apis[0], later).add_fact("Acme is a customer.")
    eventually(lambda: node.exists(f"telemetry{{{later}}}"), "the next round")
    assert not node.exists("deleted", "telemetry{deleted}")
    assert second.search("Acme") == []


def test_an_export_is_imported_into_a_group_on_another_node_and_leaves_nothing_staged(deployment):
    source_id, target_id, _ = deployment.groups_on_each_primary("moved")
    source, target = Memory(deployment.apis[0], source_id), Memory(deployment.apis[1], target_id)
    source.add_fact("Bolt supplies Acme.", source="approved_rule", tags=["vendors"])
    exported = export(source)
    node = deployment.cluster.primary_of(target_id).client

    def slowly():
        """Lets the server copy the import's queries to a stream, as it does during a large one."""
        yield exported[:-10]
        eventually(lambda: node.keys("telemetry*staged*"), "the server to copy queries")
        yield exported[-10:]

    assert ok(upload(target, slowly()))["fact_count"] == 1

    assert node.keys("memory:staged:*") == node.keys("telemetry*staged*") == []
    (fact,) = source.search("Acme")
    assert target.search("Acme") == [fact | {"group_id": target_id}]
    assert target.add_fact("Bolt supplies Acme.")["episode_count"] == 2
    refused(upload(target, exported), 409, "conflict")


def test_the_doctor_examines_every_primary_and_the_groups(deployment):
    Memory(deployment.apis[0], "examined").add_fact("Acme is a customer.")

    output = migration.run(deployment.apis[0], "doctor")

    for node in deployment.cluster.nodes:
        assert (f"{node.address}: MAX_QUEUED_QUERIES is 25" in output) is node.is_primary
    assert "all written with this embedder" in output


def kill_a_worker(deployment, traffic):
    deployment.workers[0].stop(signal.SIGKILL)
    yield
    deployment.workers[0].start(START_SECONDS)


def kill_an_api_process(deployment, traffic):
    deployment.apis[1].stop(signal.SIGKILL)
    yield
    deployment.apis[1].start(START_SECONDS)


def kill_a_primary(deployment, traffic, key=None):
    primary = deployment.cluster.primary_of(key or traffic.group_ids[0])
    primary.kill()
    yield
    primary.start()


def kill_the_primary_of_the_wake_ups(deployment, traffic):
    yield from kill_a_primary(deployment, traffic, "{docket}")


def kill_the_primary_of_the_keys(deployment, traffic):
    yield from kill_a_primary(deployment, traffic, "memory:keys")


def kill_a_replica(deployment, traffic):
    replica = next(node for node in deployment.cluster.nodes if not node.is_primary)
    replica.kill()
    yield
    replica.start()


def pause_a_primary_until_it_is_replaced(deployment, traffic):
    with deployment.cluster.primary_of(traffic.group_ids[-1]).paused():
        yield


def pause_the_whole_database(deployment, traffic):
    with ExitStack() as stack:
        for node in deployment.cluster.nodes:
            stack.enter_context(node.paused())
        traffic.wait_for_503()
    yield


def run_out_of_memory(deployment, traffic):
    with ExitStack() as stack:
        for node in deployment.cluster.nodes:
            stack.enter_context(node.out_of_memory())
        traffic.wait_for_503()
        traffic.wait_for_reads()
    yield


def stop_a_worker_and_an_api_process(deployment, traffic):
    stopped = [deployment.workers[1], deployment.apis[1]]
    for service in stopped:
        service.stop()
        assert service.process.returncode == 0
    yield
    for service in stopped:
        service.start(START_SECONDS)


ALL_FAULTS = [
    kill_a_primary,
    kill_the_primary_of_the_wake_ups,
    kill_the_primary_of_the_keys,
    kill_a_replica,
    pause_a_primary_until_it_is_replaced,
    pause_the_whole_database,
    run_out_of_memory,
    kill_a_worker,
    kill_an_api_process,
    stop_a_worker_and_an_api_process,
]


@pytest.mark.parametrize(
    ("name", "faults"),
    [
        ("short", [kill_a_worker, kill_an_api_process, kill_a_primary]),
        pytest.param("long", ALL_FAULTS, marks=pytest.mark.long),
    ],
    ids=["short", "long"],
)
def test_faults_lose_nothing_double_nothing_and_empty_no_reply(deployment, name, faults):
    """A fault is a generator: the service must work where it yields, and then it is repaired."""
    with Traffic(deployment.apis, deployment.groups_on_each_primary(name)) as traffic:
        for fault in faults:
            with contextmanager(fault)(deployment, traffic):
                print(
                    f"{fault.__name__}: all groups work after {traffic.wait_for_progress():.1f} s", flush=True
                )
            deployment.cluster.wait_until_whole()
            traffic.wait_for_progress()

    counts = traffic.assert_nothing_lost_doubled_or_wrong()
    print(f"{len(faults)} faults: {counts}; slowest 503: {traffic.slowest_503_seconds:.1f} s")
    assert counts["replies_503"] and counts["broken_connections"]
