"""Real FalkorDB servers on loopback, from falkordblite's binary: single, replicated or clustered."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress

import redis
from redis.backoff import NoBackoff
from redis.crc import key_slot
from redis.retry import Retry

from app.store.redis.embedded import server_binaries
from benchmarks.service import free_port, wait_until
from tests.support.memory import store_client

# As the official image starts FalkorDB. TIMEOUT can be set only while TIMEOUT_MAX is not.
IMAGE_LIMITS = {
    "TIMEOUT_MAX": 0,
    "TIMEOUT": 1000,
    "RESULTSET_SIZE": 10_000,
    "MAX_QUEUED_QUERIES": 25,
    "CMD_INFO": "yes",
}
PASSWORD, PASSWORD_IN_URL = "p@ss/word", "p%40ss%2Fword"
# Short, to keep the tests quick, yet long enough that a busy machine does not pass for a failure.
FAILURE_DETECTION_MS = 4000
_SLOTS = 16384


def url_at(port):
    return f"redis://:{PASSWORD_IN_URL}@127.0.0.1:{port}"


def apply_image_limits(client):
    for name, value in IMAGE_LIMITS.items():
        client.execute_command("GRAPH.CONFIG", "SET", name, value)


def apply_image_limits_if_asked(service):
    """`TEST_IMAGE_LIMITS=1` puts the service's embedded store under the official image's limits."""
    if os.environ.get("TEST_IMAGE_LIMITS"):
        with store_client(service) as client:
            apply_image_limits(client)


def rewrite_log(service):
    """After this, a start of the embedded store loads the graphs whole instead of replaying their writes."""
    with store_client(service) as client:
        client.bgrewriteaof()
        wait_until(lambda: not client.info("persistence")["aof_rewrite_in_progress"])


def eventually(probe, what, seconds=120):
    """Like `wait_until`, with a server that is down or loading counting as not yet."""

    def tolerant():
        with suppress(redis.RedisError):
            return probe()

    return wait_until(tolerant, seconds, what)


class Process:
    """A server process with a password, which can be killed, paused and started again."""

    def __init__(self, folder):
        folder.mkdir(parents=True)
        self.folder = folder
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.client = redis.Redis(
            "127.0.0.1",
            self.port,
            password=PASSWORD,
            decode_responses=True,
            protocol=2,
            socket_timeout=60,
            retry=Retry(NoBackoff(), 0),
        )
        self.arguments = []

    def start(self):
        common = ["--port", self.port, "--bind", "127.0.0.1", "--dir", self.folder, "--requirepass", PASSWORD]
        command = map(str, [server_binaries()[0], *self.arguments, *common])
        with (self.folder / "server.log").open("ab") as log:
            self.process = subprocess.Popen(list(command), stdout=log, stderr=log)
        eventually(self.client.ping, "the server to start")
        return self

    def kill(self):
        self.client.close()
        self.process.kill()
        self.process.wait()

    @contextmanager
    def paused(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


class FalkorServer(Process):
    """With the append-only log on, and under the official image's limits unless others are given."""

    def __init__(self, folder, *options, limits=None):
        super().__init__(folder)
        self.url = url_at(self.port)
        limits = limits or {name: value for name, value in IMAGE_LIMITS.items() if value}
        self.arguments = [
            *("--appendonly", "yes", "--appendfsync", "always", "--save", ""),
            *("--masterauth", PASSWORD, "--repl-diskless-sync-delay", 0, "--repl-ping-replica-period", 1),
            *options,
            *("--loadmodule", server_binaries()[1], "NODE_CREATION_BUFFER", 128),
            *(word for limit in limits.items() for word in limit),
        ]

    @property
    def is_primary(self):
        return self.client.info("replication")["role"] == "master"

    def has_replica(self):
        replica = self.client.info("replication").get("slave0")
        return replica is not None and replica["state"] == "online" and replica["offset"] > 1

    def follow(self, primary):
        self.client.replicaof("127.0.0.1", primary.port)
        eventually(primary.has_replica, "the replica to catch up")

    @contextmanager
    def out_of_memory(self, headroom_bytes=0):
        """With headroom, it is the next writes that fill the server."""
        limit = self.client.info("memory")["used_memory"] + headroom_bytes if headroom_bytes else 1
        self.client.config_set("maxmemory", limit)
        try:
            yield
        finally:
            self.client.config_set("maxmemory", 0)


class Sentinel(Process):
    NAME = "memory"

    def __init__(self, folder, primary):
        super().__init__(folder)
        self.url = (
            f"redis+sentinel://:{PASSWORD_IN_URL}@{self.address}/{self.NAME}"
            f"?sentinel_password={PASSWORD_IN_URL}"
        )
        (folder / "sentinel.conf").write_text(
            f"sentinel monitor {self.NAME} 127.0.0.1 {primary.port} 1\n"
            f"sentinel auth-pass {self.NAME} {PASSWORD}\n"
            f"sentinel down-after-milliseconds {self.NAME} {FAILURE_DETECTION_MS}\n"
        )
        self.arguments = [folder / "sentinel.conf", "--sentinel"]

    def knows_replica(self):
        return any(replica["slave-repl-offset"] > 1 for replica in self.client.sentinel_slaves(self.NAME))


class Cluster:
    """Three primaries, each with a replica."""

    def __init__(self, folder):
        self.nodes = []
        for number in range(6):
            bus_port = free_port()
            options = ("--cluster-enabled", "yes", "--cluster-node-timeout", FAILURE_DETECTION_MS)
            self.nodes.append(FalkorServer(folder / f"node{number}", *options, "--cluster-port", bus_port))
            self.nodes[-1].bus_port = bus_port
        self.url = f"falkor://:{PASSWORD_IN_URL}@{','.join(node.address for node in self.nodes[:3])}"
        self._started = []

    def __enter__(self):
        try:
            self._started.extend(node.start() for node in self.nodes)
            self._form()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for node in self._started:
            node.kill()

    def primary_of(self, key):
        slot = key_slot(key.encode())
        ranges = self.nodes[0].client.execute_command("CLUSTER", "SLOTS")
        (port,) = [primary[1] for first, last, primary, *_ in ranges if first <= slot <= last]
        return next(node for node in self.nodes if node.port == port)

    def wait_until_whole(self):
        """Every node agrees that every primary has a replica with data."""

        def whole(node):
            ranges = node.client.execute_command("CLUSTER", "SLOTS")
            return (
                "cluster_state:ok" in node.client.execute_command("CLUSTER", "INFO")
                and [len(held) for held in ranges] == [4, 4, 4]
                and (not node.is_primary or node.has_replica())
            )

        eventually(lambda: all(map(whole, self.nodes)), "the cluster to be whole")

    def _form(self):
        primaries, replicas = self.nodes[:3], self.nodes[3:]
        for number, node in enumerate(primaries):
            first, following = number * _SLOTS // 3, (number + 1) * _SLOTS // 3
            node.client.execute_command("CLUSTER", "ADDSLOTSRANGE", first, following - 1)
            node.client.execute_command("CLUSTER", "SET-CONFIG-EPOCH", number + 1)
        for number, node in enumerate(self.nodes):
            for other in self.nodes[:number]:
                node.client.execute_command("CLUSTER", "MEET", "127.0.0.1", other.port, other.bus_port)
        for primary, replica in zip(primaries, replicas, strict=True):
            command = ("CLUSTER", "REPLICATE", primary.client.execute_command("CLUSTER", "MYID"))
            eventually(lambda r=replica, c=command: r.client.execute_command(*c), "the nodes to meet")
        self.wait_until_whole()
