from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from benchmarks.service import Service
from tests.support.falkordb_servers import Cluster

RATE_LIMIT = 600


@dataclass
class Deployment:
    cluster: Cluster
    apis: list[Service]
    workers: list[Service]
    rate_limit: int = RATE_LIMIT

    def groups_on_each_primary(self, prefix):
        by_node = {}
        for number in range(100):
            by_node.setdefault(self.cluster.primary_of(f"{prefix}-{number}"), []).append(f"{prefix}-{number}")
        assert len(by_node) == 3
        return [group_ids[0] for group_ids in by_node.values()]


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    """Six FalkorDB nodes under the official image's limits, two API processes and two workers."""
    folder = tmp_path_factory.mktemp("deployment")
    with ExitStack() as stack:
        cluster = Cluster(folder)
        settings = {"FALKORDB_URL": cluster.url, "RATE_LIMIT_PER_MINUTE": RATE_LIMIT}
        apis = [Service(folder / f"api{n}", settings, ("serve", "--no-worker")) for n in range(2)]
        workers = [Service(folder / f"worker{n}", settings, ("worker",)) for n in range(2)]
        # They start before the store does, as they may in production.
        for service in apis + workers:
            service.launch()
        try:
            stack.enter_context(cluster)
        finally:
            for service in apis + workers:
                stack.callback(service.stop)
        for service in apis + workers:
            service.wait_until_ready(600)
        yield Deployment(cluster, apis, workers)
