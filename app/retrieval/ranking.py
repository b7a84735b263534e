"""Weighs the signals, drops what is irrelevant, and keeps the list varied."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from app.domain.candidates import Candidate
from app.retrieval import signals
from app.retrieval.pool import Pool

type Signal = Callable[[Pool], signals.Values]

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
    candidate: Candidate
    score: float


def rank(
    pool: Pool, weights: Mapping[Signal, float] = WEIGHTS, penalty: float = REPETITION_PENALTY
) -> list[Scored]:
    """Best first, newest first among equals."""
    if not pool.candidates:
        return []
    values = np.array([signal(pool) for signal in weights], dtype=np.float64)
    scores = np.einsum("s,sc->c", np.array(list(weights.values())), values).tolist()
    relevant = (
        Scored(*item)
        for item, keep in zip(zip(pool.candidates, scores, strict=True), _relevant(pool), strict=True)
        if keep
    )
    return _best_first(_varied(_best_first(relevant), penalty))


def _relevant(pool: Pool) -> list[bool]:
    """A fact must match the query itself, or follow a turn that does."""
    keyword_weight = _KEYWORD_RELEVANCE * pool.known_share
    own = [
        c.similarity + keyword_weight * pool.share(c.terms) >= _RELEVANCE_FLOOR or _is_quoted(pool, c)
        for c in pool.candidates
    ]
    asked = {
        c.traits.place for c, matches in zip(pool.candidates, own, strict=True) if matches and c.traits.asks
    }
    return [
        matches or (c.traits.place is not None and c.traits.place - 1 in asked)
        for c, matches in zip(pool.candidates, own, strict=True)
    ]


def _is_quoted(pool: Pool, candidate: Candidate) -> bool:
    """A long query can hold an id, or most of a fact, and still mean something else as a whole."""
    shared = len(candidate.terms)
    return shared >= max(_QUOTED_TERMS, candidate.term_count / 2) or not pool.query.identifiers.isdisjoint(
        candidate.terms
    )


def _varied(ranked: Iterable[Scored], penalty: float) -> Iterable[Scored]:
    """A sentence with several links is several facts, of which one stands for all."""
    sentences: set[tuple[int, int, bool]] = set()
    taken: Counter[int] = Counter()
    for item in ranked:
        traits = item.candidate.traits
        if traits.place is None:
            yield item
        elif (sentence := (traits.place, traits.text_digest, traits.approved)) not in sentences:
            sentences.add(sentence)
            yield Scored(item.candidate, item.score - penalty * min(taken[traits.place], 2))
            taken[traits.place] += 1


def _best_first(items: Iterable[Scored]) -> list[Scored]:
    return sorted(items, key=lambda item: (item.score, item.candidate.traits.seq), reverse=True)
