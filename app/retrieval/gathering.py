"""This module gathers a query's candidates from the search index."""

from typing import NamedTuple

import numpy as np

from app.retrieval import hops
from app.retrieval.pool import Keywords, Pool
from app.retrieval.query import Query, Wording
from app.retrieval.signals import DAYS_TOLD_LATER, bridge_names
from app.search.facts import FactView
from app.search.postings import Rows
from app.search.scan import Scan

_NEAREST = 80
_BY_KEYWORDS = 30
_FOLLOWED_HITS = 7
_AROUND = np.array([-1, 0, 1, 2])  # The turns or paragraphs that come with each of those hits.
_AT_POSITIONS, _PER_NAME, _PER_PERIOD = 120, 12, 30
# When one fact has this share of the query, there is no need to look a hop further.
_ANSWERED_SHARE, _FULL_SHARE = 0.6, 0.99
_PER_TARGET = 6


class KeywordLane(NamedTuple):
    """This is the part of a search that needs no vector, and so can run while the query is embedded."""

    view: FactView
    keywords: Keywords
    best: Rows


def keyword_lane(view: FactView, wording: Wording, limit: int) -> KeywordLane:
    keywords = Keywords.of(view.with_each_word(wording.terms), view.count)
    shares = np.zeros(len(view.table), np.float32)
    for rows, weight in zip(keywords.postings, keywords.weights.tolist(), strict=True):
        shares[rows] += weight
    return KeywordLane(view, keywords, view.table.best(shares, max(_BY_KEYWORDS, limit), above=0))


async def gather(lane: KeywordLane, query: Query, limit: int) -> Pool:
    """Return the best facts by meaning and by keywords, with those that surround the very best."""
    view, keywords, cosines = lane.view, lane.keywords, Scan(lane.view.table, query.vector)
    rows = np.append(await cosines.nearest(view.admitted, max(_NEAREST, 3 * limit)), lane.best)
    pool = Pool(query, view, keywords, rows, cosines)
    more = _surroundings(pool)
    is_answered = (pool.share[pool.best(1)] >= _FULL_SHARE).any()
    targets = {} if is_answered or not (pool.features.thread > 0).any() else hops.targets_of(pool)
    more += [cosines.nearest_of(target.rows, _PER_TARGET) for target in targets.values()]
    strengths = {thread: target.strength for thread, target in targets.items()}
    return Pool(query, view, keywords, np.concatenate([rows, *more]), cosines, strengths) if more else pool


def _surroundings(pool: Pool) -> list[Rows]:
    view, best = pool.view, pool.best(_FOLLOWED_HITS)
    lanes: list[tuple[Rows, int]] = []
    positions = pool.features.position[best]
    if positions.any():
        lanes.append(
            (view.at_positions(np.unique(positions[positions > 0, np.newaxis] + _AROUND)), _AT_POSITIONS)
        )
    if not (pool.share[best] >= _ANSWERED_SHARE).any():
        lanes += [(rows, _PER_NAME) for rows in view.with_each_endpoint(bridge_names(pool).tolist())]
    if pool.query.period is not None:
        lanes.append((view.told_of(*pool.query.period, DAYS_TOLD_LATER), _PER_PERIOD))
    return [pool.cosines.nearest_of(rows, count) for rows, count in lanes]
