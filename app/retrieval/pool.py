"""The candidates of one query in one group, with what is known about its terms."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import median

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
        self._total = sum(rarity[term] for term, facts in postings.items() if facts.seqs) or 1.0
        self.known_share = self._total / (sum(rarity.values()) or 1.0)
        self._shares: dict[frozenset[str], float] = {}
        self._place_terms = _terms_by_place(postings, self.candidates)
        floor = min((candidate.similarity for candidate in self.candidates), default=0.0)
        if len(self.candidates) > 1:
            floor = max(floor, heapq.nlargest(100, (c.similarity for c in self.candidates))[-1])
        # A quick measure of each match, which lends weight to what was said around it.
        self.matches = [
            max(c.similarity - floor, 0.0) + _KEYWORD_SHARE * self.share(c.terms) for c in self.candidates
        ]

    def share(self, terms: frozenset[str]) -> float:
        """How much of the query these terms are, with rare ones counting most."""
        if (share := self._shares.get(terms)) is None:
            share = self._shares[terms] = sum(self._rarity[term] for term in terms) / self._total
        return share

    def terms_at(self, place: int) -> frozenset[str]:
        return self._place_terms.get(place, _NOTHING)

    def best(self, count: int) -> list[Candidate]:
        order = heapq.nlargest(count, range(len(self.matches)), key=self.matches.__getitem__)
        return [self.candidates[index] for index in order]


def rarity_of(postings: Postings, fact_count: int, next_seq: int) -> float:
    """Inverse document frequency. How far into the group a cut list reaches gives its term's density."""
    frequency = float(len(postings.seqs))
    if not postings.complete:
        frequency = min(fact_count, max(frequency, frequency * next_seq / (2 * median(postings.seqs) + 1)))
    return math.log(1 + (max(fact_count - frequency, 0) + 0.5) / (frequency + 0.5))


def best_by_keywords(
    postings: Sequence[Postings], weights: Sequence[float], count: int, among: frozenset[int] | None = None
) -> list[int]:
    """The seqs with the most weight, newest first among equals."""
    totals: defaultdict[int, float] = defaultdict(float)
    for found, weight in zip(postings, weights, strict=True):
        seqs = found.seqs if found.complete else ()
        for seq in seqs if among is None else among.intersection(seqs):
            totals[seq] += weight
    return [seq for _, seq in heapq.nlargest(count, zip(totals.values(), totals, strict=True))]


def _terms_by_place(
    postings: Mapping[str, Postings], candidates: Iterable[Candidate]
) -> dict[int, frozenset[str]]:
    terms: defaultdict[int, set[str]] = defaultdict(set)
    for term, found in postings.items():
        for place in found.places if found.complete else ():
            terms[place].add(term)
    for candidate in candidates:
        if candidate.traits.place is not None:
            terms[candidate.traits.place] |= candidate.terms
    return {place: frozenset(at_place) for place, at_place in terms.items()}
