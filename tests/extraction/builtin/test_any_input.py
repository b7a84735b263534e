import json
from collections import Counter

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from app.domain.model.records import EpisodeKind
from app.extraction.builtin.endpoints import guess_endpoints
from app.extraction.builtin.phrases import MAX_PHRASE_CHARS
from app.extraction.builtin.prose import MAX_FACTS_PER_SENTENCE

PIECES = (
    "Dana|Acme Inc.|'s|she|I|my|it|whose|who|the|a|of|in|to|and|not|no longer|is|was|moved|works|CEO|city\n|"
    'office|since|May 2023|yesterday|40|,|.|(|)|"|:|-|\n|\x00|東京|🎉|[photo: a cat]|Ben:'
)
TEXTS = st.text() | st.lists(st.sampled_from(PIECES.split("|")), max_size=25).map(" ".join)
DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.integers(-99, 99) | TEXTS,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.just("name") | st.text(), inner, max_size=3)
    ),
    max_leaves=8,
).map(json.dumps)
LONG_CHARS = 200_000


def assert_storable(subject, relation, target):
    for name in (subject.name, target.name):
        assert name.strip()
        assert len(name) <= MAX_PHRASE_CHARS
        assert not regex.search(r"[\p{Cc}\p{Cs}]", name)
    assert relation == relation.upper() != ""


@settings(max_examples=400)
@given(TEXTS | DOCUMENTS, st.sampled_from(EpisodeKind), st.sampled_from([None, "Dana", "\x00"]))
def test_every_fact_is_storable_and_has_a_passage(facts_of, content, kind, speaker):
    for fact in facts_of(content, kind=kind, speaker=speaker):
        assert_storable(fact.subject, fact.relation, fact.object)
        assert 0 <= fact.start < fact.end <= len(content)


@settings(max_examples=300)
@given(TEXTS.filter(str.strip))
def test_any_text_has_ends(text):
    assert_storable(*guess_endpoints(text))


@pytest.mark.parametrize(
    "content",
    [
        pytest.param("Dana met Ben at Acme. She likes it. " * (LONG_CHARS // 36), id="prose"),
        pytest.param("x" * LONG_CHARS, id="word"),
        pytest.param("Acme uses " + ", ".join(f"Tool{n}" for n in range(LONG_CHARS // 11)), id="list"),
        pytest.param('{"a":' * 1000 + "1" + "}" * 1000, id="deep json"),
        pytest.param(json.dumps(list(range(LONG_CHARS // 7))), id="wide json"),
    ],
)
def test_the_largest_episodes_give_few_facts_a_sentence(facts_of, content):
    facts = facts_of(content, kind=EpisodeKind.JSON)
    assert 0 < max(Counter(fact.start for fact in facts).values()) <= MAX_FACTS_PER_SENTENCE
