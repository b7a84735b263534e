"""The candidates of one query in one group, with what is known about its terms."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import median

from app.domain.candidates import Candidate, Postings
from app.retrieval.query import Query


@dataclass(frozen=True, slots=True)
class Pool:
    query: Query
    candidates: list[Candidate]
    rarity: dict[str, float]  # Inverse document frequency, per term of the query.
    place_terms: dict[int, set[str]]  # The query's terms that occur at each place.


def rarity_of(postings: Postings, fact_count: int, next_seq: int) -> float:
    """A cut list holds the oldest facts, so how far into the group it reaches gives the term's density."""
    frequency = float(len(postings.seqs))
    if not postings.complete:
        frequency = min(fact_count, max(frequency, frequency * next_seq / (2 * median(postings.seqs) + 1)))
    return math.log(1 + (max(fact_count - frequency, 0) + 0.5) / (frequency + 0.5))


def best_by_keywords(postings: Iterable[tuple[Postings, float]], count: int) -> list[int]:
    """The seqs with the most weight, newest first among equals."""
    weights: defaultdict[int, float] = defaultdict(float)
    for found, weight in postings:
        for seq in found.seqs if found.complete else ():
            weights[seq] += weight
    return [seq for _, seq in heapq.nlargest(count, zip(weights.values(), weights, strict=True))]


def terms_by_place(postings: Mapping[str, Postings], candidates: Iterable[Candidate]) -> dict[int, set[str]]:
    terms: defaultdict[int, set[str]] = defaultdict(set)
    for term, found in postings.items():
        for place in found.places if found.complete else ():
            terms[place].add(term)
    for candidate in candidates:
        if candidate.traits.place is not None:
            terms[candidate.traits.place] |= candidate.terms
    return terms
