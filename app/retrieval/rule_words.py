"""This module compares a query's words and names with those of every rule. It needs no vector."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from app.domain.model.authority import Source
from app.domain.model.clock import to_micros
from app.retrieval.pool import Values
from app.retrieval.rule_query import RuleQuery
from app.retrieval.signals import among
from app.search.facts import FactView, Flag
from app.search.postings import Mask, Rows
from app.text.proper_names import runs_of
from app.text.terms import STOP_WORDS, name_terms, text_terms


class RuleWords:
    """Each array has one value for each of `rows`, which are in the order of their seqs."""

    def __init__(self, view: FactView, rows: Rows, asked: RuleQuery) -> None:
        self.view, self.asked, self.wording = view, asked, asked.wording
        self.rows = rows[np.argsort(view.table.seqs[rows])]
        self._flags = view.columns.flags[self.rows]
        self._held = np.zeros((len(self.wording.terms), len(rows)), np.bool_)
        for term, postings in enumerate(view.with_each_word(self.wording.terms)):
            self._held[term] = among(self.rows, postings)
        frequency = self._held.sum(axis=1)
        self._rarity = np.log(1 + (len(rows) - frequency + 0.5) / (frequency + 0.5))
        self._find_names()
        self.is_look_up = asked.is_look_up
        # These were approved on review, and so were not written as rules.
        self.was_observed: Mask = ~among(self.rows, view.of_source(Source.APPROVED_RULE))

    def _find_names(self) -> None:
        """Find the rules that name an entity of the query, and those of them that are addressed to it."""
        found = self.view.rules_naming(
            [run for run in runs_of(self.asked.words) if run[-1] not in STOP_WORDS], self.asked.lone_words
        )
        self.addressed: Mask = self._among_any(found.addressed)
        self.named: Mask = self.addressed | self._among_any(found.naming)
        for name in self.asked.names:  # A rule may write a name in lower case.
            if name.short_forms and (terms := name_terms(" ".join(name.words))):
                self.named |= self.coverage(terms) == 1
        self.topic = self.asked.topic(found.addressee_words)
        self.for_others: Mask = self.has(Flag.HAS_ADDRESSEE) & ~self.named

    def _among_any(self, postings: Sequence[Rows]) -> Mask:
        found = np.zeros(len(self.rows), np.bool_)
        for rows in postings:
            found |= among(self.rows, rows)
        return found

    def in_force_at(self, moment: datetime) -> Mask:
        columns, micros = self.view.columns, to_micros(moment)
        return np.asarray((columns.valid_us[self.rows] <= micros) & (columns.invalid_us[self.rows] > micros))

    def has(self, flag: Flag) -> Mask:
        return np.asarray(self._flags & flag.value > 0)

    def coverage(self, terms: Sequence[str] | frozenset[str]) -> Values:
        """Return the share of some of the query's terms that each rule has."""
        return np.asarray(
            self._held[[term in terms for term in self.wording.terms]].sum(axis=0) / (len(terms) or 1)
        )

    @property
    def share(self) -> Values:
        """Return the share of the query's terms that each rule has. Those that few rules have weigh most."""
        return np.asarray(np.einsum("t,tr->r", self._rarity, self._held) / (self._rarity.sum() or 1))

    @property
    def share_of_question(self) -> Values:
        """Return the share of the last sentence's terms. One alone, as in "Can I send it?", tells nothing."""
        question = frozenset(text_terms(self.wording.sentences[-1]))
        asked = [term in question for term in self.wording.terms]
        held, rarity = self._held[asked], self._rarity[asked]
        return np.asarray(np.einsum("t,tr->r", rarity, held) / (rarity.sum() or 1) * (held.sum(axis=0) > 1))
