"""This module weighs the signals, drops what is irrelevant, and keeps the list varied."""

from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

from app.retrieval import intent, signals
from app.retrieval.matches import Claim, Match
from app.retrieval.pool import Pool, Values
from app.search.facts import FactView, Flag
from app.search.postings import Mask

type Signal = Callable[[Pool], signals.Column]

# In units of cosine. `python -m benchmarks.signals` fits them and shows what each adds.
FITTED_WEIGHTS: dict[Signal, float] = {
    signals.meaning: 1.0,
    signals.sameness: -1.31,
    signals.keywords: 0.14,
    signals.keywords_nearby: 0.26,
    signals.named_subject: 0.17,
    signals.one_hop: 0.03,
    signals.answers_question: 0.38,
    signals.thread_match: 0.57,
    signals.said_in_period: 0.5,
    signals.about_period: 0.2,
    signals.tells_when: 0.31,
    signals.substance: 0.08,
    signals.is_question: -0.19,
}
# These are set by hand. The first two let an exact look-up win whatever surrounds its rivals.
SET_WEIGHTS: dict[Signal, float] = {
    signals.every_term: 0.3,
    signals.identifier: 1.0,
    signals.keywords_of_long_query: 0.2,
    signals.is_superseded: -0.4,
    signals.follows_a_name: 0.55,
}
WEIGHTS = FITTED_WEIGHTS | SET_WEIGHTS
# Where the embedder does not know the query's language, keywords lead.
KEYWORD_WEIGHTS = WEIGHTS | {
    signals.sameness: 0.0,
    signals.own_keywords: 0.6,
    signals.keywords: 0.8,
    signals.keywords_nearby: 0.5,
}
# For each better fact from the same turn or paragraph.
REPETITION_PENALTY = 0.4

_RELEVANCE_FLOOR = 0.28
_KEYWORD_RELEVANCE, _KEYWORD_RELEVANCE_ALONE, _ANSWER_KEYWORDS = 0.5, 1.1, 0.3
_REMARK_KEPT, _REMARK_LEADS = 0.1, 0.35
_QUOTED_TERMS = 3
_FOLLOWED, _BELOW_THE_BEST = 0.3, 0.01


def rank(
    pool: Pool,
    limit: int,
    weights: Mapping[Signal, float] | None = None,
    penalty: float = REPETITION_PENALTY,
    *,
    floored: bool = True,
    view: FactView | None = None,
) -> list[Match]:
    """Return one fact of each relevant statement, the best first, and the newest first among equals.

    The matches belong to `view`, if that holds more than the pool was drawn from.
    """
    if not len(pool):
        return []
    scores = _scores(pool, weights or (WEIGHTS if pool.query.scale.is_fluent else KEYWORD_WEIGHTS))
    strength = _strength(pool)
    is_literal = signals.every_term(pool) | _is_of_the_day(pool)
    relevant = _relevant(pool, strength) | is_literal | (not floored)
    relevant, is_aside = _without_remarks(pool, relevant, strength)
    if not pool.query.scale.is_fluent:
        is_literal |= strength >= _RELEVANCE_FLOOR
    order = np.argsort(scores, kind="stable")[::-1]
    order = order[relevant[order]]
    order = order[np.sort(np.unique(pool.features.statement[order], return_index=True)[1])]
    taken: Counter[int] = Counter()
    placed = order[pool.features.position[order] != 0]
    for index, position in zip(placed.tolist(), pool.features.position[placed].tolist(), strict=True):
        scores[index] -= penalty * min(taken[position], 2)
        taken[position] += 1
    order = order[np.lexsort((order, scores[order], ~is_aside[order]))[::-1][:limit]]
    columns = (
        column[order].tolist()
        for column in (pool.rows, pool.similarity, scores, is_aside, is_literal, strength)
    )
    return [
        Match(view or pool.view, row, similarity, score, Claim.ASIDE if aside else Claim.NOTE, *rest)
        for row, similarity, score, aside, *rest in zip(*columns, strict=True)
    ]


def best_answer(pool: Pool) -> float:
    """Return how well the best fact answers the query by itself, to compare with a rule."""
    return float((pool.closeness + _ANSWER_KEYWORDS * pool.keywords.known_share * pool.share).max(initial=0))


def _scores(pool: Pool, weights: Mapping[Signal, float]) -> Values:
    """Add the signals up. A hop may lift a fact close to the best direct match, but not past it."""
    parts = {signal: weight * signal(pool) for signal, weight in weights.items()}
    hop = parts.pop(signals.follows_a_name, 0.0)
    direct: Values = np.add.reduce(list(parts.values()), dtype=np.float64)
    if not pool.hops:
        return direct
    lifted, ceiling = direct + hop, direct.max() - _BELOW_THE_BEST
    # Those that would pass the ceiling keep their order just under it.
    capped = np.where(lifted > ceiling, ceiling + _BELOW_THE_BEST * np.tanh(lifted - ceiling), lifted)
    return np.maximum(direct, capped)


def _strength(pool: Pool) -> Values:
    if pool.query.scale.is_fluent:
        return pool.closeness + _KEYWORD_RELEVANCE * pool.keywords.known_share * pool.share
    # With keywords alone, one sentence seldom has enough of them, so its paragraph counts too.
    share = np.where(pool.share > 0, signals.keywords(pool), 0)
    return pool.closeness + _KEYWORD_RELEVANCE_ALONE * pool.keywords.known_share * share


def _relevant(pool: Pool, strength: Values) -> Mask:
    """Return which facts match the query themselves, or follow a question that does."""
    # A long query can hold an id, or most of a fact, and still mean something else as a whole.
    is_quoted = pool.held.sum(axis=0) >= np.maximum(_QUOTED_TERMS, pool.features.term_count / 2)
    own: Mask = (strength >= _RELEVANCE_FLOOR) | is_quoted | (signals.identifier(pool) > 0)
    if pool.hops and own.any():
        own |= signals.follows_a_name(pool) >= _FOLLOWED
    if not pool.is_placed:
        return own
    position = pool.features.position
    return own | signals.among(position - 1, np.unique(position[own & pool.has(Flag.ASKS)]))


def _is_of_the_day(pool: Pool) -> Mask:
    """Return the facts of the period that the query names, if it asks for nothing but that period."""
    if pool.query.period is None or not intent.asks_only_for_time(pool.query.terms):
        return np.zeros(len(pool), np.bool_)
    return np.asarray((signals.said_in_period(pool) == 1) | signals.about_period(pool))


def _without_remarks(pool: Pool, relevant: Mask, strength: Values) -> tuple[Mask, Mask]:
    """Return the relevant facts that stay, and those of them that are set aside below the others.

    An assistant's remark stays only if it matches better than what people said, or is what the query asks
    for. It is set aside unless nothing that people said comes near it.
    """
    by_assistant = pool.has(Flag.BY_ASSISTANT)
    if not by_assistant.any() or intent.addresses_assistant(pool.query.text):
        return relevant, np.zeros(len(pool), np.bool_)
    lead = strength - strength.max(where=relevant & ~by_assistant, initial=0)
    return relevant & (~by_assistant | (lead > _REMARK_KEPT)), by_assistant & (lead < _REMARK_LEADS)
