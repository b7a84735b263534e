"""This module times searches."""

import time
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched

import httpx
import numpy as np

from benchmarks.calls import search
from benchmarks.measuring import seconds_of

WARM_UP, _ROUNDS = 20, 10
OUR_QUERIES, STOCK_QUERIES = 500, 30


@dataclass(frozen=True)
class Timing:
    """In milliseconds."""

    p50: float
    p95: float

    @classmethod
    def of(cls, seconds: Sequence[float]) -> "Timing":
        p50, p95 = np.percentile(seconds, [50, 95]) * 1000
        return cls(float(p50), float(p95))


def in_turn(calls: Mapping[str, Callable[..., object]], queries: Sequence[str]) -> dict[str, Timing]:
    """Time each call with each query. They take turns, so that a slow spell of the machine falls on all."""
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    for round_ in _rounds(queries):
        for name, call in calls.items():
            seconds[name] += [seconds_of(partial(call, query=query)) for query in round_]
    return {name: Timing.of(values[WARM_UP:]) for name, values in seconds.items()}


async def side_by_side(
    clients: Mapping[str, httpx.Client],
    stock_search: Callable[[str], Awaitable[object]],
    queries: Sequence[str],
) -> tuple[dict[str, Timing], Timing]:
    """Time the services over HTTP and stock Graphiti in process, in turns. Stock gets fewer queries."""
    seconds: dict[str, list[float]] = {name: [] for name in clients}
    stock_seconds = []
    for round_ in _rounds(queries):
        for name, client in clients.items():
            seconds[name] += [seconds_of(partial(search, client, query)) for query in round_]
        for query in round_[: STOCK_QUERIES // _ROUNDS]:
            started = time.perf_counter()
            await stock_search(query)
            stock_seconds.append(time.perf_counter() - started)
    return {name: Timing.of(values[WARM_UP:]) for name, values in seconds.items()}, Timing.of(
        stock_seconds[1:]
    )


def _rounds(queries: Sequence[str]) -> Iterable[Sequence[str]]:
    return batched(queries, max(1, len(queries) // _ROUNDS))
