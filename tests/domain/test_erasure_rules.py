from dataclasses import replace
from itertools import pairwise

import pytest

from app.domain.model.errors import Forbidden
from app.domain.model.records import Action, Ending
from app.domain.rules import curation, erasure, revision, timeline
from tests.domain.drafts import Group, year


@pytest.fixture
def group():
    return Group()


def chain(group, link, **last):
    """Returns three facts on no timeline, each linked to the next."""
    facts = [group.say("Oslo"), group.say("Rome", said=2021), group.say("Lima", said=2022, **last)]
    for earlier, later in pairwise(facts):
        if link == "ended":
            timeline.end(group.draft, earlier.uuid, Ending(later.valid_at, later.uuid), Action.SUPERSEDED)
        else:
            group.draft.put_fact(replace(earlier, outdated_by=later.uuid))
    return facts


def test_an_episode_takes_along_only_the_facts_that_it_alone_supported(group):
    group.say("Oslo", "Norway", episode={"tags": ("first",)})
    shared = group.say("Oslo", episode={"tags": ("second",)})
    group.remove_episode(0)
    assert [(fact.uuid, fact.tags) for fact in group.facts] == [(shared.uuid, ("second",))]


@pytest.mark.parametrize(("reopen", "end"), [(False, 2021), (True, 2022)])
def test_a_state_reopens_only_when_asked_and_only_until_the_next(group, reopen, end):
    oslo, rome, lima = (group.move(*move) for move in (("Oslo", 2020), ("Rome", 2021), ("Lima", 2022)))
    erasure.remove_facts(group.draft, [rome.uuid], reopen=reopen)
    oslo = group.now(oslo)
    assert (oslo.invalid_at, oslo.superseded_by) == (year(end), lima.uuid if reopen else None)


def test_reopening_off_a_timeline_passes_the_ending_down_the_chain(group):
    oslo, rome, lima = chain(group, "ended")
    erasure.remove_facts(group.draft, [rome.uuid], reopen=True)
    assert group.now(oslo).endings == (Ending(year(2022), lima.uuid),)


def test_a_link_to_an_erased_fact_moves_down_the_chain_and_then_goes(group):
    oslo, rome, lima = chain(group, "outdated")
    erasure.remove_facts(group.draft, [rome.uuid], reopen=False)
    assert group.now(oslo).outdated_by == lima.uuid
    erasure.remove_facts(group.draft, [lima.uuid], reopen=False)
    assert group.now(oslo).outdated_by is None


def test_a_link_that_was_undone_is_not_made_again(group):
    oslo, rome, lima = chain(group, "outdated")
    revision.edit(group.draft, oslo.uuid, revision.Revision(clears_outdated_by=True))
    oslo = group.now(oslo)
    assert (oslo.outdated_by, rome.may_displace(oslo), lima.may_displace(oslo)) == (None, False, True)


def test_a_link_is_unknown_before_it_was_made(group):
    oslo, _, _ = chain(group, "outdated")
    assert group.now(oslo).as_known_at(oslo.created_at).view() == oslo.view()


def test_erasing_one_side_closes_a_conflict(group):
    oslo, rome = group.move("Oslo", 2020), group.move("Rome", 2020)
    assert rome.rival_uuids == (oslo.uuid,)
    erasure.remove_facts(group.draft, [oslo.uuid], reopen=False)
    assert group.now(rome).disputes == ()


def test_a_fact_that_loses_its_rule_is_as_it_was(group):
    observed = group.say("Oslo")
    group.say("Oslo", said=2024, source="approved_rule")
    group.remove_episode(1)
    assert group.now(observed).view() == observed.view()


@pytest.mark.parametrize(("number", "allowed"), [(0, False), (1, False), (2, True)])
def test_the_evidence_that_a_reviewer_saw_takes_their_authority_to_remove(group, number, allowed):
    group.say("Oslo")
    fact = group.say("Oslo")
    curation.review(group.draft, [fact.uuid], curation.Decision.APPROVE)
    group.act_as("application")
    group.say("Oslo")
    if allowed:
        group.remove_episode(number)
    else:
        with pytest.raises(Forbidden):
            group.remove_episode(number)
    assert len(group.now(fact).evidence) == 3 - allowed
