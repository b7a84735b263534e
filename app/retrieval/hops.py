"""This module follows the names in the best documents to the documents that are about those names.

"Where was the director of Blue Harbour born?" shares no word with the page that answers it. The film's page
names the director, and that name leads on.
"""

from typing import NamedTuple

import numpy as np

from app.retrieval.pool import Pool
from app.retrieval.signals import among
from app.search.postings import Rows
from app.search.table import Scores

_SOURCES, _BRIDGES, _TARGETS = 3, 24, 4
_REACH = np.arange(-2, 4)  # The paragraphs around a hit whose names are followed.
# A name that is this common leads everywhere, and so nowhere.
_MOST_FACTS = 2_000
_NAMED_SOURCE, _SOURCE_SPREAD, _BRIDGE_SPREAD = 0.3, 0.15, 0.5
_KEYWORDS = 0.5
_FACTS_FOR_A_SUBJECT = 3.0


class Target(NamedTuple):
    strength: float  # From 0 to 1.
    rows: Rows  # The document's facts that have the name as their subject.


def targets_of(pool: Pool, cosines: Scores) -> dict[int, Target]:
    """Return the documents that are a hop from the best matches, by their thread."""
    view, found = pool.view, {}
    bridges = sorted(_bridges(pool, cosines).items(), key=lambda item: (-item[1][0], item[0]))[:_BRIDGES]
    for (name, (strength, source)), rows in zip(
        bridges, view.with_each_endpoint(name for name, _ in bridges), strict=True
    ):
        if len(rows) > _MOST_FACTS:
            continue
        threads = view.columns.thread[rows]
        is_about = (view.columns.subject[rows] == name) & (threads > 0)
        distinct, counts = np.unique(threads[is_about], return_counts=True)
        # A document is about a name as far as it says much of it, and more than the other documents do.
        aboutness = (1 - np.exp(-counts / _FACTS_FOR_A_SUBJECT)) * counts / counts.max(initial=1)
        for thread, about in zip(distinct.tolist(), aboutness.tolist(), strict=True):
            if thread != source and strength * about > found.get(thread, (0,))[0]:
                found[thread] = Target(strength * about, rows[is_about & (threads == thread)])
    return dict(sorted(found.items(), key=lambda item: (-item[1].strength, item[0]))[:_TARGETS])


def _bridges(pool: Pool, cosines: Scores) -> dict[int, tuple[float, int]]:
    """Return the names that the best documents bring up, each with its strength and its thread."""
    view, query, bridges = pool.view, pool.query, {}
    for index, weight in _sources(pool):
        thread = int(pool.features.thread[index])
        rows = view.at_positions(pool.features.position[index] + _REACH)
        features, held = view.features(rows), pool.keywords.held_by(rows)
        # Every sentence of a document has its title, so only the other words tell them apart.
        telling = held & (held.mean(axis=1) < 0.9)[:, np.newaxis]
        match = query.scale.closeness(cosines[rows].astype(np.float64)) + _KEYWORDS * pool.keywords.share(
            telling
        )
        strengths = (weight * np.exp((match - match.max()) / _BRIDGE_SPREAD)).tolist()
        for names in (features.subject, features.object):
            for name, is_asked, strength in zip(
                names.tolist(), among(names, query.name_ids).tolist(), strengths, strict=True
            ):
                if not is_asked:
                    bridges[name] = max(bridges.get(name, (0, 0)), (strength, thread))
    return bridges


def _sources(pool: Pool) -> list[tuple[int, float]]:
    """Return the best fact of each of the best documents, with a weight that is 1 for the very best."""
    match = pool.matches + _NAMED_SOURCE * among(pool.features.subject, pool.query.name_ids)
    order = np.argsort(match, kind="stable")[::-1]
    order = order[np.sort(np.unique(pool.features.thread[order], return_index=True)[1])][:_SOURCES]
    weights = np.exp((match[order] - match.max(initial=0)) / _SOURCE_SPREAD)
    return [
        (i, weight)
        for i, weight in zip(order.tolist(), weights.tolist(), strict=True)
        if pool.features.thread[i] > 0
    ]
