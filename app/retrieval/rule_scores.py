"""This module scores every rule of a group for a query. Nothing here depends on an unapproved fact."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from app.domain.model.vectors import Vector
from app.retrieval import thresholds
from app.retrieval.pool import Values
from app.retrieval.query import Query
from app.retrieval.rule_words import RuleWords
from app.search.scan import Scan
from app.search.table import Needle
from app.text.terms import term_sequence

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
    """Each array has one value for each of the rules in `words`."""

    def __init__(self, words: RuleWords, query: Query, cosines: Scan) -> None:
        self.words, self.query = words, query
        self.similarity = cosines[words.rows].astype(np.float64)
        self.closeness: Values = query.scale.closeness(self.similarity)

    def closeness_to(self, vector: Vector) -> Values:
        return self.query.scale.closeness(
            self.words.view.table.cosines(Needle.of(vector), self.words.rows).astype(np.float64)
        )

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
            thresholds.verdict(self.words.asked.amounts, thresholds.thresholds_in(text))
            if self.words.asked.amounts
            else 0
        )
        return _PHRASES_OF_QUESTION * shared + _THRESHOLD[verdict]

    @cached_property
    def _by_words(self) -> Values:
        return np.asarray(
            (_KEYWORDS if self.query.scale.is_fluent else _KEYWORDS_UNDERSTOOD_ALONE) * self.words.share
            + _KEYWORDS_OF_QUESTION * self.words.share_of_question**2
            + _IDENTIFIER * self.words.coverage(self.query.identifiers) * self.words.addressed
            + _NAMED * self.words.named
            + _ADDRESSED * self.words.addressed
            + _ADDRESSED_TO_OTHERS * self.words.for_others
            + _LENGTH * np.log(self.words.view.columns.term_count[self.words.rows] / _USUAL_TERM_COUNT)
        )
