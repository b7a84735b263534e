"""Search latency beside stock Graphiti."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched

import httpx
import numpy as np
from graphiti_core import Graphiti

from benchmarks.calls import search
from benchmarks.measuring import seconds_of

_WARM_UP, _ROUNDS = 20, 10
OUR_QUERIES, STOCK_QUERIES = 500, 40


@dataclass(frozen=True)
class Timing:
    """In milliseconds."""

    p50: float
    p95: float

    @classmethod
    def of(cls, seconds: Sequence[float]) -> "Timing":
        p50, p95 = np.percentile(seconds, [50, 95]) * 1000
        return cls(float(p50), float(p95))


def search_seconds(client: httpx.Client, query: str) -> float:
    return seconds_of(lambda: search(client, query))


async def side_by_side(
    client: httpx.Client, stock: Graphiti, stock_group_id: str, queries: Sequence[str]
) -> tuple[Timing, Timing]:
    """Ours and stock's. They take turns, so that a slow spell of the machine falls on both."""

    async def stock_seconds(query: str) -> float:
        started = time.perf_counter()
        await stock.search(query, group_ids=[stock_group_id])
        return time.perf_counter() - started

    for query in queries[:_WARM_UP]:
        search_seconds(client, query)
    await stock_seconds(queries[0])
    ours: list[float] = []
    theirs: list[float] = []
    for round_ in batched(queries[_WARM_UP:], max(1, len(queries[_WARM_UP:]) // _ROUNDS)):
        ours += [search_seconds(client, query) for query in round_]
        theirs += [await stock_seconds(query) for query in round_[: STOCK_QUERIES // _ROUNDS]]
    return Timing.of(ours), Timing.of(theirs)
