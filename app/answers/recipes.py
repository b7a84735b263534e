"""Ways to reorder the hits of a search. Each is a pure function, and returns the best first."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum

import numpy as np

from app.domain.model.vectors import Vector
from app.retrieval.matches import Hit
from app.text.terms import query_terms, text_terms

_RANK_OFFSET = 60  # The constant of Cormack, Clarke and Büttcher's reciprocal rank fusion.
_RELEVANCE_WEIGHT = 0.5
# Nearness reorders only the hits with at least this share of the best similarity.
_COMPARABLE = 0.5


class Recipe(StrEnum):
    """`hybrid` sums scores, `rrf` fuses ranks, `mmr` favours variety, `cross_encoder` reranks."""

    HYBRID = "hybrid"
    RRF = "rrf"
    MMR = "mmr"
    CROSS_ENCODER = "cross_encoder"


def by_scores[T](items: Sequence[T], scores: Sequence[float]) -> list[T]:
    return [item for item, _ in sorted(zip(items, scores, strict=True), key=lambda pair: -pair[1])]


def fuse_ranks(hits: Sequence[Hit], query: str) -> list[Hit]:
    """Reciprocal rank fusion of the order by meaning and the order by keywords. Equals share a rank."""
    asked = set(query_terms(query))
    matched = [asked.intersection(text_terms(hit.fact.fact)) for hit in hits]
    frequency = Counter(term for terms in matched for term in terms)
    keywords = [math.fsum(math.log(1 + len(hits) / frequency[term]) for term in terms) for terms in matched]
    meanings = [hit.similarity for hit in hits]

    def reciprocal(value: float, among: Sequence[float]) -> float:
        return 1 / (_RANK_OFFSET + 1 + sum(other > value for other in among))

    fused = [
        reciprocal(meaning, meanings) + (reciprocal(weight, keywords) if weight else 0)
        for meaning, weight in zip(meanings, keywords, strict=True)
    ]
    return by_scores(hits, fused)


def diversify(hits: Sequence[Hit], vectors: Sequence[Vector]) -> list[Hit]:
    """Maximal marginal relevance: each next hit is close to the query and far from those before it."""
    if not hits:
        return []
    likeness = np.stack(vectors) @ np.stack(vectors).T
    relevance = np.array([hit.similarity for hit in hits])
    redundancy = np.zeros(len(hits))
    order = []
    for _ in hits:
        best = int(np.argmax(_RELEVANCE_WEIGHT * relevance - (1 - _RELEVANCE_WEIGHT) * redundancy))
        order.append(hits[best])
        relevance[best] = -np.inf
        redundancy = np.maximum(redundancy, likeness[best])
    return order


def nearest_first(hits: Sequence[Hit], hops: Mapping[str, int]) -> list[Hit]:
    """`hops` says how far some entities are from the centre. Equals keep their order."""
    floor = _COMPARABLE * max((hit.similarity for hit in hits), default=0)

    def distance(hit: Hit) -> float:
        nearest = min(hops.get(uuid, math.inf) for uuid in hit.fact.endpoint_uuids)
        return nearest if hit.similarity >= floor else math.inf

    return sorted(hits, key=distance)
