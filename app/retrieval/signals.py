"""Ranking signals. Each is a pure function that gives one number per candidate of a pool."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from app.retrieval.pool import Pool

type Values = Sequence[float]

_DAY_SECONDS = 86_400
_DAYS_TOLD_LATER, _DAYS_TOLD_EARLIER = 7, 2
_REACH = 2  # Places on either side that count as near.
_SHORTEST, _LONGEST = 30, 200
_LEADING_HITS = 3


def meaning(pool: Pool) -> Values:
    """The cosine between the query and the fact."""
    return [candidate.similarity for candidate in pool.candidates]


def sameness(pool: Pool) -> Values:
    """How much the fact resembles the average candidate, and so matches for no reason of its own."""
    size = len(pool.query.vector)
    packed = bytes.fromhex("".join(candidate.sketch for candidate in pool.candidates))
    rows = np.frombuffer(packed, dtype=np.uint8).reshape(len(pool.candidates), -1)
    signs = np.unpackbits(rows, axis=1, count=size).astype(np.float32) * 2 - 1
    # Each fact is compared with the others, or a small pool would mostly resemble itself.
    others = max(len(signs) - 1, 1)
    return list(((np.einsum("ij,j->i", signs, signs.sum(axis=0)) / size - 1) / others).tolist())


def keywords(pool: Pool) -> Values:
    """The share of the query's terms in the fact's turn or paragraph."""
    return [
        pool.share(c.terms if c.traits.place is None else pool.terms_at(c.traits.place))
        for c in pool.candidates
    ]


def keywords_nearby(pool: Pool) -> Values:
    """The share of the query's terms within two turns or paragraphs."""
    places = {c.traits.place for c in pool.candidates if c.traits.place is not None}
    shares = {
        place: pool.share(frozenset().union(*map(pool.terms_at, range(place - _REACH, place + _REACH + 1))))
        for place in places
    }
    return [
        pool.share(c.terms) if c.traits.place is None else shares[c.traits.place] for c in pool.candidates
    ]


def every_term(pool: Pool) -> Values:
    """Whether the fact itself has all of the query's terms, as the target of an exact look-up does."""
    wanted = len(pool.query.terms)
    return [0 < len(candidate.terms) == wanted for candidate in pool.candidates]


def identifier(pool: Pool) -> Values:
    """The share of the query's identifiers that the fact has. Embeddings cannot tell ids apart."""
    wanted = pool.query.identifiers
    if not wanted:
        return [0.0] * len(pool.candidates)
    return [len(wanted & candidate.terms) / len(wanted) for candidate in pool.candidates]


def named_subject(pool: Pool) -> Values:
    """Whether the query names the entity that the fact is about."""
    return [candidate.traits.subject in pool.query.phrases for candidate in pool.candidates]


def one_hop(pool: Pool) -> Values:
    """Whether the fact touches an entity that the best matches bring up."""
    bridges = bridge_names(pool)
    return [c.traits.subject in bridges or c.traits.object in bridges for c in pool.candidates]


def bridge_names(pool: Pool) -> set[str]:
    """The ends of the best matches that the query does not name."""
    ends = {name for best in pool.best(_LEADING_HITS) for name in (best.traits.subject, best.traits.object)}
    return ends - pool.query.phrases.keys()


def answers_question(pool: Pool) -> Values:
    """How well a question in the turn before matches."""
    asked = _best_by(pool, (c.traits.place if c.traits.asks else None for c in pool.candidates))
    return [0.0 if c.traits.place is None else asked.get(c.traits.place - 1, 0.0) for c in pool.candidates]


def thread_match(pool: Pool) -> Values:
    """The best match in the fact's session or document."""
    best = _best_by(pool, (candidate.traits.thread for candidate in pool.candidates))
    pairs = zip(pool.candidates, pool.matches, strict=True)
    return [own if c.traits.thread is None else best[c.traits.thread] for c, own in pairs]


def said_in_period(pool: Pool) -> Values:
    """1 if it was said in the period that the query names, fading over the days around it."""
    if pool.query.period is None:
        return [0.0] * len(pool.candidates)
    start, end = pool.query.period
    days_off = (
        max((start - c.traits.said_at) / _DAYS_TOLD_EARLIER, (c.traits.said_at - end) / _DAYS_TOLD_LATER, 0)
        / _DAY_SECONDS
        for c in pool.candidates
    )
    return [math.exp(-days) for days in days_off]


def about_period(pool: Pool) -> Values:
    """Whether the time that the fact talks about overlaps the one that the query names."""
    start, end = pool.query.period or (0, 0)
    periods = (candidate.traits.period for candidate in pool.candidates)
    return [
        start < end and period is not None and period[0] < end and period[1] > start for period in periods
    ]


def tells_when(pool: Pool) -> Values:
    """Whether the query asks for a time and the fact names one."""
    return [pool.query.asks_when and c.traits.period is not None for c in pool.candidates]


def substance(pool: Pool) -> Values:
    """Longer facts say more, up to a point."""
    lengths = np.array([candidate.traits.length for candidate in pool.candidates])
    return list(np.log(lengths.clip(_SHORTEST, _LONGEST) / _LONGEST).tolist())


def is_question(pool: Pool) -> Values:
    """A question resembles a query, and answers nothing."""
    return [candidate.traits.asks for candidate in pool.candidates]


def _best_by(pool: Pool, keys: Iterable[int | None]) -> dict[int, float]:
    best: dict[int, float] = {}
    for key, match in zip(keys, pool.matches, strict=True):
        if key is not None and match >= best.get(key, 0.0):
            best[key] = match
    return best
