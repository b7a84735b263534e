"""The time and the memory that an action takes."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from time import perf_counter
from typing import NamedTuple

import psutil

type Action = Callable[[], object]


class Resident(NamedTuple):
    """A process's memory, in MB."""

    before: float
    peak: float


def seconds_of(action: Action) -> float:
    started = perf_counter()
    action()
    return perf_counter() - started


def megabytes_of(pid: int) -> float:
    return psutil.Process(pid).memory_info().rss / 1e6


def with_memory[T](pid: int, action: Callable[[], T]) -> tuple[T, Resident]:
    before = peak = megabytes_of(pid)
    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(action)
        while wait([pending], timeout=0.01).not_done:
            peak = max(peak, megabytes_of(pid))
    return pending.result(), Resident(before, peak)
