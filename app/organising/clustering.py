"""Leiden clustering. It runs in a child process."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import igraph

_SEED = 0
_ITERATIONS = 3  # Running until nothing moves takes ever more rounds on a larger graph, for little gain.
_CENTRAL_FACTS = 10


class _Link(NamedTuple):
    seq: int
    first: int  # The entities' seqs, the lower first.
    second: int
    ended: int


def clusters(windows: Sequence[str], at_most: int) -> list[tuple[list[int], list[int]]]:
    """The seqs of each cluster's entities and of its central facts, largest cluster first.

    `windows` are from `app.store.communities.link_windows`.
    """
    rows = (row for window in windows for row in json.loads(window))
    links = sorted(_Link(seq, min(a, b), max(a, b), ended) for seq, a, b, ended in rows if a != b)
    cluster_of = _leiden(links)
    inner: defaultdict[int, list[_Link]] = defaultdict(list)
    for link in links:
        if cluster_of[link.first] == cluster_of[link.second]:
            inner[cluster_of[link.first]].append(link)
    found = [_members_and_centre(own) for own in inner.values()]
    return sorted(found, key=lambda cluster: (-len(cluster[0]), cluster[0][0]))[:at_most]


def _leiden(links: Sequence[_Link]) -> dict[int, int]:
    """Facts that join the same two entities make one edge, weighted by their number."""
    weights = Counter((link.first, link.second) for link in links)
    vertex = {seq: index for index, seq in enumerate(sorted({seq for pair in weights for seq in pair}))}
    graph = igraph.Graph(n=len(vertex), edges=[(vertex[a], vertex[b]) for a, b in weights])
    igraph.set_random_number_generator(random.Random(_SEED))
    found = graph.community_leiden("modularity", weights=list(weights.values()), n_iterations=_ITERATIONS)
    return dict(zip(vertex, found.membership, strict=True))


def _members_and_centre(links: Sequence[_Link]) -> tuple[list[int], list[int]]:
    """Central facts join the best-linked members. Each pair has its newest before any has a second."""
    degree = Counter(seq for link in links for seq in (link.first, link.second))
    repeats: Counter[tuple[int, int, int]] = Counter()
    ranked = []
    for seq, first, second, ended in reversed(links):
        repeats[first, second, ended] += 1
        ranked.append((ended, repeats[first, second, ended], -degree[first] * degree[second], seq))
    return sorted(degree), [seq for *_, seq in sorted(ranked)[:_CENTRAL_FACTS]]
