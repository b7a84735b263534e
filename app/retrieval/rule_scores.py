"""This module scores every rule of a group for a query. Nothing here depends on an unapproved fact."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from app.domain.model.vectors import Vector
from app.retrieval import thresholds
from app.retrieval.pool import Values
from app.retrieval.rule_query import RuleQuery
from app.retrieval.signals import among
from app.search.facts import FactView, Flag
from app.search.postings import Mask, Rows
from app.text.proper_names import runs_of
from app.text.terms import name_terms, term_sequence, text_terms

# The weights are in units of closeness. docs/benchmarks.md says what they were tuned on.
_TOPIC_SHARE = 0.4
_KEYWORDS, _KEYWORDS_OF_QUESTION, _PHRASES_OF_QUESTION = 0.5, 0.25, 0.3
_KEYWORDS_UNDERSTOOD_ALONE = 1.2  # Where the embedder does not know the language.
_IDENTIFIER = 0.3
_NAMED, _ADDRESSED, _ADDRESSED_TO_OTHERS = 0.07, 0.1, -0.11
_THRESHOLD = {1: 0.1, 0: 0.0, -1: -0.03}
_LENGTH, _USUAL_TERM_COUNT = -0.03, 10
# One part of a query counts in place of the whole if it is this much closer. The longer the query, the less
# its whole vector says of any one sentence.
_PART_HANDICAP, _LEAST_HANDICAP = 0.8, 0.08


class RuleScores:
    """Each array has one value for each of `rows`, which are in the order of their seqs."""

    def __init__(self, view: FactView, rows: Rows, asked: RuleQuery) -> None:
        self.view, self.asked, self.query = view, asked, asked.query
        self.rows = rows[np.argsort(view.table.seqs[rows])]
        self.features = view.features(self.rows)
        self.similarity = view.table.cosines(self.query.vector, self.rows).astype(np.float64)
        self.closeness: Values = self.query.scale.closeness(self.similarity)
        self._held = np.zeros((len(self.query.terms), len(rows)), np.bool_)
        for term, postings in enumerate(view.with_each_word(self.query.terms)):
            self._held[term] = among(self.rows, postings)
        frequency = self._held.sum(axis=1)
        self._rarity = np.log(1 + (len(rows) - frequency + 0.5) / (frequency + 0.5))
        self._find_names()

    def _find_names(self) -> None:
        """Find the rules that name an entity of the query, and those of them that are addressed to it."""
        found = self.view.rules_naming(runs_of(self.asked.words), self.asked.lone_words)
        self.addressed: Mask = among(self.rows, found.addressed)
        self.named: Mask = self.addressed | among(self.rows, found.naming)
        for name in self.asked.names:  # A rule may write a name in lower case.
            if name.short_forms and (terms := name_terms(" ".join(name.words))):
                self.named |= self.coverage(terms) == 1
        self.topic = self.asked.topic(found.addressee_words)
        self.for_others: Mask = self.has(Flag.HAS_ADDRESSEE) & ~self.named

    def has(self, flag: Flag) -> Mask:
        return np.asarray(self.features.flags & flag.value > 0)

    def coverage(self, terms: Sequence[str] | frozenset[str]) -> Values:
        """Return the share of some of the query's terms that each rule has."""
        return np.asarray(
            self._held[[term in terms for term in self.query.terms]].sum(axis=0) / (len(terms) or 1)
        )

    def closeness_to(self, vector: Vector) -> Values:
        return self.query.scale.closeness(self.view.table.cosines(vector, self.rows).astype(np.float64))

    def total(self, topic_closeness: Values, parts: Sequence[Vector] = ()) -> Values:
        """Return each rule's score by what the index holds."""
        meaning = (1 - _TOPIC_SHARE) * self.closeness + _TOPIC_SHARE * topic_closeness
        for part in parts:
            meaning = np.maximum(
                meaning, self.closeness_to(part) - max(_PART_HANDICAP / len(parts), _LEAST_HANDICAP)
            )
        return meaning + self._by_words

    def of_text(self, text: str) -> float:
        """Return what a rule's own text adds to its score: shared phrases, and its thresholds."""
        # A description of a situation usually ends with its question.
        asked = set(pairwise(term_sequence(self.query.sentences[-1])))
        shared = len(asked.intersection(pairwise(term_sequence(text)))) / (len(asked) or 1)
        verdict = (
            thresholds.verdict(self.asked.amounts, thresholds.thresholds_in(text))
            if self.asked.amounts
            else 0
        )
        return _PHRASES_OF_QUESTION * shared + _THRESHOLD[verdict]

    @cached_property
    def _by_words(self) -> Values:
        return np.asarray(
            (_KEYWORDS if self.query.scale.is_fluent else _KEYWORDS_UNDERSTOOD_ALONE) * self._share
            + _KEYWORDS_OF_QUESTION * self._share_of_question**2
            + _IDENTIFIER * self.coverage(self.query.identifiers) * self.addressed
            + _NAMED * self.named
            + _ADDRESSED * self.addressed
            + _ADDRESSED_TO_OTHERS * self.for_others
            + _LENGTH * np.log(self.features.term_count / _USUAL_TERM_COUNT)
        )

    @property
    def _share(self) -> Values:
        return np.asarray(np.einsum("t,tr->r", self._rarity, self._held) / (self._rarity.sum() or 1))

    @property
    def _share_of_question(self) -> Values:
        """Return the share of the last sentence's terms. One alone, as in "Can I send it?", tells nothing."""
        question = frozenset(text_terms(self.query.sentences[-1]))
        asked = [term in question for term in self.query.terms]
        held, rarity = self._held[asked], self._rarity[asked]
        return np.asarray(np.einsum("t,tr->r", rarity, held) / (rarity.sum() or 1) * (held.sum(axis=0) > 1))
