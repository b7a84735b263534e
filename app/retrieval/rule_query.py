"""This module reads a query as rule selection needs it: its names, its topic and what it is after."""

import re
from dataclasses import dataclass
from functools import cached_property

from app.retrieval import intent, thresholds
from app.retrieval.query import Wording
from app.text.proper_names import ProperName, proper_names
from app.text.terms import text_terms, word_sequence

_FIGURE = re.compile(r"[\d$€£¥₹]")


@dataclass(frozen=True)
class RuleQuery:
    wording: Wording

    @cached_property
    def words(self) -> tuple[str, ...]:
        return word_sequence(self.wording.text)

    @cached_property
    def names(self) -> list[ProperName]:
        return list(dict.fromkeys(proper_names(self.wording.text)))

    @property
    def is_look_up(self) -> bool:
        return intent.is_look_up(self.wording.text, len(self.wording.sentences), self.wording.terms)

    @cached_property
    def amounts(self) -> list[thresholds.Amount]:
        return thresholds.amounts_in(self.wording.text)

    @property
    def asks_for_rules(self) -> bool:
        return not intent.RULE_TERMS.isdisjoint(self.wording.terms)

    @property
    def lone_words(self) -> set[str]:
        """Return the words that may be a name's short form. "Hartworth" in "Hartworth Logistics" is none."""
        return set(self.words).difference(*(name.words for name in self.names if len(name.words) > 1))

    def topic(self, name_words: set[str]) -> "Topic":
        """Return the query without its names and figures, which make texts that share them similar."""
        name_words = name_words.union(
            *(name.words for name in self.names if name.is_distinct or len(name.words) > 1)
        )
        text = " ".join(
            word
            for word in self.wording.text.split()
            if not (_FIGURE.search(word) or name_words.issuperset(word_sequence(word) or [""]))
        )
        terms = frozenset(text_terms(text)).intersection(self.wording.terms) - intent.FILLER_TERMS
        return Topic(text, terms, bool(name_words))


@dataclass(frozen=True, slots=True)
class Topic:
    text: str
    terms: frozenset[str]
    had_names: bool
