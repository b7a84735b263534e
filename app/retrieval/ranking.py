"""This module weighs the signals, drops what is irrelevant, and keeps the list varied."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from app.retrieval import signals
from app.retrieval.pool import Pool
from app.search.facts import Flag
from app.search.postings import Mask

type Signal = Callable[[Pool], signals.Column]

# In units of cosine. `python -m benchmarks.signals` fits them and shows what each adds.
FITTED_WEIGHTS: dict[Signal, float] = {
    signals.meaning: 1.0,
    signals.sameness: -1.37,
    signals.keywords: 0.05,
    signals.keywords_nearby: 0.25,
    signals.named_subject: 0.18,
    signals.one_hop: 0.02,
    signals.answers_question: 0.4,
    signals.thread_match: 0.59,
    signals.said_in_period: 0.53,
    signals.about_period: 0.21,
    signals.tells_when: 0.3,
    signals.substance: 0.09,
    signals.is_question: -0.2,
}
# Set by hand, so that an exact look-up wins whatever surrounds its rivals.
EXACT_WEIGHTS: dict[Signal, float] = {signals.every_term: 0.3, signals.identifier: 1.0}
WEIGHTS = FITTED_WEIGHTS | EXACT_WEIGHTS
# For each better fact from the same turn or paragraph.
REPETITION_PENALTY = 0.4

_RELEVANCE_FLOOR = 0.28
_KEYWORD_RELEVANCE = 0.5
_QUOTED_TERMS = 3


class Scored(NamedTuple):
    row: int
    similarity: float
    score: float


def rank(
    pool: Pool, limit: int, weights: Mapping[Signal, float] = WEIGHTS, penalty: float = REPETITION_PENALTY
) -> list[Scored]:
    """Return one fact of each relevant statement, the best first, and the newest first among equals."""
    if not len(pool):
        return []
    scores = np.zeros(len(pool))
    for signal, weight in weights.items():
        scores += weight * signal(pool)
    order = np.argsort(scores, kind="stable")[::-1]
    order = order[_relevant(pool)[order]]
    order = order[np.sort(np.unique(pool.features.statement[order], return_index=True)[1])]
    taken: Counter[int] = Counter()
    for index, position in zip(order.tolist(), pool.features.position[order].tolist(), strict=True):
        if position:
            scores[index] -= penalty * min(taken[position], 2)
            taken[position] += 1
    order = order[np.lexsort((order, scores[order]))[::-1][:limit]]
    return list(
        map(Scored, pool.rows[order].tolist(), pool.similarity[order].tolist(), scores[order].tolist())
    )


def _relevant(pool: Pool) -> Mask:
    """Return which facts match the query themselves, or follow a question that does."""
    strength = pool.similarity + _KEYWORD_RELEVANCE * pool.keywords.known_share * pool.share
    # A long query can hold an id, or most of a fact, and still mean something else as a whole.
    is_quoted = pool.held.sum(axis=0) >= np.maximum(_QUOTED_TERMS, pool.features.term_count / 2)
    own: Mask = (strength >= _RELEVANCE_FLOOR) | is_quoted | (signals.identifier(pool) > 0)
    position = pool.features.position
    return own | signals.among(position - 1, np.unique(position[own & pool.has(Flag.ASKS)]))
