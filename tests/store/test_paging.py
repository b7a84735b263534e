"""A fact that is stored in pages, and restated without them, is the fact that a plain record would hold."""

import random
from dataclasses import replace

import pytest

from app.domain.model.abridged_fact import AbridgedFact
from app.domain.model.records import Action, Role
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules import curation, revision
from app.domain.rules.draft import Edit
from app.extraction.changes.effects import _order
from app.extraction.changes.utterances import utterance_of
from app.store.graph import filter_tokens, lookup_tokens
from app.store.graph.codec import fact_properties
from app.store.graph.fact_codec import tracked_of
from app.store.graph.rank_features import dump_features
from app.store.records.evidence_pages import whole_of
from app.store.write import page_steps
from tests.domain.drafts import Group
from tests.support.stored_facts import row_of


class StoredFact:
    """Runs the steps for one fact on a dictionary."""

    def __init__(self):
        self.pages, self.row = {}, None

    def write(self, before, after):
        """Returns how many pages were written."""
        (edit,), (removed, created) = page_steps.split([Edit(before, after)])
        for key in removed.rows:
            del self.pages[key]
        assert self.pages.keys().isdisjoint(row["key"] for row in created.rows)
        self.pages |= {row["key"]: row for row in created.rows}
        self.row = edit.after and row_of(edit.after)
        return len(created.rows)

    def head(self):
        return tracked_of(self.row)

    def whole(self):
        return whole_of([*self.row, [page["record"] for page in reversed(self.pages.values())]])

    def tokens(self):
        paged = (page["marks"] or "" for page in self.pages.values())
        return set(" ".join([fact_properties(self.head())["marks"], *paged]).split())


def random_episode(chance):
    return {
        "tags": (f"tag {chance.randrange(40)}",) if chance.random() < 0.1 else (),
        "session_id": f"session {chance.randrange(60)}",
        "user_id": chance.choice([None, f"user {chance.randrange(60)}"]),
        "speaker": chance.choice([None, "Dana", "Omar"]),
        "role": chance.choice([Role.ASSISTANT, Role.ASSISTANT, Role.USER]),
        "metadata": {f"key {chance.randrange(8)}": chance.randrange(99)} if chance.random() < 0.3 else {},
    }


def what_rules_and_readers_see(fact):
    view = fact.view()
    return (
        view,
        list(view.metadata),
        dump_features(fact, 0),
        _order(fact),
        utterance_of(fact),
        fact.last_review,
    )


def filter_tokens_of(fact):
    return {*map(lookup_tokens.session, fact.session_ids), *filter_tokens.tokens_of(fact.vouched_evidence)}


def change_at_random(group, uuid, chance):
    move = chance.randrange(8)
    if move == 0:
        curation.review(group.draft, [uuid], curation.Decision.APPROVE)
    elif move == 1:
        curation.revoke(group.draft, uuid)
    elif move == 2:
        revision.edit(group.draft, uuid, revision.Revision(tags=("edited",)))
    else:
        for number in chance.sample(range(len(group.episodes) - 1), len(group.episodes) // 10):
            if group.supported_by(group.episodes[number]):
                group.remove_episode(number)


@pytest.mark.parametrize("seed", range(6))
def test_a_paged_fact_stays_equal_to_the_plain_one(seed):
    chance, group, stored = random.Random(seed), Group(), StoredFact()
    fact, ever = group.say("Oslo", episode=random_episode(chance), confidence=0.1), set()
    stored.write(None, fact)
    for turn in range(40):
        if chance.random() < 0.25:
            change_at_random(group, fact.uuid, chance)
            before, fact = stored.whole(), group.now(fact)
            after = replace(before, **{name: getattr(fact, name) for name in TrackedFact.__slots__})
        else:
            before, known = stored.head(), fact
            for _ in range(chance.choice([1, 1, 3, 20])):
                source = chance.choice(["observation"] * 9 + ["user"] * (turn // 15))
                said, confidence = chance.randrange(2020, 2026), chance.random()
                episode = random_episode(chance)
                fact = group.say("Oslo", source=source, said=said, confidence=confidence, episode=episode)
            assert fact.uuid == known.uuid
            after = replace(
                before,
                evidence=(*before.evidence, *fact.evidence[len(known.evidence) :]),
                history=(*before.history, *fact.history[len(known.history) :]),
            )
            assert what_rules_and_readers_see(after) == what_rules_and_readers_see(fact)
        stored.write(before, after)
        ever |= filter_tokens_of(fact)
        assert stored.whole().recast(TrackedFact) == fact
        assert what_rules_and_readers_see(stored.head()) == what_rules_and_readers_see(fact)
        assert stored.head().episode_digest == fact.episode_digest
        assert stored.tokens() & ever == filter_tokens_of(fact)
    assert len(stored.head().evidence) < len(fact.evidence)


@pytest.fixture
def stored():
    group, stored = Group(), StoredFact()
    for _ in range(200):
        fact = group.say("Oslo")
    stored.write(None, fact)
    return stored


def test_withdrawing_evidence_rewrites_only_its_page(stored):
    before = stored.whole()
    assert stored.write(before, replace(before, evidence=(*before.evidence[:40], *before.evidence[41:]))) == 1


def test_a_fact_that_is_removed_takes_its_pages_along(stored):
    assert stored.pages
    stored.write(stored.whole(), None)
    assert not stored.pages


def test_a_change_that_needs_the_pages_is_refused_without_them(stored):
    head = stored.head()
    assert isinstance(head, AbridgedFact)
    approval = replace(head.history[-1], action=Action.APPROVED)
    changed = replace(head, evidence=head.evidence[1:]), replace(head, history=(*head.history, approval))
    for after in (None, *changed):
        with pytest.raises(TypeError, match="needs the whole fact"):
            stored.write(head, after)
