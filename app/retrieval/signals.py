"""Each ranking signal is a pure function that gives one number for each candidate of a pool."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.retrieval.pool import Pool, Values
from app.search.facts import Flag
from app.search.postings import Integers, Mask, Rows

type Column = NDArray[Any]

_DAY_SECONDS = 86_400
DAYS_TOLD_LATER, _DAYS_TOLD_EARLIER = 7, 2
_SHORTEST, _LONGEST = 30, 200
_LEADING_HITS = 3
_LONG_QUERY_TERMS = 10


def meaning(pool: Pool) -> Column:
    """Return the cosine between the query and the fact, on the standard scale."""
    return pool.closeness


def sameness(pool: Pool) -> Column:
    """Return how much the fact resembles the average candidate, and so matches for no reason of its own."""
    signs = (pool.view.table.vectors(pool.rows) > 0).astype(np.float32) * 2 - 1
    # Each fact is compared with the others, or a small pool would mostly resemble itself.
    agreement = np.einsum("ij,j->i", signs, signs.sum(axis=0)) / signs.shape[1]
    return np.asarray((agreement - 1) / max(len(signs) - 1, 1))


def own_keywords(pool: Pool) -> Column:
    """Return the share of the query's terms in the fact itself."""
    return pool.share


def keywords(pool: Pool) -> Column:
    """Return the share of the query's terms in the fact's turn or paragraph."""
    return pool.shares_around[0]


def keywords_of_long_query(pool: Pool) -> Column:
    """Return the fact's own share of a long query's terms. One vector says little of each of many words."""
    return pool.share * (len(pool.query.terms) >= _LONG_QUERY_TERMS)


def keywords_nearby(pool: Pool) -> Column:
    """Return the share of the query's terms within two turns or paragraphs."""
    return pool.shares_around[1]


def every_term(pool: Pool) -> Column:
    """Return whether the fact itself has all of the query's terms, as the target of a look-up does."""
    return np.asarray(pool.held.all(axis=0) & bool(pool.query.terms))


def identifier(pool: Pool) -> Column:
    """Return the share of the query's identifiers that the fact has. Embeddings cannot tell ids apart."""
    if not pool.query.identifiers:
        return np.zeros(len(pool))
    wanted = [term in pool.query.identifiers for term in pool.query.terms]
    return np.asarray(pool.held[wanted].sum(axis=0) / sum(wanted))


def named_subject(pool: Pool) -> Column:
    """Return whether the query names the entity that the fact is about."""
    return among(pool.features.subject, pool.query.name_ids)


def one_hop(pool: Pool) -> Column:
    """Return whether the fact touches an entity that the best matches bring up."""
    bridges = bridge_names(pool)
    return among(pool.features.subject, bridges) | among(pool.features.object, bridges)


def follows_a_name(pool: Pool) -> Column:
    """Return how strongly the best documents point to the fact's own, by a name that it is about."""
    strengths = np.zeros(len(pool))
    for thread, strength in pool.hops.items():
        strengths[pool.features.thread == thread] = strength
    return strengths


def bridge_names(pool: Pool) -> Integers:
    """Return the endpoints of the best matches that the query does not name."""
    best = pool.best(_LEADING_HITS)
    named = {*pool.features.subject[best].tolist(), *pool.features.object[best].tolist()}
    return np.array(sorted(named.difference(pool.query.name_ids.tolist())), np.int64)


def answers_question(pool: Pool) -> Column:
    """Return how well a question in the turn before matches."""
    if not pool.is_placed:
        return np.zeros(len(pool))
    position = pool.features.position
    return _best_match(pool, position * pool.has(Flag.ASKS), position - 1)


def thread_match(pool: Pool) -> Column:
    """Return the best match in the fact's session or document."""
    thread = pool.features.thread
    return np.where(thread != 0, _best_match(pool, thread, thread), pool.matches)


def said_in_period(pool: Pool) -> Column:
    """Return 1 for a fact said in the period that the query names, and less for the days around it."""
    if pool.query.period is None:
        return np.zeros(len(pool))
    (start, end), said_at = pool.query.period, pool.features.said_at
    seconds_off = np.maximum((start - said_at) / _DAYS_TOLD_EARLIER, (said_at - end) / DAYS_TOLD_LATER)
    return np.asarray(np.exp(-np.maximum(seconds_off, 0) / _DAY_SECONDS))


def about_period(pool: Pool) -> Column:
    """Return whether the time that the fact talks about overlaps the one that the query names."""
    if pool.query.period is None:
        return np.zeros(len(pool))
    (start, end), features = pool.query.period, pool.features
    return np.asarray((features.period_start < end) & (features.period_end > start))


def tells_when(pool: Pool) -> Column:
    """Return whether the query asks for a time and the fact names one."""
    return np.asarray((pool.features.period_end != 0) & pool.query.asks_when)


def substance(pool: Pool) -> Column:
    """Return a measure of the fact's length, since longer facts say more, up to a point."""
    return np.asarray(np.log(pool.features.length.clip(_SHORTEST, _LONGEST) / _LONGEST))


def is_question(pool: Pool) -> Column:
    """Return whether the fact is a question, which resembles a query and answers nothing."""
    return pool.has(Flag.ASKS)


def is_superseded(pool: Pool) -> Column:
    """Return whether the fact's document says that a later one has replaced it."""
    return pool.has(Flag.IN_SUPERSEDED_DOCUMENT)


def among(values: Integers | Rows, ordered: Integers | Rows) -> Mask:
    """Return which values are in a sorted array. On small arrays this is far quicker than `np.isin`."""
    if not len(ordered):
        return np.zeros(len(values), np.bool_)
    return np.asarray(ordered.take(ordered.searchsorted(values), mode="clip") == values)


def _best_match(pool: Pool, keys: Integers, wanted: Integers) -> Values:
    """Return for each wanted key the best match among the candidates with that key. The key 0 is none."""
    if not keys.any():
        return np.zeros(len(pool))
    distinct, groups = np.unique(keys, return_inverse=True)
    best = np.zeros(len(distinct))
    np.maximum.at(best, groups, pool.matches)
    return np.where(
        among(wanted, distinct) & (wanted != 0), best.take(distinct.searchsorted(wanted), mode="clip"), 0
    )
