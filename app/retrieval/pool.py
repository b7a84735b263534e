"""A pool holds the candidates of one query in one group, as columns that the signals read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from app.retrieval.query import Query
from app.search.facts import FactView, Flag
from app.search.postings import Mask, Rows
from app.search.scan import Scan

type Values = NDArray[np.float64]

REACH = 2  # This many turns or paragraphs on either side count as near.
_KEYWORD_SHARE = 0.5


@dataclass(frozen=True, slots=True)
class Keywords:
    """Keywords say which facts have each of a query's terms, and how much that tells."""

    postings: Sequence[Rows]
    weights: Values  # They add up to 1 over the terms that some fact has. A rare term weighs most.
    known_share: float  # How much of the query those terms are.

    @classmethod
    def of(cls, postings: Sequence[Rows], fact_count: int) -> Self:
        frequency = np.array([len(rows) for rows in postings], np.float64)
        counted = np.maximum(frequency, 1)  # In a small group, an unknown term would outweigh all the others.
        rarity = np.log(1 + (np.maximum(fact_count - counted, 0) + 0.5) / (counted + 0.5))
        known = rarity * (frequency > 0)
        return cls(
            postings, known / (known.sum() or 1), float(known.sum() / rarity.sum()) if known.any() else 0
        )

    def held_by(self, rows: Rows) -> Mask:
        """Return a matrix that says for each term which of the rows have it."""
        held = np.zeros((len(self.postings), len(rows)), np.bool_)
        for term, postings in enumerate(self.postings):
            if len(postings):
                held[term] = postings.take(postings.searchsorted(rows), mode="clip") == rows
        return held

    def share(self, held: Mask) -> Values:
        """Return how much of the query each column of such a matrix is."""
        return np.asarray(np.einsum("t,tc->c", self.weights, held))


class Pool:
    def __init__(
        self,
        query: Query,
        view: FactView,
        keywords: Keywords,
        rows: Rows,
        cosines: Scan,
        hops: Mapping[int, float] | None = None,
    ) -> None:
        """`hops` has a strength for some threads."""
        self.hops = hops or {}
        self.query, self.view, self.keywords, self.cosines = query, view, keywords, cosines
        # In the order of the seqs, sums come out the same however the table was built.
        self.rows = rows = rows[np.unique(view.table.seqs[rows], return_index=True)[1]]
        self.features = view.features(rows)
        self.is_placed = bool(self.features.position.any())  # Whether any is part of a turn or paragraph.
        self.similarity: Values = cosines[rows].astype(np.float64)
        self.closeness: Values = query.scale.closeness(self.similarity)
        self.held = keywords.held_by(rows)
        self.share = keywords.share(self.held)
        floor = np.sort(self.closeness)[-100:][:1].sum()
        # This quick measure of each match lends weight to what was said around it.
        self.matches: Values = np.maximum(self.closeness - floor, 0) + _KEYWORD_SHARE * self.share

    def __len__(self) -> int:
        return len(self.rows)

    def has(self, flag: Flag) -> Mask:
        return np.asarray(self.features.flags & flag.value > 0)

    def best(self, count: int) -> NDArray[np.intp]:
        """Return the indexes of the best matches, best first."""
        return self._order[:count]

    @cached_property
    def _order(self) -> NDArray[np.intp]:
        return self.matches.argsort(kind="stable")[::-1]

    @cached_property
    def shares_around(self) -> tuple[Values, Values]:
        """Return the share of the query that each fact's turn or paragraph has, and its surroundings."""
        if not self.is_placed:
            return self.share, self.share
        own, near = self.share.copy(), self.share.copy()
        is_placed = self.features.position > 0
        placed, steps = self.features.position[is_placed], np.arange(-REACH, REACH + 1)
        positions = np.unique(placed[:, np.newaxis] + steps)
        rows = self.view.at_positions(positions)
        terms, holders = np.nonzero(self.keywords.held_by(rows))
        held = np.zeros((len(self.held), len(positions)), np.bool_)
        held[terms, positions.searchsorted(self.view.columns.position[rows[holders]])] = True
        at = positions.searchsorted(placed)
        own[is_placed] = self.keywords.share(held[:, at])
        near[is_placed] = self.keywords.share(np.logical_or.reduce([held[:, at + step] for step in steps]))
        return own, near
