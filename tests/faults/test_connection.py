"""The connection against real servers: replicas, Sentinel, TLS, passwords and the server's limits."""

import asyncio
import ssl
import subprocess
import time
from contextlib import asynccontextmanager
from functools import partial

import pytest

from app.domain.model.errors import BackendUnavailable, StartupError
from app.store.graph.client import GraphClient
from app.store.graph.health_checks import inspect_server
from app.store.graph.wire import rows_of
from app.store.redis.connection import Connection
from app.store.redis.url import StoreUrl
from tests.support.falkordb_servers import PASSWORD_IN_URL, FalkorServer, Sentinel, eventually, url_at
from tests.support.relay import Relay

SLOW_WRITE = "UNWIND range(1, 500000) AS n WITH sum(n % 7) AS total CREATE (:Total {n: total}) RETURN 1"


@pytest.fixture
def primary(tmp_path):
    with FalkorServer(tmp_path / "primary") as running:
        yield running


@pytest.fixture
def replica(tmp_path, primary):
    with FalkorServer(tmp_path / "replica") as running:
        running.follow(primary)
        yield running


@asynccontextmanager
async def connected(url, read_timeout_seconds=3):
    connection = Connection(url, read_timeout_seconds=read_timeout_seconds, write_timeout_seconds=3600)
    try:
        yield connection
    finally:
        await connection.close()


async def write_eventually(connection, key):
    async with asyncio.timeout(120):
        while True:
            try:
                return await connection.call_durably("SET", key, "1")
            except BackendUnavailable:
                await asyncio.sleep(0.1)


async def test_a_write_under_way_does_not_outwait_a_paused_server(primary):
    async with connected(primary.url, read_timeout_seconds=0.5) as connection:
        await write_eventually(connection, "before")
        with primary.paused(), pytest.raises(BackendUnavailable, match="not answering"):
            async with asyncio.timeout(60):  # Far below the write timeout.
                await connection.call_durably("SET", "during", "1")
        await write_eventually(connection, "after")


async def test_a_primary_whose_replica_is_gone_goes_on_alone_unless_told_not_to(primary, replica):
    async with connected(primary.url, read_timeout_seconds=1) as connection:
        await write_eventually(connection, "both")
        assert replica.client.get("both") == "1"
        replica.kill()
        with pytest.raises(BackendUnavailable, match="replicas"):
            await connection.call_durably("SET", "doubtful", "1")
        await write_eventually(connection, "alone")

        primary.client.config_set("min-replicas-to-write", 1)
        with pytest.raises(BackendUnavailable, match="too few replicas"):
            await connection.call_durably("SET", "refused", "1")


async def test_one_address_is_followed_to_a_promoted_replica(primary, replica):
    async with Relay(primary) as relay, connected(url_at(relay.port)) as link:
        await write_eventually(link, "before")
        generation = link.generation
        replica.client.replicaof("NO", "ONE")
        primary.client.replicaof("127.0.0.1", replica.port)
        relay.target = replica

        await write_eventually(link, "after")

        assert replica.client.mget("before", "after") == ["1", "1"]
        assert link.generation > generation


async def borrow_many_connections(connection):
    return await asyncio.gather(*(connection.call("EXISTS", "anything") for _ in range(8)))


async def test_no_command_fails_once_a_restarted_server_answers(primary):
    """The probe finds its own connection dead up to a second later, and must not cut the new ones."""

    async def read_until(moment):
        while time.monotonic() < moment:
            assert await connection.call("EXISTS", "anything") == 0
            await asyncio.sleep(0)

    async with connected(primary.url, 30) as connection:
        for _ in range(3):
            await borrow_many_connections(connection)
            await asyncio.to_thread(primary.kill)
            await asyncio.to_thread(primary.start)
            await asyncio.gather(*(read_until(time.monotonic() + 1) for _ in range(8)))


async def test_connections_to_a_server_that_vanished_are_dropped_when_another_answers(tmp_path, primary):
    with FalkorServer(tmp_path / "successor") as successor:
        async with Relay(primary) as relay, connected(url_at(relay.port), 1) as connection:
            await borrow_many_connections(connection)
            generation = connection.generation
            with primary.paused():  # Its sockets stay open, as when a host is lost.
                relay.target = successor
                async with asyncio.timeout(60):
                    while connection.generation == generation:  # noqa: ASYNC110
                        await asyncio.sleep(0.01)

                assert await borrow_many_connections(connection) == [0] * 8


