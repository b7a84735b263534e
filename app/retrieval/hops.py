"""This module follows the names in the best documents to the documents that complete the answer.

"Where was the director of Blue Harbour born?" shares hardly a word with the page that answers it. The film's
page names the director, and that name leads on.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from app.retrieval.pool import Pool, Values
from app.retrieval.signals import among
from app.search.postings import Rows

_SOURCES, _BRIDGES, _TARGETS = 3, 24, 6
_REACH = np.arange(-2, 4)  # The paragraphs around a hit whose names are followed.
# A name that is this common leads everywhere, and so nowhere.
_MOST_FACTS = 2_000
_NAMED_SOURCE, _SOURCE_SPREAD, _BRIDGE_SPREAD = 0.3, 0.15, 0.5
_KEYWORDS = 0.5
_FACTS_FOR_A_SUBJECT = 1.5
_OPEN_TERMS, _BEST_FIT = 1.5, 1.2


class Target(NamedTuple):
    strength: float  # It is about 1 for the subject of the best bridge.
    rows: Rows  # The document's facts that have the name.


class _Bridge(NamedTuple):
    strength: float
    name: int
    source: int  # The thread of the document that brings the name up.
    open_weights: Values  # The weights of the query's terms that this document lacks, and 0 for the others.


def targets_of(pool: Pool) -> dict[int, Target]:
    """Return the documents that are a hop from the best matches, by their thread."""
    strongest = {bridge.name: bridge for bridge in sorted(_bridges(pool), key=lambda b: b[:3])}
    bridges = sorted(strongest.values(), key=lambda bridge: bridge[:3], reverse=True)[:_BRIDGES]
    found: dict[int, Target] = {}
    for bridge, rows in zip(bridges, pool.view.with_each_endpoint(b.name for b in bridges), strict=True):
        for thread, target in _targets(pool, bridge, rows) if len(rows) <= _MOST_FACTS else ():
            if thread not in found or target.strength > found[thread].strength:
                found[thread] = target
    return dict(sorted(found.items(), key=lambda item: (-item[1].strength, item[0]))[:_TARGETS])


def _targets(pool: Pool, bridge: _Bridge, rows: Rows) -> Iterator[tuple[int, Target]]:
    """Yield the other documents that are about the name, or that join it to what the query leaves open."""
    columns = pool.view.columns
    threads, groups = np.unique(columns.thread[rows], return_inverse=True)
    # A document is about a name as far as it says much of it, and more than the other documents do.
    counts = np.bincount(groups, columns.subject[rows] == bridge.name)
    about = (1 - np.exp(-counts / _FACTS_FOR_A_SUBJECT)) * counts / counts.max(initial=1)
    completes = np.zeros(len(threads))
    np.maximum.at(completes, groups, np.einsum("t,tr->r", bridge.open_weights, pool.keywords.held_by(rows)))
    fit = np.minimum(about + _OPEN_TERMS * completes, _BEST_FIT) * (threads > 0) * (threads != bridge.source)
    for group in np.argsort(-fit, kind="stable")[:_TARGETS].tolist():
        if fit[group]:
            yield int(threads[group]), Target(bridge.strength * fit[group], rows[groups == group])


def _bridges(pool: Pool) -> Iterator[_Bridge]:
    """Yield the names that the best documents bring up. One in a sentence that matches well is strongest."""
    view, query = pool.view, pool.query
    for index, weight in _sources(pool):
        rows = view.at_positions(pool.features.position[index] + _REACH)
        features, held = view.features(rows), pool.keywords.held_by(rows)
        # Every sentence of a document has its title, so only the other words tell them apart.
        telling = held & (held.mean(axis=1) < 0.9)[:, np.newaxis]
        match = query.scale.closeness(pool.cosines[rows].astype(np.float64))
        match += _KEYWORDS * pool.keywords.share(telling)
        strengths = np.tile(weight * np.exp((match - match.max()) / _BRIDGE_SPREAD), 2)
        names = np.append(features.subject, features.object)
        is_new = ~among(names, query.name_ids)
        source, open_weights = int(pool.features.thread[index]), pool.keywords.weights * ~held.any(axis=1)
        for strength, name in zip(strengths[is_new].tolist(), names[is_new].tolist(), strict=True):
            yield _Bridge(strength, name, source, open_weights)


def _sources(pool: Pool) -> list[tuple[int, float]]:
    """Return the best fact of each of the best documents, with a weight that is 1 for the very best."""
    match = pool.matches + _NAMED_SOURCE * among(pool.features.subject, pool.query.name_ids)
    order = np.argsort(match, kind="stable")[::-1]
    order = order[np.sort(np.unique(pool.features.thread[order], return_index=True)[1])][:_SOURCES]
    order = order[pool.features.thread[order] > 0]
    weights = np.exp((match[order] - match.max(initial=0)) / _SOURCE_SPREAD)
    return list(zip(order.tolist(), weights.tolist(), strict=True))
