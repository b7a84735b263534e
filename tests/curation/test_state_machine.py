"""Random changes to two API processes and to a plain model, which must agree after each."""

import copy
import secrets
import shutil
import signal
from contextlib import ExitStack

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from app.access.scopes import service_scope
from app.portability.reembedder import Reembedder
from app.providers.embedder import unit_rows
from benchmarks.service import Service
from tests.support import exports
from tests.support.falkordb_servers import FalkorServer, Sentinel, eventually
from tests.support.fresh_index import FreshIndex, embedder, with_groups
from tests.support.memory import Memory, ok, triple
from tests.support.plain_memory import NEVER, SOURCES, PlainFact, PlainMemory

NAMES = ["Ash", "Birch", "Cedar", "Elm"]
statements = st.tuples(
    st.sampled_from(NAMES[:2]),
    st.sampled_from(["AT", "AT", "MET"]),
    st.sampled_from(NAMES),
    st.integers(2001, 2005),
)
sources = st.sampled_from([*SOURCES, "observation", "observation"])
picks = st.integers(0, 50)
with_facts = precondition(lambda self: self.model.facts)


QUERIES = ["Where is Ash?", "Birch met Elm"]
# Each of these takes seconds, so a run makes only so many.
DISRUPTIONS = ["kill", "restore", "failover", "restart", "restore", "restart"]


class Deployment:
    """Two API processes on a primary that a Sentinel names. The second can hold one group's index only."""

    def __init__(self, folder, stack):
        self.folder = folder
        self.store = stack.enter_context(FalkorServer(folder / "store"))
        self.standby = stack.enter_context(FalkorServer(folder / "standby"))
        self.sentinel = stack.enter_context(Sentinel(folder / "sentinel", self.store))
        # The moves below stop the primary on purpose, and only `fail_over` may replace it.
        self.sentinel.client.sentinel_set(Sentinel.NAME, "down-after-milliseconds", 600_000)
        settings = {"FALKORDB_URL": self.sentinel.url}
        self.services = [
            stack.enter_context(Service(folder / "first", settings)),
            stack.enter_context(Service(folder / "second", settings | {"INDEX_MAX_BYTES": 1})),
        ]
        self.fresh = FreshIndex(self.sentinel.url)
        self.moves = set()
        self.disruptions = iter(DISRUPTIONS)

    def restart_store(self, meanwhile=lambda data: None):
        self.store.kill()
        meanwhile(self.store.folder / "appendonlydir")
        self.store.start()
        self.wait_until_ready()

    def fail_over(self):
        self.standby.follow(self.store)
        self.sentinel.client.sentinel_reset(Sentinel.NAME)
        eventually(self.sentinel.knows_replica, "the Sentinel to see the replica")
        eventually(lambda: self.sentinel.client.sentinel_failover(Sentinel.NAME), "the failover to begin")
        named = self.sentinel.client.sentinel_get_master_addr_by_name
        eventually(
            lambda: named(Sentinel.NAME, return_responses=True)[1] == self.standby.port, "the new primary"
        )
        self.store.kill()
        self.store, self.standby = self.standby, self.store
        self.wait_until_ready()

    def wait_until_ready(self):
        for service in self.services:
            service.wait_until_ready()


class Shifted:
    """The embedder under its own name, with other vectors, as after a change that no name tells of."""

    def __init__(self):
        self.name, self.dimension = embedder().name, embedder().dimension

    async def embed(self, texts):
        vectors = await embedder().embed(texts)
        return unit_rows(vectors + np.roll(vectors, 1, axis=1))


