"""How building communities grows with the group, and whether searches go on meanwhile."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import httpx

from benchmarks.corpus import Corpus, load
from benchmarks.service import Service, wait_until

_TARGET_RATIO = 15
_ROUNDS = 3
_IDLE_SEARCHES = 100


def run(service: Service, sizes: Sequence[int] = (10_000, 100_000)) -> list[str]:
    lines = [
        "| Facts | Communities | Build | Searches meanwhile | Their median | Slowest | Median when idle |",
        "|---|---|---|---|---|---|---|",
    ]
    seconds = []
    for size in sizes:
        corpus, group_id = Corpus(size), f"company-{size}"
        queries = cycle(corpus.queries(2_000))
        with service.client(group_id) as client, service.client(group_id) as builder:
            if not client.get("/v1/group").raise_for_status().json()["fact_count"]:
                load(client, corpus.episodes())
            idle = [_search_ms(client, next(queries)) for _ in range(_IDLE_SEARCHES)]
            rounds = [_build_while_searching(builder, client, queries) for _ in range(_ROUNDS)]
            seconds.append(statistics.median(took for took, _ in rounds))
            busy = [ms for _, searches in rounds for ms in searches]
            lines.append(
                f"| {size:,} | {_community_count(client):,} | {seconds[-1]:.2f} s | {len(busy):,}"
                f" | {statistics.median(busy):.1f} ms | {max(busy):.0f} ms"
                f" | {statistics.median(idle):.1f} ms |"
            )
    verdict = (
        f"{sizes[-1] / sizes[0]:.0f} times the facts take {seconds[-1] / seconds[0]:.1f} times as long"
        f" (median of {_ROUNDS} builds; the target for 10 times the facts is at most {_TARGET_RATIO})."
    )
    return [*lines, "", verdict]


def _build_while_searching(
    builder: httpx.Client, searcher: httpx.Client, queries: Iterator[str]
) -> tuple[float, list[float]]:
    with ThreadPoolExecutor(1) as thread:
        building = thread.submit(_build_seconds, builder)
        searches = []
        while not building.done():
            searches.append(_search_ms(searcher, next(queries)))
        return building.result(), searches


def _build_seconds(client: httpx.Client) -> float:
    started = time.perf_counter()
    path = f"/v1/jobs/{client.post('/v1/communities/build').raise_for_status().json()['uuid']}"
    wait_until(lambda: client.get(path).json()["status"] in ("done", "failed"), 1_800, "the build")
    if error := client.get(path).json()["error"]:
        raise RuntimeError(error)
    return time.perf_counter() - started


def _search_ms(client: httpx.Client, query: str) -> float:
    started = time.perf_counter()
    if not client.post("/v1/facts/search", json={"query": query}).raise_for_status().json()["facts"]:
        raise RuntimeError("A search found nothing")
    return (time.perf_counter() - started) * 1000


def _community_count(client: httpx.Client) -> int:
    count, paging = 0, dict[str, str]()
    while True:
        page = client.get("/v1/communities", params=paging).raise_for_status().json()
        count += len(page["items"])
        if page["next_cursor"] is None:
            return count
        paging["cursor"] = page["next_cursor"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="facts, compared with a tenth as many")
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder)) as service:
        print("\n".join(run(service, (size // 10, size))))


if __name__ == "__main__":
    main()
