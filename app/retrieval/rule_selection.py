"""Whether an approved fact is relevant enough to come before everything else.

A shared name makes any two texts similar, so the test is made with the names taken out of the query.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from app.text.lexicon import listed_tag, verb_base
from app.text.terms import STOP_WORDS, name_terms, query_terms, text_terms

_KEYWORD_WEIGHT = 0.3
# A name that the two share is evidence too, and dilutes the cosine with a query that has lost it.
_TOPIC_FLOOR, _TOPIC_FLOOR_WITH_NAME = 0.42, 0.3
# A fact that nothing in memory beats must not vanish from a search by being approved.
_BEST_MATCH_ALLOWANCE = 0.15
# Taking the names out of a query lowers its cosine with a fact that has them, and may raise it with others.
_LEAST_LOSS_WITH_NAME, _MOST_GAIN = 0.1, 0.2
_BEFORE_ADDRESSEES = frozenset({"from", "to", "with", "for", "at", "of", "the", "all"})
_READ_CHARS = 1_000
_WORD = regex.compile(r"\S+\s*")
_CAPITALISED_RUN = regex.compile(r"\b\p{Lu}[\w&+#-]*(?: \p{Lu}[\w&+#-]*)*")


@dataclass(frozen=True, slots=True)
class Reading:
    """An approved fact's words."""

    terms: frozenset[str]
    names: tuple[frozenset[str], ...]  # The terms of each name in it.
    # The first term of each name that says whom a rule is for.
    addressees: frozenset[str]


@dataclass(frozen=True, slots=True)
class Topic:
    """A query apart from its names."""

    text: str
    terms: frozenset[str]
    name_terms: frozenset[str]


@lru_cache(maxsize=1_024)  # The same few rules come up in search after search.
def read(text: str) -> Reading:
    names = {name: terms for name in _names(text) if (terms := name_terms(name))}
    addressees = (terms[0] for name, terms in names.items() if _is_addressee(name, text))
    return Reading(frozenset(name_terms(text)), tuple(map(frozenset, names.values())), frozenset(addressees))


def topic_of(query: str, readings: Sequence[Reading]) -> Topic:
    """The facts' addressees count as names too, for a query that writes them in lower case."""
    query = query[:_READ_CHARS]
    words = frozenset(name_terms(query))
    names = {term for name in _names(query) for term in name_terms(name)}
    for reading in readings:
        names.update(*(name & words for name in reading.names if name & words & reading.addressees))
    text = "".join(
        word for word in _WORD.findall(query) if not names.issuperset(name_terms(word) or [""])
    ).strip()
    return Topic(text, frozenset(text_terms(text) if names else query_terms(text)), frozenset(names))


def verdict_by_words(topic: Topic, fact: Reading) -> bool | None:
    """None if only meaning can tell."""
    named = topic.name_terms
    names_match = any(name <= named or named <= name for name in fact.names) or named & fact.addressees
    if named and fact.addressees and not names_match:
        return False  # It is about someone else.
    if named and not topic.terms:
        return bool(names_match) or named <= fact.terms
    return True if topic.terms and topic.terms <= fact.terms else None


def is_on_topic(topic: Topic, fact: Reading, similarity: float, *, is_best: bool) -> bool:
    """`similarity` is the cosine between the topic's text and the fact."""
    shares_name = bool(fact.terms & topic.name_terms)
    # Names that the fact lacks are one more part of the query that it does not cover.
    parts = len(topic.terms) + (bool(topic.name_terms) and not shares_name)
    covered = len(fact.terms & topic.terms) / (parts or 1)
    floor = _TOPIC_FLOOR_WITH_NAME if shares_name else _TOPIC_FLOOR
    if is_best and shares_name:
        floor -= _BEST_MATCH_ALLOWANCE
    return similarity + _KEYWORD_WEIGHT * covered >= floor


def could_be_on_topic(topic: Topic, fact: Reading, similarity: float, *, is_best: bool) -> bool:
    """Judges by the cosine with the whole query, which often spares embedding the topic."""
    shift = -_LEAST_LOSS_WITH_NAME if fact.terms & topic.name_terms else _MOST_GAIN
    return is_on_topic(topic, fact, similarity + shift, is_best=is_best)


def _is_addressee(name: str, text: str) -> bool:
    """As in "Globex invoices need" and "Invoices from Globex need", but not "Use Workday for expenses"."""
    start = text.find(name)
    if not 0 <= start < len(text) / 2 or not _is_proper(name):
        return False
    before = text[:start].lower().split()
    return not before or before[-1] in _BEFORE_ADDRESSEES


def _is_proper(name: str) -> bool:
    """Not an acronym or a capitalised common word, such as EU or Enterprise."""
    return not name.isupper() and (" " in name or listed_tag(name.lower()) is None)


def _names(text: str) -> list[str]:
    """Runs of capitalised words. The extractor's reading of names is too slow for every search."""
    names = []
    for run in _CAPITALISED_RUN.finditer(text, 0, _READ_CHARS):
        words = run.group().split()
        opens_sentence = text[max(0, run.start() - 3) : run.start()].rstrip()[-1:] in ".?!:"
        if opens_sentence and _is_only_capitalised(words):
            del words[0]
        if words := [word for word in words if word != "I"]:
            names.append(" ".join(words))
    return names


def _is_only_capitalised(words: list[str]) -> bool:
    """Whether the first word is a common one: "Invoices", "Does Acme" or "Use Workday"."""
    first = words[0].lower()
    is_alone = len(words) == 1 and not words[0].isupper()
    return first in STOP_WORDS or verb_base(first) == first or (is_alone and listed_tag(first) is not None)
