"""This module looks up a group's facts by words, by a vector and by what else the index keeps of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import starmap
from typing import NamedTuple, Self

import numpy as np

from app.domain.model.authority import Source
from app.domain.model.clock import to_micros
from app.search.postings import Integers, Mask, Rows, keys_of
from app.search.table import Table
from app.store.graph import lookup_tokens, rule_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.rank_features import Flag, RankFeatures, name_id, name_token
from app.store.graph.rule_tokens import Use

__all__ = ["FactView", "Features", "Flag", "name_id"]

type Features = RankFeatures[Integers]

_LONGEST_SUCCESSION = 256


class NamingRules(NamedTuple):
    addressed: list[Rows]  # For each of the names that some rules are for, those rules in rising order.
    naming: list[Rows]  # Those that hold one in another way.
    addressee_words: set[str]


@dataclass(frozen=True)
class FactView:
    """A view holds the facts of one table that a filter admits. A fact is named by its row in the table."""

    graph: GroupGraph
    table: Table
    admitted: Mask

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.admitted))

    @cached_property
    def columns(self) -> Features:
        """Return the features of every row of the table, admitted or not."""
        return RankFeatures(*self.table.features)

    def features(self, rows: Rows) -> Features:
        return RankFeatures(*self.table.features[:, rows])

    def approved(self, *, ever: bool) -> Rows:
        """Return the approved facts, or with `ever` all that were approved at some time."""
        if ever:
            return np.flatnonzero(self.admitted & (self.columns.flags & Flag.ONCE_APPROVED > 0)).astype(
                np.int32
            )
        return self._admit(self.table.tokens.each(keys_of([lookup_tokens.APPROVED]))[0])

    def of_source(self, source: Source) -> Rows:
        return self.table.tokens.each(keys_of([lookup_tokens.source(source)]))[0]

    def without(self, rows: Rows) -> Self:
        admitted = self.admitted.copy()
        admitted[rows] = False
        return type(self)(self.graph, self.table, admitted)

    def with_each_word(self, words: Iterable[str]) -> list[Rows]:
        """Return for each word, as `app.text.terms` gives it, the facts that have it, in rising order."""
        return list(map(self._admit, self.table.terms.each(keys_of(map(lookup_tokens.term, words)))))

    def with_each_endpoint(self, name_ids: Iterable[int]) -> list[Rows]:
        return list(map(self._admit, self.table.terms.each(keys_of(map(name_token, name_ids)))))

    def bound_to_any(self, names: Iterable[Sequence[str]]) -> Rows:
        """Return the rules that apply to one of the names, each given as its words, in rising order."""
        return np.unique(self.table.tokens.together(keys_of(rule_tokens.token(Use.BOUND, n) for n in names)))

    def rules_naming(self, names: Sequence[Sequence[str]], short_forms: Iterable[str]) -> NamingRules:
        """Return the rules that hold one of the names, each given as its words, or of the short forms."""
        short = [[word] for word in short_forms]
        uses = {Use.ADDRESSEE: names, Use.SHORT_ADDRESSEE: short, Use.NAME: names, Use.SHORT_NAME: short}
        asked = [(use, name) for use, of_use in uses.items() for name in of_use]
        each = self.table.tokens.each(keys_of(starmap(rule_tokens.token, asked)))
        found = NamingRules([], [], set())
        for (use, name), rows in zip(asked, each, strict=True):
            if not len(rows):
                continue
            if use in (Use.NAME, Use.SHORT_NAME):
                found.naming.append(rows)
            elif len(admitted := self._admit(rows)):
                found.addressed.append(admitted)
                found.addressee_words.update(name)
        return found

    def holds_at(self, row: int, moment: datetime) -> bool:
        return bool(self.columns.valid_us[row] <= to_micros(moment) < self.columns.invalid_us[row])

    def confidence(self, row: int) -> float:
        return int(self.columns.confidence[row]) / 1e6

    def row_of(self, uuid: str) -> int | None:
        rows = self._admit(self.table.tokens.together(np.array([name_id(uuid)])))
        return int(rows[0]) if len(rows) else None

    def at_positions(self, positions: Integers) -> Rows:
        return self._admit(self.table.tokens.together(positions))

    def told_of(self, start: int, stop: int, days_later: int) -> Rows:
        """Return the facts that were said in a period or soon after, or that talk about it."""
        columns = self.columns
        said = (columns.said_at >= start) & (columns.said_at < stop + days_later * 86_400)
        about = (columns.period_start < stop) & (columns.period_end > start)
        return np.flatnonzero((said | about) & self.admitted).astype(np.int32)

    def newest_successor(self, row: int) -> int | None:
        """Return the last admitted fact in the chain of those that ended or outdated this one."""
        if not self.columns.successor[row]:
            return None
        newest, seen = None, {row}
        while (successor := self.columns.successor[row : row + 1]).any() and len(seen) < _LONGEST_SUCCESSION:
            (rows,) = self.table.tokens.each(successor)
            rows = rows[self.table.alive[rows]]
            if not len(rows) or (row := int(rows[0])) in seen:
                break
            seen.add(row)
            newest = row if self.admitted[row] else newest
        return newest

    def _admit(self, rows: Rows) -> Rows:
        return rows if self.count == len(self.table) else rows[self.admitted.take(rows)]
