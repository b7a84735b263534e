"""Settling through the timeline index gives what a plain walk over the whole timeline gives."""

import random
from itertools import count
from uuid import UUID

import pytest

from app.domain.model import records
from app.domain.model.records import Change
from app.domain.rules import curation, erasure, timeline
from app.domain.rules.draft import MAX_RIVALS
from app.domain.rules.timeline import _agree, _overlap_matters, _wins_tie, contest
from tests.domain.drafts import Group, year


def displaces(later, earlier):
    same_object, is_denial = earlier.object == later.object, earlier.change is Change.NEGATES
    return {
        Change.EXCLUSIVE: earlier.is_state,
        Change.REPLACES: same_object is is_denial,
        Change.NEGATES: same_object and not is_denial,
        Change.NONE: False,
    }[later.change]


def contenders(draft, fact):
    others = [other for other in draft.timeline(fact.timeline) if other.uuid != fact.uuid]
    claim = fact.valid_at, Change.EXCLUSIVE, fact.authority
    peers = [other for other in others if (other.valid_at, other.change, other.authority) == claim]
    crowd = [
        peer
        for peer in peers
        if not _agree(peer, fact) and fact.may_displace(peer) and _overlap_matters(peer, fact, draft.now)
    ]
    if fact.change is not Change.EXCLUSIVE or len(crowd) <= MAX_RIVALS:
        return others
    return [
        *(other for other in others if (other.valid_at, other.change, other.authority) != claim),
        crowd[-1],
    ]


def walk_to_the_end(draft, uuid):
    fact = draft.fact(uuid)
    later = (other for other in contenders(draft, fact) if other.valid_at >= fact.valid_at)
    for other in sorted(later, key=lambda other: other.valid_at):
        if displaces(other, fact) and (other.valid_at > fact.valid_at or _wins_tie(other, fact)):
            contest(draft, uuid, other.uuid)


def walk(draft, uuid):
    fact = draft.fact(uuid)
    if fact.is_state:
        others = contenders(draft, fact)
        walk_to_the_end(draft, uuid)
        for other in others:
            if other.valid_at <= fact.valid_at and displaces(fact, other):
                contest(draft, other.uuid, uuid)


def random_facts(seed, monkeypatch):
    """Half of the seeds keep to few instants and kinds of claim, so that crowds form."""
    numbers, chance, group = count(), random.Random(seed), Group()
    monkeypatch.setattr(records, "UUID", lambda **_: UUID(int=next(numbers)))
    years = [2020, 2021] if seed % 2 else range(2020, 2030)
    changes = [*Change, *[Change.EXCLUSIVE] * (40 if seed % 2 else 0)]
    for _ in range(60):
        source = chance.choice(["observation", "user", "application"])
        since = max(years) if source == "observation" and seed % 4 == 1 else chance.choice(years)
        group.say(
            *(f"City {chance.randrange(60 if seed % 2 else 5)}" for _ in range(chance.choice([1, 1, 8]))),
            source=source,
            place=chance.choice([None, 1]),
            episode={"propose": chance.random() < 0.05},
            valid_at=year(2020 if source == "application" and seed % 2 else since),
            invalid_at=chance.choice([None] * 6 + [year(max(since, 2024)), year(2040)]),
            change=chance.choice(changes),
            state=chance.choice([None, "IN"]),
        )
        uuid, move = chance.choice(group.facts).uuid, chance.random()
        if move < 0.1 and len(group.facts) > 1:
            erasure.remove_facts(group.draft, [uuid], reopen=True)
        elif move < 0.15:
            curation.review(group.draft, [uuid], curation.Decision.REJECT)
        elif move < 0.2:
            curation.set_end(group.draft, uuid, None)
            timeline.settle(group.draft, uuid)
    return group.facts


@pytest.mark.parametrize("seed", range(8))
def test_the_index_settles_as_a_walk_does(seed, monkeypatch):
    indexed = random_facts(seed, monkeypatch)
    monkeypatch.setattr(timeline, "settle", walk)
    monkeypatch.setattr(timeline, "settle_end", walk_to_the_end)
    assert indexed == random_facts(seed, monkeypatch)
    assert any(fact.endings for fact in indexed)


def contests_of(size, monkeypatch):
    """Counts the pairs that are judged when a crowd meets a crowd of lower authority, and dated states."""
    group, pairs = Group(), []
    monkeypatch.setattr(timeline, "contest", lambda *pair: pairs.append(pair) or contest(*pair))
    for source, since in (("user", 2020), ("observation", 2020), ("observation", 2021)):
        cities = (f"{source} {since} {number}" for number in range(size))
        group.say(*cities, source=source, valid_at=year(since), change=Change.EXCLUSIVE)
    for number in range(size):
        group.move(f"City {number}", 1000 + number * 37 % size)
    return len(pairs)


def test_the_pairs_that_are_judged_grow_with_the_number_of_states(monkeypatch):
    assert contests_of(200, monkeypatch) < 5 * contests_of(50, monkeypatch)


def test_closing_the_conflicts_of_a_crowd_adds_few_versions():
    group = Group()
    kept = group.move("Oslo", 2019, source="user")
    group.say(*(f"City {number}" for number in range(100)), change=Change.EXCLUSIVE)
    assert len(group.now(kept).disputes) == 100
    group.move("Rome", 2021)
    assert len(group.now(kept).disputes) == 1
    assert len(group.now(kept).history) < MAX_RIVALS + 6
