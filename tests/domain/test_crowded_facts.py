"""Hundreds of states at one instant, or of restatements, cost in proportion to their number."""

from dataclasses import replace

from app.domain.model.authority import Source
from app.domain.model.records import Action, Change
from app.store.graph.fact_codec import dump_record, tracked_of
from tests.domain.drafts import Group, year
from tests.support.stored_facts import row_of


def crowd(size, **more):
    group = Group()
    group.say(*(f"City {number}" for number in range(size)), change=Change.EXCLUSIVE, **more)
    return group


def stored_size(group):
    return sum(len(dump_record(fact)) for fact in group.facts)


def test_every_state_of_a_crowd_is_disputed_by_a_few_others():
    group = crowd(300)
    for fact in group.facts:
        assert 1 <= len(fact.rival_uuids) <= 21
        assert all(fact.uuid in group.draft.fact(rival).rival_uuids for rival in fact.rival_uuids)
        assert fact.invalid_at is None
    assert stored_size(group) < 10 * stored_size(crowd(30))


def test_a_later_or_higher_state_ends_a_whole_crowd():
    for since, source in ((2021, "observation"), (2020, "user")):
        group = crowd(60)
        winner = group.move("Oslo", since, source=source)
        assert [fact.uuid for fact in group.facts if fact.invalid_at is None] == [winner.uuid]
        assert not any(fact.disputes for fact in group.facts)


def test_a_state_that_joins_a_crowd_late_is_ended_like_the_rest():
    group = crowd(60)
    group.move("Oslo", 2021)
    assert group.move("Rome", 2020).invalid_at == year(2021)


def test_the_disputes_of_one_change_are_one_version_and_earlier_ones_stay():
    group = Group()
    rule = group.move("Oslo", 2019, source="approved_rule")
    group.say("Rome", change=Change.EXCLUSIVE)
    group.say(*(f"City {number}" for number in range(5)), change=Change.EXCLUSIVE)
    versions = [(version.action, len(version.rival_uuids)) for version in group.now(rule).history]
    assert versions == [(Action.CREATED, 0), (Action.DISPUTED, 1), (Action.DISPUTED, 6)]


def test_the_main_evidence_follows_restatements_and_their_removal():
    group = Group()
    for source in ("observation", "user", "observation", "user"):
        fact = group.say("Oslo", source=source)
    assert fact.main_evidence.episode_uuid == group.episodes[1].uuid
    assert tracked_of(row_of(fact)) == fact
    assert replace(fact, evidence=fact.evidence[:1]).source is Source.OBSERVATION
    group.remove_episode(1)
    assert group.now(fact).main_evidence.episode_uuid == group.episodes[3].uuid
