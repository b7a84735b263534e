"""Random changes to the service and to a plain model, which must agree after each."""

import os
import secrets
import signal
import time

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

from benchmarks.service import wait_until
from tests.support.memory import Memory, triple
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


class MemoryMachine(RuleBasedStateMachine):
    service = None
    restarts = 0

    def __init__(self):
        super().__init__()
        self.memory = Memory(self.service, f"machine-{secrets.token_hex(4)}")
        self.model = PlainMemory()
        self.episodes = []
        self.said = []
        self.restarted = False

    @initialize(stated=st.lists(statements, min_size=3, max_size=5, unique=True))
    def begin(self, stated):
        self.write(stated, "observation")

    @rule(stated=st.lists(statements, min_size=1, max_size=3, unique=True), source=sources)
    def write(self, stated, source):
        facts = [triple(s, r, o, valid_at=f"{year}-01-01", exclusive=r == "AT") for s, r, o, year in stated]
        job = self.memory.add("An episode.", external_facts=facts, source=source)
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

    @precondition(lambda self: not self.restarted and len(self.said) > 10)
    @rule(whole_service=st.sampled_from([False, False, False, True]))
    def restart(self, whole_service):
        self.restarted = True
        MemoryMachine.restarts += 1
        if whole_service:
            self.service.stop(signal.SIGKILL)
            self.service.start()
        else:
            killed = self.service.store_pid
            os.kill(killed, signal.SIGKILL)
            wait_until(lambda: self.service.store_pid != killed)
            # Until the service's next probe, a second apart, a request may still meet a dead connection.
            time.sleep(1.5)
            self.service.wait_until_ready()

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
        stored = self.memory.cypher("MATCH (p:Episodic)-[m:MENTIONS]->(n) RETURN p.uuid, n.name, m.uuid")
        expected = {
            (e, name)
            for fact in self.model.facts
            for e in fact.evidence
            for name in (fact.subject, fact.object)
        }
        assert sorted((episode, name) for episode, name, _ in stored) == sorted(expected)


def test_memory_agrees_with_a_plain_model(own_service):
    MemoryMachine.service = own_service()
    options = settings(
        max_examples=12,
        stateful_step_count=25,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(MemoryMachine, settings=options)
    assert MemoryMachine.restarts
