"""A group that is held in one draft, for testing the pure rules without a store."""

from dataclasses import replace
from datetime import UTC, datetime

from app.domain.model.authority import Source
from app.domain.model.clock import TICK
from app.domain.model.proposal import ProposedEntity, ProposedFact
from app.domain.model.records import Change, EntityRef, Episode, new_uuid
from app.domain.model.scope import Actor
from app.domain.rules import erasure
from app.domain.rules.assertion import Assertion, assert_facts
from app.domain.rules.draft import Draft


def year(number):
    return datetime(number, 1, 1, tzinfo=UTC)


class Group:
    def __init__(self):
        actor = Actor("agent", None, Source.APPROVED_RULE)
        self.draft = Draft(group_id="g", now=year(2026), actor=actor, next_fact_seq=1, next_entity_seq=1)
        self.episodes = []

    def act_as(self, source):
        self.draft.actor = Actor("agent", None, Source(source))

    def say(self, *objects, source="observation", said=2020, place=None, episode=None, **proposed):
        """States "Dana IN object" for each object, in one episode, and returns that episode's last fact."""
        self.draft.now += TICK
        stored = Episode(
            uuid=new_uuid(),
            group_id="g",
            content="",
            reference_time=year(said),
            created_at=self.draft.now,
            source=Source(source),
            **episode or {},
        )
        text = f"Dana is in {objects[0]}."
        assertions = [
            Assertion(
                stored,
                ProposedFact(
                    subject=ProposedEntity("Dana"),
                    object=ProposedEntity(name),
                    **{"text": text, "relation": "IN", "start": 0, "end": 0} | proposed,
                ),
                EntityRef("Dana", "Dana"),
                EntityRef(name, name),
                place,
            )
            for name in objects
        ]
        assert_facts(self.draft, assertions)
        self.episodes.append(stored)
        return self.supported_by(stored)[-1]

    def move(self, city, since, **more):
        return self.say(city, valid_at=year(since), change=Change.EXCLUSIVE, **more)

    def supported_by(self, episode):
        return [fact for fact in self.facts if episode.uuid in fact.episode_uuids]

    def remove_episode(self, number, reopen=False):
        episode = self.episodes[number]
        uuids = tuple(fact.uuid for fact in self.supported_by(episode))
        erasure.remove_episode(self.draft, replace(episode, fact_uuids=uuids), reopen=reopen)

    def now(self, fact):
        return self.draft.fact(fact.uuid)

    @property
    def facts(self):
        return list(self.draft.facts.current.values())
