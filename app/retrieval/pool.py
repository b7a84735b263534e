"""The candidates of one query in one group, with what is known about its terms."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from app.domain.candidates import Candidate, Postings
from app.retrieval.query import Query

_KEYWORD_SHARE = 0.5
_NOTHING: frozenset[str] = frozenset()


class Pool:
    def __init__(
        self,
        query: Query,
        found: Iterable[Candidate],
        postings: Mapping[str, Postings],
        rarity: Mapping[str, float],
    ) -> None:
        self.query = query
        self.candidates = list({candidate.traits.seq: candidate for candidate in found}.values())
        self._rarity = rarity
        # A term that no fact has cannot tell facts apart, so shares are of the others.
        self._total = sum(rarity[term] for term, facts in postings.items() if facts.occurs) or 1.0
        self.known_share = self._total / (sum(rarity.values()) or 1.0)
        self._shares: dict[frozenset[str], float] = {}
        self._place_terms = _terms_by_place(postings, self.candidates)
        floor = min(sorted(candidate.similarity for candidate in self.candidates)[-100:], default=0.0)
        # A quick measure of each match, which lends weight to what was said around it.
        self.matches = [
            max(c.similarity - floor, 0.0) + _KEYWORD_SHARE * self.share(c.terms) for c in self.candidates
        ]
        self._order = sorted(range(len(self.matches)), key=self.matches.__getitem__, reverse=True)

    def share(self, terms: frozenset[str]) -> float:
        """How much of the query these terms are, with rare ones counting most."""
        if (share := self._shares.get(terms)) is None:
            share = self._shares[terms] = sum(self._rarity[term] for term in terms) / self._total
        return share

    def terms_at(self, place: int) -> frozenset[str]:
        return self._place_terms.get(place, _NOTHING)

    def best(self, count: int) -> list[Candidate]:
        return [self.candidates[index] for index in self._order[:count]]


def rarity_of(postings: Postings, fact_count: int) -> float:
    """Inverse document frequency."""
    frequency = len(postings.seqs) or postings.density * fact_count
    return math.log(1 + (max(fact_count - frequency, 0) + 0.5) / (frequency + 0.5))


def best_by_keywords(weighted: Iterable[tuple[Sequence[int], float]], count: int) -> list[int]:
    """The seqs with the most weight, newest first among equals."""
    totals: defaultdict[int, float] = defaultdict(float)
    for seqs, weight in weighted:
        for seq in seqs:
            totals[seq] += weight
    return [seq for _, seq in heapq.nlargest(count, zip(totals.values(), totals, strict=True))]


def _terms_by_place(
    postings: Mapping[str, Postings], candidates: Iterable[Candidate]
) -> dict[int, frozenset[str]]:
    terms: defaultdict[int, set[str]] = defaultdict(set)
    for term, found in postings.items():
        for place in found.places:
            terms[place].add(term)
    for candidate in candidates:
        if candidate.traits.place is not None:
            terms[candidate.traits.place] |= candidate.terms
    return {place: frozenset(at_place) for place, at_place in terms.items()}
