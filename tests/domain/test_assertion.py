from dataclasses import replace

import pytest

from app.domain.model.errors import Forbidden
from app.domain.model.records import SHOWN_EPISODES, Change, ExternalRef
from tests.domain.drafts import Group, year

REFS = (ExternalRef("crm", "1"),)


@pytest.fixture
def group():
    return Group()


def test_a_fact_that_is_said_again_gains_evidence_and_keeps_its_start(group):
    first = group.say("Oslo", episode={"tags": ("a",)})
    again = group.say("Oslo", said=2021, text="DANA is  in oslo.", episode={"tags": ("b",)})
    assert (again.uuid, again.valid_at, again.text) == (first.uuid, year(2020), first.text)
    assert (len(again.evidence), again.tags) == (2, ("a", "b"))


@pytest.mark.parametrize(
    "difference",
    [
        {"valid_at": year(2021)},
        {"external_refs": REFS},
        {"relation": "NEAR"},
        {"said": 2019, "change": Change.EXCLUSIVE},
        {"episode": {"propose": True}},
    ],
)
def test_the_same_words_can_be_another_fact(group, difference):
    assert group.say("Oslo").uuid != group.say("Oslo", **difference).uuid


def test_a_fact_that_is_said_after_its_end_is_a_new_one(group):
    ended = group.say("Oslo", invalid_at=year(2021))
    assert group.say("Oslo", said=2022).uuid != ended.uuid


def test_a_fact_that_ended_before_it_was_said_begins_as_it_ends(group):
    fact = group.say("Oslo", invalid_at=year(2010))
    assert fact.valid_at == fact.invalid_at == year(2010)


def test_nobody_asserts_above_their_authority(group):
    group.act_as("user")
    with pytest.raises(Forbidden):
        group.say("Oslo", source="application")


def test_a_lower_authority_adds_only_evidence(group):
    high = group.say("Oslo", source="user", confidence=0.5)
    mine = {"tags": ("mine",), "metadata": {"mine": 1}, "speaker": "Eve"}
    low = group.say("Oslo", invalid_at=year(2030), change=Change.EXCLUSIVE, episode=mine)
    assert low.view() == replace(high.view(), episode_uuids=low.episode_uuids, episode_count=2)
    assert low.change is Change.NONE


@pytest.mark.parametrize("source", ["user", "approved_rule"])
@pytest.mark.parametrize(
    "twist",
    [
        {"text": "DANA IS IN OSLO."},
        {"valid_at": year(2999)},
        {"invalid_at": year(2030)},
        {"external_refs": REFS},
        {"change": Change.EXCLUSIVE},
    ],
)
def test_a_higher_authority_inherits_nothing_that_it_did_not_say(group, source, twist):
    low = group.say("Oslo", **twist)
    assert group.say("Oslo", source=source, said=2024).uuid != low.uuid
    assert group.now(low) == low


def test_a_rule_is_not_ended_by_what_ended_its_words_before(group):
    group.move("Oslo", 2020)
    rome = group.move("Rome", 2021)
    rule = group.move("Oslo", 2020, source="approved_rule")
    assert (rule.invalid_at, rule.rival_uuids) == (None, (rome.uuid,))


def test_a_rule_sets_the_start_and_bindings_of_the_proposal_that_it_takes_over(group):
    proposal = group.say("Oslo", said=1999, pinned=True, episode={"propose": True})
    rule = group.say("Oslo", said=2024, source="approved_rule", applies_to=("Dana",)).view()
    assert (rule.uuid, rule.valid_at, rule.reference_time) == (proposal.uuid, year(2024), year(2024))
    assert (rule.approved, rule.proposed, rule.pinned, rule.applies_to) == (True, False, False, ("Dana",))


def test_a_rule_that_is_stated_again_gains_bindings_and_loses_none(group):
    group.say("Oslo", source="approved_rule", pinned=True, applies_to=("Acme",))
    rule = group.say("Oslo", source="approved_rule", applies_to=("Globex",))
    assert (rule.pinned, rule.applies_to) == (True, ("Acme", "Globex"))


def test_restatements_cannot_crowd_a_rules_episode_out_of_view(group):
    for _ in range(SHOWN_EPISODES):
        group.say("Oslo")
    shown = group.say("Oslo", source="approved_rule").view().episode_uuids
    assert (len(shown), shown[-1]) == (SHOWN_EPISODES, group.episodes[-1].uuid)


def test_a_new_link_of_a_known_sentence_joins_its_statement(group):
    first = group.say("Oslo", place=1)
    group.say("Oslo", "Norway", place=2)
    assert [fact.statement_uuid for fact in group.facts] == [first.statement_uuid] * 2


def test_a_record_without_a_statement_derives_the_same_one(group):
    group.say("Oslo", "Norway", place=1)
    group.say("Rome", place=1)
    assert [replace(fact, statement_uuid="") for fact in group.facts] == group.facts
    assert len({fact.statement_uuid for fact in group.facts}) == 2
