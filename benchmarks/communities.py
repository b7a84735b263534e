"""How building communities grows with the group, and whether searches go on meanwhile."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle
from statistics import median

import httpx

from benchmarks.calls import get, listed, load_once, post, search
from benchmarks.command import standalone_at_size
from benchmarks.corpus import Corpus
from benchmarks.measuring import seconds_of
from benchmarks.report import table
from benchmarks.service import Service, wait_until

_TARGET_RATIO = 15
_ROUNDS = 3
_IDLE_SEARCHES = 100
_HEADER = (
    "Facts",
    "Communities",
    "Build",
    "Searches meanwhile",
    "Their median",
    "Slowest",
    "Median when idle",
)


def run(service: Service, size: int) -> list[str]:
    rows, (small, large) = zip(*(_measure(service, facts) for facts in (size // 10, size)), strict=True)
    verdict = (
        f"10 times the facts take {large / small:.1f} times as long"
        f" (median of {_ROUNDS} builds; the target is at most {_TARGET_RATIO})."
    )
    return [*table(_HEADER, rows), "", verdict]


def _measure(service: Service, size: int) -> tuple[list[str], float]:
    """The table's row, and the seconds of a build."""
    corpus, group_id = Corpus(size), f"company-{size}"
    queries = cycle(corpus.queries(2_000))
    with service.client(group_id) as client, service.client(group_id) as builder:
        load_once(client, corpus.episodes())
        idle = [_search_ms(client, next(queries)) for _ in range(_IDLE_SEARCHES)]
        rounds = [_build_while_searching(builder, client, queries) for _ in range(_ROUNDS)]
        found = sum(1 for _ in listed(client, "communities"))
    seconds = median(took for took, _ in rounds)
    busy = [ms for _, searches in rounds for ms in searches]
    counts = [f"{size:,}", f"{found:,}", f"{seconds:.2f} s", f"{len(busy):,}"]
    return [*counts, f"{median(busy):.1f} ms", f"{max(busy):.0f} ms", f"{median(idle):.1f} ms"], seconds


def _build_while_searching(
    builder: httpx.Client, searcher: httpx.Client, queries: Iterator[str]
) -> tuple[float, list[float]]:
    with ThreadPoolExecutor(1) as thread:
        building = thread.submit(seconds_of, partial(_build, builder))
        searches = []
        while not building.done():
            searches.append(_search_ms(searcher, next(queries)))
        return building.result(), searches


def _build(client: httpx.Client) -> None:
    path = f"jobs/{post(client, 'communities/build')['uuid']}"
    wait_until(lambda: get(client, path)["status"] in ("done", "failed"), 1_800, "the build")
    if error := get(client, path)["error"]:
        raise RuntimeError(error)


def _search_ms(client: httpx.Client, query: str) -> float:
    def find() -> None:
        if not search(client, query):
            raise RuntimeError("A search found nothing")

    return seconds_of(find) * 1000


if __name__ == "__main__":
    standalone_at_size(run, __doc__)