async def test_a_replica_is_never_read(replica):
    async with connected(replica.url) as connection:
        with pytest.raises(BackendUnavailable):
            await connection.call("GET", "anything")


async def test_sentinel_is_followed_and_a_primary_that_wakes_replaced_promises_nothing(
    tmp_path, primary, replica
):
    with Sentinel(tmp_path / "sentinel", primary) as sentinel:
        eventually(sentinel.knows_replica, "the Sentinel to find the replica")
        async with connected(sentinel.url, read_timeout_seconds=30) as connection:
            await write_eventually(connection, "before")
            with primary.paused():
                # Blocks the loop: the connection learns nothing of the failover before its next write.
                eventually(lambda: replica.is_primary, "the failover")
            await write_eventually(connection, "after")

    assert replica.client.mget("before", "after") == ["1", "1"]


async def test_tls_checks_the_certificate_and_a_wrong_password_is_named(tmp_path, primary):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [*request.split(), "-keyout", key, "-out", certificate]
    await asyncio.to_thread(subprocess.run, command, check=True, capture_output=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate, key)

    async with Relay(primary, tls) as relay:
        address, trust = f"127.0.0.1:{relay.port}", f"?ssl_ca_certs={certificate}"
        async with connected(f"falkors://:{PASSWORD_IN_URL}@{address}{trust}", 30) as connection:
            assert await connection.call_durably("SET", "secret", "1")
        for url, cause in (
            (f"rediss://:{PASSWORD_IN_URL}@{address}", "not answering"),
            (f"rediss://:wrong@{address}{trust}", "password"),
        ):
            async with connected(url, 30) as connection:
                with pytest.raises(BackendUnavailable, match=cause):
                    await connection.call("GET", "secret")


async def test_a_write_gets_our_timeout_up_to_the_servers_maximum_and_the_doctor_agrees(tmp_path):
    with FalkorServer(tmp_path / "store", limits={"TIMEOUT_DEFAULT": 1, "TIMEOUT_MAX": 600_000}) as store:
        with pytest.raises(Exception, match="timed out"):
            store.client.execute_command("GRAPH.QUERY", "graph", SLOW_WRITE)
        async with connected(store.url, 30) as connection:
            assert await GraphClient(connection).write("graph", SLOW_WRITE, {}) == [[1]]

            ask = partial(connection.call_primary, store.address)
            for seconds, levels in (((5, 60), []), ((5, 900), ["warning"]), ((700, 900), ["failure"])):
                found = await inspect_server(ask, *seconds)
                assert [item.level for item in found if "TIMEOUT" in (item.fix or "")] == levels


async def test_queries_that_meet_a_full_queue_are_sent_again(tmp_path):
    query = "UNWIND range(1, 20000) AS n RETURN count(n)"
    with FalkorServer(tmp_path / "store", limits={"MAX_QUEUED_QUERIES": 1, "THREAD_COUNT": 1}) as store:
        async with connected(store.url, 300) as connection:
            client = GraphClient(connection)
            await client.write("graph", "CREATE ()", {})
            replies = await asyncio.gather(*(client.read_unchecked("graph", query, {}) for _ in range(20)))

        assert [rows_of(reply) for reply in replies] == [[[20000]]] * 20
        assert store.client.info("commandstats")["cmdstat_graph.RO_QUERY"]["calls"] > 20


@pytest.mark.parametrize(
    ("url", "seeds", "server_url"),
    [
        ("falkor://db", ("db:6379",), "redis://node:1"),
        (
            "rediss://u:p@a:1,[::1]:2?ssl_ca_certs=ca",
            ("a:1", "[::1]:2"),
            "rediss://u:p@node:1?ssl_ca_certs=ca",
        ),
        ("redis+sentinel://:p@a,b/name?sentinel_password=s", ("a:26379", "b:26379"), "redis://:p@node:1"),
    ],
)
def test_urls_give_their_seeds_and_carry_their_options_to_every_node(url, seeds, server_url):
    assert (StoreUrl.parse(url).seeds, StoreUrl.parse(url).of_server("node:1")) == (seeds, server_url)


@pytest.mark.parametrize(
    "url", ["redis://", "redis://a:port", "redis://a:99999", "redis+sentinel://a", "redis://:p/w@a"]
)
def test_a_malformed_url_stops_start_up_and_names_the_setting(url):
    with pytest.raises(StartupError, match="MEMORY_FALKORDB_URL"):
        StoreUrl.parse(url)