class MemoryMachine(RuleBasedStateMachine):
    deployment = None

    def __init__(self):
        super().__init__()
        group_id = f"machine-{secrets.token_hex(4)}"
        self.memories = [Memory(service, group_id) for service in self.deployment.services]
        self.model = PlainMemory()
        self.episodes = []
        self.said = []

    @property
    def memory(self):
        return self.memories[0]

    @initialize(stated=st.lists(statements, min_size=3, max_size=5, unique=True))
    def begin(self, stated):
        self.write(stated, "observation")

    @rule(stated=st.lists(statements, min_size=1, max_size=3, unique=True), source=sources)
    def write(self, stated, source):
        facts = [triple(s, r, o, valid_at=f"{year}-01-01", exclusive=r == "AT") for s, r, o, year in stated]
        job = self.memory.add("An episode.", external_facts=facts, source=source)
        for memory in self.memories:  # A finished job's facts are searchable at once, in every process.
            found = memory.search(facts[0]["content"], max_facts=50, max_rules=50)
            assert job["episode_uuid"] in {uuid for fact in found for uuid in fact["episode_uuids"]}
        self.memories.reverse()
        known = {fact.uuid for fact in self.model.facts}
        created = iter(fact["uuid"] for fact in job["edges"] if fact["uuid"] not in known)
        for fact, (subject, relation, object_, year) in zip(facts, stated, strict=True):
            plain = PlainFact(fact["content"], subject, relation, object_, year, fact["exclusive"])
            stored = self.model.write(plain, job["episode_uuid"], source)
            stored.uuid = stored.uuid or next(created)
        self.episodes.append(job["episode_uuid"])
        self.said += stated

    @rule(pick=picks, source=sources)
    def restate(self, pick, source):
        self.write([self.said[pick % len(self.said)]], source)

    @with_facts
    @rule(pick=picks, approved=st.booleans())
    def review(self, pick, approved):
        fact = self.model.facts[pick % len(self.model.facts)]
        self.memory.post(f"/v1/facts/{fact.uuid}/{'approve' if approved else 'revoke'}")
        fact.reviewed |= approved and not fact.approved
        fact.approved = approved

    @precondition(lambda self: len(self.model.names()) > 2)
    @rule(pick=picks, other=picks)
    def merge(self, pick, other):
        names = self.model.names()
        name = names.pop(pick % len(names))
        into = names[other % len(names)]
        self.memory.post(
            f"/v1/entities/{self.memory.entity(name)['uuid']}/merge", into=self.memory.entity(into)["uuid"]
        )
        self.model.merge(name, into)

    @with_facts
    @rule(
        kind=st.sampled_from(["episodes", "episodes", "facts", "facts", "entities"]),
        pick=picks,
        reopen=st.booleans(),
    )
    def delete(self, kind, pick, reopen):
        fact = self.model.facts[pick % len(self.model.facts)]
        if kind == "episodes":
            uuid = self.episodes.pop(pick % len(self.episodes))
            self.model.delete_episode(uuid, reopen)
        elif kind == "facts":
            uuid = fact.uuid
            self.model.delete_facts([fact], reopen)
        else:
            uuid = self.memory.entity(fact.object)["uuid"]
            self.model.delete_facts(
                [f for f in self.model.facts if fact.object in (f.subject, f.object)], reopen
            )
        self.memory.delete(f"/v1/{kind}/{uuid}", reopen=reopen)

    @rule(move=st.sampled_from(["import", "reembed", "eviction"]))
    def rewrite(self, move):
        self.deployment.moves.add(move)
        if move == "import":
            exported = exports.export(self.memory)
            self.memory.delete("/v1/group")
            ok(exports.upload(self.memories[1], exported))
        elif move == "reembed":
            scope = service_scope(self.memory.group_id)
            with_groups(
                self.deployment.fresh.url,
                lambda groups: Reembedder(groups, Shifted(), lambda *_: None).replace_vectors(scope, 0),
            )
        else:
            other = Memory(self.deployment.services[1], "another-group")
            other.add_fact("Another group takes the whole budget.")
            other.search("budget")

    @precondition(lambda self: len(self.said) > 5)
    @rule(lost=statements, then=statements)
    def disrupt(self, lost, then):
        """Every disruption leaves the same model, since Hypothesis must be able to repeat a run's choices."""
        if move := next(self.deployment.disruptions, None):
            self.deployment.moves.add(move)
        if move == "kill":
            self.memory.service.stop(signal.SIGKILL)
            self.memory.service.start()
        elif move == "restart":
            self.deployment.restart_store()
        elif move == "restore":
            self.restore_without(lost)
        elif move == "failover":
            self.deployment.fail_over()
        if move not in (None, "restore"):
            self.both_processes_search_as_a_fresh_index_does()
        self.write([then], "user")

    def restore_without(self, lost):
        """After the next write, the revision that both processes last saw names another state."""
        backup = self.deployment.folder / f"backup-{secrets.token_hex(4)}"
        self.deployment.restart_store(lambda data: shutil.copytree(data, backup))
        saved = copy.deepcopy((self.model, self.episodes, self.said))
        self.write([lost], "user")
        self.deployment.restart_store(lambda data: (shutil.rmtree(data), shutil.move(backup, data)))
        self.model, self.episodes, self.said = saved

    @invariant()
    def both_processes_search_as_a_fresh_index_does(self):
        expected = self.deployment.fresh.search(self.memory.group_id, QUERIES, limit=10)
        for query, (fact_uuids, entity_uuids) in zip(QUERIES, expected, strict=True):
            for memory in self.memories:
                found = memory.post("/v1/graph/search", query=query)
                assert [fact["uuid"] for fact in found["edges"]] == fact_uuids
                assert [entity["uuid"] for entity in found["nodes"]][: len(entity_uuids)] == entity_uuids

    @invariant()
    def facts_and_timelines_agree(self):
        def shown(fact):
            ends = (fact["source_entity"]["name"], fact["relation"], fact["target_entity"]["name"])
            statement = (fact["fact"], *ends, int(fact["valid_at"][:4]))
            end = int(fact["invalid_at"][:4]) if fact["invalid_at"] else NEVER
            return fact["uuid"], statement, end, fact["approved"], fact["source"], fact["episode_uuids"]

        expected = sorted(self.model.facts, key=lambda fact: not fact.approved)
        assert list(map(shown, self.memory.all("/v1/facts"))) == [
            (fact.uuid, fact.statement, fact.end, fact.approved, fact.source, list(fact.evidence)[:20])
            for fact in expected
        ]

    @invariant()
    def structure_agrees(self):
        (ranking,) = self.memory.post("/v1/structure", rankings=[{"metric": "relation_count"}])["rankings"]
        assert sorted(entity["name"] for entity in ranking["entities"]) == self.model.names()
        for entity in ranking["entities"]:
            assert self.model.profile(entity["name"]).items() <= entity["profile"].items()
            for metric, share in entity["profile"]["dataspace_percentiles"].items():
                below = [
                    self.model.profile(name)[metric] < entity["profile"][metric]
                    for name in self.model.names()
                ]
                assert share == pytest.approx(sum(below) / len(below))
        group = self.memory.get("/v1/group")
        expected = (len(self.model.facts), len(self.model.names()), len(self.episodes))
        assert (group["fact_count"], group["entity_count"], group["episode_count"]) == expected

    @with_facts
    @invariant()
    def graphitis_mentions_agree(self):
        query = "MATCH (p:Episodic)-[m:MENTIONS]->(n) RETURN p.uuid, n.name, m.uuid"
        stored = self.deployment.store.client.execute_command("GRAPH.RO_QUERY", self.memory.group_id, query)[
            1
        ]
        expected = {
            (e, name)
            for fact in self.model.facts
            for e in fact.evidence
            for name in (fact.subject, fact.object)
        }
        assert sorted((episode, name) for episode, name, _ in stored) == sorted(expected)


def test_memory_agrees_with_a_plain_model(tmp_path):
    options = settings(
        max_examples=12,
        stateful_step_count=25,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    with ExitStack() as stack:
        MemoryMachine.deployment = Deployment(tmp_path, stack)
        run_state_machine_as_test(MemoryMachine, settings=options)
    assert MemoryMachine.deployment.moves == {"import", "reembed", "eviction", *DISRUPTIONS}
