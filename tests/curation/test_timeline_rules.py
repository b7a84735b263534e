from dataclasses import replace
from datetime import UTC, datetime

import pytest

from app.domain.model.authority import Source
from app.domain.model.records import Action, EntityRef, Evidence
from app.domain.model.scope import Actor
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules import timeline
from app.domain.rules.draft import Draft

DANA = EntityRef("dana", "Dana")


def year(number):
    return datetime(number, 1, 1, tzinfo=UTC)


def fact(uuid, statement, since, source=Source.OBSERVATION, **more):
    evidence = Evidence(
        episode_uuid=statement,
        start=0,
        end=1,
        source=source,
        confidence=1,
        reference_time=year(since),
        recorded_at=year(since),
    )
    fields = {"subject": DANA, "object": EntityRef(uuid, uuid), "approved": False} | more
    return TrackedFact(
        uuid=uuid,
        group_id="g",
        seq=since,
        text=statement,
        relation="RELATES_TO",
        valid_at=year(since),
        created_at=year(since),
        evidence=(evidence,),
        statement_uuid=statement,
        **fields,
    )


def draft_of(*facts):
    actor = Actor("tester", None, Source.APPROVED_RULE)
    draft = Draft(group_id="g", now=year(2025), actor=actor, next_fact_seq=1, next_entity_seq=1)
    draft.load_facts(facts)
    return draft


def column(draft, field):
    return {uuid: getattr(stored, field) for uuid, stored in draft.facts.current.items()}


def test_superseding_ends_the_twins_within_the_later_facts_authority():
    draft = draft_of(
        fact("a", "old", 2020),
        fact("twin", "old", 2020),
        fact("high", "old", 2020, Source.USER),
        fact("b", "new", 2022),
    )
    timeline.supersede(draft, "a", "b", year(2023))
    assert column(draft, "superseded_by") == {"a": "b", "twin": "b", "high": None, "b": None}
    assert (draft.fact("twin").invalid_at, draft.fact("twin").history[-1].action) == (
        year(2023),
        Action.SUPERSEDED,
    )


def test_a_contest_spares_another_state_of_the_same_sentence():
    draft = draft_of(
        fact("job", "old", 2020, state="WORKS_AT"),
        fact("office", "old", 2020),
        fact("home", "old", 2020, state="LIVES_IN"),
        fact("b", "new", 2022),
    )
    timeline.contest(draft, "job", "b")
    assert column(draft, "superseded_by") == {"job": "b", "office": "b", "home": None, "b": None}


def test_a_contest_from_lower_authority_opens_a_conflict():
    draft = draft_of(fact("a", "old", 2020, Source.APPLICATION), fact("b", "new", 2022))
    timeline.contest(draft, "a", "b")
    assert column(draft, "rival_uuids") == {"a": ("b",), "b": ("a",)}
    assert column(draft, "invalid_at") == {"a": None, "b": None}


def test_outdating_links_the_twins_and_ends_nothing():
    draft = draft_of(fact("a", "old", 2020), fact("twin", "old", 2020), fact("b", "new", 2022))
    timeline.outdate(draft, "a", "b")
    assert column(draft, "outdated_by") == {"a": "b", "twin": "b", "b": None}
    assert set(column(draft, "invalid_at").values()) == {None}
    timeline.unlink(draft, "twin")
    assert set(column(draft, "outdated_by").values()) == {None}


def test_links_keep_their_chain_and_form_no_cycle():
    draft = draft_of(fact("a", "first", 2020), fact("b", "second", 2021), fact("c", "third", 2022))
    for earlier, later in ("ab", "bc", "ac", "ca"):
        timeline.outdate(draft, earlier, later)
    assert column(draft, "outdated_by") == {"a": "b", "b": "c", "c": None}


def test_lower_authority_outdates_nothing():
    draft = draft_of(fact("a", "old", 2020, Source.USER), fact("b", "new", 2022))
    timeline.outdate(draft, "a", "b")
    assert draft.facts.edits() == []


@pytest.mark.parametrize(
    "rule",
    [
        timeline.contest,
        timeline.outdate,
        timeline.dispute,
        lambda *args: timeline.supersede(*args, year(2022)),
    ],
)
@pytest.mark.parametrize(
    ("on_earlier", "on_later"), [({"holds_despite": ("new",)}, {}), ({}, {"proposed": True})]
)
def test_a_proposal_or_an_undone_change_does_nothing(rule, on_earlier, on_later):
    draft = draft_of(
        replace(fact("a", "old", 2020), **on_earlier), replace(fact("b", "new", 2022), **on_later)
    )
    rule(draft, "a", "b")
    assert draft.facts.edits() == []
