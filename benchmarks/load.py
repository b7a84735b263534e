"""Search under load: many clients at once, and a quiet group beside a bulk load."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from dataclasses import dataclass
from itertools import cycle

import httpx

from benchmarks.calls import delete, load
from benchmarks.corpus import Corpus
from benchmarks.latency import Timing, search_seconds
from benchmarks.measuring import megabytes_of
from benchmarks.service import Service

CLIENTS = 32
type Search = Callable[[str], Awaitable[object]]


@dataclass(frozen=True)
class Throughput:
    per_second: float
    errors: int


async def throughput(searches: Sequence[Search], queries: Sequence[str], seconds: float) -> Throughput:
    """One client for each of `searches`, each sending its next query as soon as it has a reply."""
    upcoming, started = cycle(queries), time.perf_counter()
    outcomes: list[bool] = []

    async def client(search: Search) -> None:
        while time.perf_counter() - started < seconds:
            (outcome,) = await asyncio.gather(search(next(upcoming)), return_exceptions=True)
            outcomes.append(not isinstance(outcome, BaseException))

    await asyncio.gather(*map(client, searches))
    return Throughput(sum(outcomes) / (time.perf_counter() - started), outcomes.count(False))


async def our_throughput(
    service: Service, key: str, queries: Sequence[str], seconds: float
) -> tuple[Throughput, list[float]]:
    """With the megabytes of service and database together, after each sixth of the time."""
    pids = service.process.pid, service.store_pid

    async def watch() -> list[float]:
        megabytes = []
        for _ in range(6):
            await asyncio.sleep(seconds / 6)
            megabytes.append(sum(map(megabytes_of, pids)))
        return megabytes

    def searcher(client: httpx.AsyncClient) -> Search:
        async def search(query: str) -> object:
            return (await client.post("/v1/facts/search", json={"query": query})).raise_for_status().json()

        return search

    async with AsyncExitStack() as stack:
        headers = {"Authorization": f"Bearer {key}"}
        clients = [
            httpx.AsyncClient(base_url=service.url, headers=headers, timeout=60, verify=False)
            for _ in range(CLIENTS)
        ]
        searches = [searcher(await stack.enter_async_context(client)) for client in clients]
        return await asyncio.gather(throughput(searches, queries, seconds), watch())


def beside_a_bulk_load(service: Service, quiet: httpx.Client, queries: Sequence[str], facts: int) -> Timing:
    """The quiet group is searched ten times a second while another loads."""
    with service.client("noisy") as noisy, ThreadPoolExecutor(1) as background:
        loading = background.submit(load, noisy, list(Corpus(facts, seed=11).episodes()))
        seconds, upcoming = [], cycle(queries)
        while not loading.done():
            time.sleep(0.1)
            seconds.append(search_seconds(quiet, next(upcoming)))
        loading.result()
        delete(noisy, "group")
    return Timing.of(seconds)
