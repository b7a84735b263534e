"""When a process follows the commit log, loads a group again, or lets it go."""

import math

import pytest

from app.access.scopes import service_scope
from app.search.tables import Tables
from app.store.graph.groups import Groups
from app.store.graph.lookup import FACTS
from app.store.redis.connection import Connection
from app.telemetry.metrics import Metrics
from tests.support.memory import store_client


class Replica:
    def __init__(self, connection, max_bytes=2**30, idle_seconds=math.inf):
        self.groups, self.metrics = Groups(connection), Metrics()
        self.tables = Tables(max_bytes, idle_seconds, self.metrics)

    async def table(self, memory):
        return await self.tables.get(await self.groups.open(service_scope(memory.group_id)), FACTS)

    async def seqs(self, memory):
        table = await self.table(memory)
        return sorted(table.seqs[table.alive].tolist())

    def metric(self, name, **labels):
        return self.metrics.registry.get_sample_value(f"memory_index_{name}", labels)


@pytest.fixture
async def connection(service):
    link = Connection(f"unix://{service.socket}", read_timeout_seconds=30, write_timeout_seconds=30)
    yield link
    await link.close()


def rewrite(memory, assignments):
    with store_client(memory.service) as store:
        store.execute_command("GRAPH.QUERY", memory.group_id, f"MATCH (g:MemoryGroup) SET {assignments}")


async def test_it_follows_commits_without_loading_again(connection, memory):
    replica = Replica(connection)
    first, *_ = memory.add_facts("Ash is here.", "Birch is here.")
    assert await replica.seqs(memory) == [1, 2]
    memory.add_fact("Cedar is here.")
    memory.delete(f"/v1/facts/{first['uuid']}")
    assert await replica.seqs(memory) == [2, 3]
    assert (replica.metric("load_seconds_count"), replica.metric("lag_commits_sum")) == (1, 2)
    assert replica.metric("bytes") > 0


@pytest.mark.parametrize("damage", ["g.commit_log_2 = null", "g.commit_id = 'another history'"])
async def test_a_gap_or_a_foreign_commit_makes_it_load_again(connection, memory, damage):
    replica = Replica(connection)
    first, *_ = memory.add_facts("Ash is here.", "Birch is here.")
    await replica.table(memory)
    memory.delete(f"/v1/facts/{first['uuid']}")
    rewrite(memory, damage)
    assert await replica.seqs(memory) == [2]
    assert replica.metric("load_seconds_count") == 2


async def test_the_least_recently_used_group_leaves_first(connection, new_memory):
    memories = [new_memory() for _ in range(3)]
    for memory in memories:
        memory.add_fact("Ash is here.")
    size = (await Replica(connection).table(memories[0])).byte_count
    replica = Replica(connection, max_bytes=2 * size)
    for index in (0, 1, 0, 2, 0):
        await replica.table(memories[index])
    assert (replica.metric("load_seconds_count"), replica.metric("bytes")) == (3, 2 * size)
    assert replica.metric("evictions_total", reason="budget") == 1


async def test_the_sweep_rids_an_idle_replica_of_what_was_erased(connection, memory):
    replica = Replica(connection)
    first, *_ = memory.add_facts(*(f"Tree {number} is here." for number in range(10)))
    before = (await replica.table(memory)).byte_count
    memory.delete(f"/v1/facts/{first['uuid']}")
    await replica.tables.sweep()
    assert replica.metric("bytes") < before
    assert len(await replica.table(memory)) == 9
    memory.delete("/v1/group")
    await replica.tables.sweep()
    assert (replica.metric("bytes"), replica.metric("tables")) == (0, 0)


async def test_an_unused_table_is_evicted(connection, memory):
    replica = Replica(connection, idle_seconds=0)
    memory.add_fact("Ash is here.")
    await replica.table(memory)
    await replica.tables.sweep()
    assert replica.metric("evictions_total", reason="idle") == 1
