"""This module measures speed and memory beside stock Graphiti and an earlier release, in one run.

Each of the three has a store of its own, with the same facts and the same embedder.
"""

import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from statistics import median

import httpx

from app.providers.embedder import Embedder
from benchmarks import ingestion, latency, load
from benchmarks.calls import delete, fact_count, load_once, post, search
from benchmarks.corpus import Corpus
from benchmarks.inside import inside
from benchmarks.latency import Timing
from benchmarks.load import Throughput
from benchmarks.measuring import seconds_of
from benchmarks.service import Service, wait_until
from benchmarks.stock import StockFact, StoredVectors, fill, stock_graphiti

OURS, STOCK, BASELINE = "memory-sidecar", "Stock Graphiti", "The baseline"
PLAIN = "Search"
_SAME_RESULTS_QUERIES = 200
_EVICTED_FACTS, _EVICTIONS = 2_000, 20
_RARE_FACTS = 200

type _Lists = list[list[str]]


@dataclass(frozen=True)
class Scale:
    sizes: tuple[int, ...] = (1_000, 10_000, 100_000)
    load_seconds: float = 20


@dataclass
class Results:
    """Unless a field is keyed by size, it is for the largest group. Names are `OURS` and the like."""

    scale: Scale
    ingest: ingestion.IngestRates | None = None
    searches: dict[int, dict[str, Timing]] = field(default_factory=dict)
    calls: dict[str, Timing] = field(default_factory=dict)
    throughput: dict[str, Throughput] = field(default_factory=dict)
    restart_seconds: dict[str, float] = field(default_factory=dict)
    store_megabytes: dict[str, float] = field(default_factory=dict)
    index_bytes_per_fact: float = 0
    evicted_and_warm_ms: tuple[float, float] = (0, 0)
    same_lists: dict[str, tuple[int, int]] = field(default_factory=dict)


def progress(step: str) -> None:
    print(f"{time.strftime('%X')} {step}", file=sys.stderr)


@dataclass
class Comparison:
    ours: Service
    stock: Service  # Only its store is used.
    baseline: Service | None  # It is not running yet.
    results: Results

    @property
    def _largest(self) -> int:
        return self.results.scale.sizes[-1]

    async def run(self) -> None:
        corpus, group_id = Corpus(self._largest), f"company-{self._largest}"
        queries = corpus.queries(latency.OUR_QUERIES + latency.WARM_UP)
        with ExitStack() as stack:
            sides = {OURS: self.ours}
            if self.baseline is not None:
                progress("loading the baseline")
                sides[BASELINE] = stack.enter_context(self.baseline)
                with self.baseline.client(group_id) as client:
                    load_once(client, corpus.episodes())
                self.baseline.wait_for_log_rewrite()
            async with inside(self.ours) as (groups, embedder):
                for size in self.results.scale.sizes:
                    await self._load(size, embedder, StoredVectors(groups, f"company-{size}", embedder))
                await self._time_searches(embedder, sides)
            keys = {name: service.new_key([group_id], ["read"]) for name, service in sides.items()}
            progress("concurrent clients")
            for name, service in sides.items():
                seconds = self.results.scale.load_seconds
                self.results.throughput[name] = await load.throughput(service, keys[name], queries, seconds)
            progress("other kinds of search")
            self._time_other_calls(group_id, keys[OURS], queries)
            with self.ours.client(key=keys[OURS]) as client:
                expected = _lists(client, queries)
            self._on_a_replica(keys[OURS], queries, expected)
            for size in (*self.results.scale.sizes[:-1], _EVICTED_FACTS):
                with self.ours.client(f"company-{size}") as client:
                    delete(client, "group")
            progress("restarts")
            for name, service in sides.items():
                self._restart(name, service, keys[name], queries[0])
        with self.ours.client(key=keys[OURS]) as client:
            self._compare("after a restart", expected, _lists(client, queries))
            post(client, "graph/search", query=queries[0])  # It loads the entities too.
            self.results.index_bytes_per_fact = _metric(client, "memory_index_bytes") / fact_count(client)

    async def _load(self, size: int, embedder: Embedder, vectors: StoredVectors) -> None:
        progress(f"loading {size:,} facts")
        corpus = Corpus(size)
        with self.ours.client(f"company-{size}") as admin:
            if size == self._largest and not fact_count(admin):
                self.results.ingest = await ingestion.timed_load(admin, corpus, embedder)
            load_once(admin, corpus.episodes())
        facts = [StockFact(f["content"], f["subject"], f["relation"], f["object"]) for f in corpus.facts]
        async with stock_graphiti(self.stock.socket, f"stock{size}", embedder) as stock:
            await fill(stock, f"stock{size}", facts, vectors)

    async def _time_searches(self, embedder: Embedder, sides: dict[str, Service]) -> None:
        for service in (self.ours, self.stock):
            service.wait_for_log_rewrite()
        for size in self.results.scale.sizes:
            progress(f"searching {size:,} facts")
            with ExitStack() as stack:
                clients = {
                    name: stack.enter_context(
                        service.client(key=service.new_key([f"company-{size}"], ["read"]))
                    )
                    for name, service in sides.items()
                    if name == OURS or size == self._largest
                }
                queries = Corpus(size).queries(latency.OUR_QUERIES + latency.WARM_UP)
                async with stock_graphiti(self.stock.socket, f"stock{size}", embedder) as stock:
                    stock_search = partial(stock.search, group_ids=[f"stock{size}"])
                    over_http, in_process = await latency.side_by_side(clients, stock_search, queries)
            self.results.searches[size] = over_http | {STOCK: in_process}

    def _time_other_calls(self, group_id: str, key: str, queries: Sequence[str]) -> None:
        with self.ours.client(group_id) as admin:
            rare = Corpus(_RARE_FACTS, seed=5).episodes()
            episodes = [
                episode | {"tags": ["rare"], "external_id": f"rare-{n}"} for n, episode in enumerate(rare)
            ]
            post(admin, "episodes/bulk?wait=true", episodes=episodes)
        broad = {"sources": ["observation", "approved_rule"], "created_after": "2020-01-01"}
        with self.ours.client(key=key) as client:
            calls = {
                PLAIN: partial(post, client, "facts/search"),
                "With an early `as_of`": partial(post, client, "facts/search", as_of="2024-03-01"),
                "With `as_of` now": partial(post, client, "facts/search", as_of=time.strftime("%F")),
                "With a rare tag": partial(post, client, "facts/search", tags=["rare"]),
                "With a `filter` that keeps all": partial(post, client, "facts/search", filter=broad),
                "`/v1/recall`": partial(post, client, "recall"),
                "`/v1/context`": partial(post, client, "context"),
                "`/v1/answer` without a model": partial(post, client, "answer"),
            }
            self.results.calls = latency.in_turn(calls, queries[:_SAME_RESULTS_QUERIES])

    def _on_a_replica(self, key: str, queries: Sequence[str], expected: _Lists) -> None:
        """Use a second process on the same store, whose budget holds only the latest group."""
        progress("another replica, and evictions")
        small = Corpus(_EVICTED_FACTS)
        settings = {"FALKORDB_URL": f"unix://{self.ours.socket}", "INDEX_MAX_BYTES": 1}
        with (
            Service(self.ours.data_dir.parent / "replica", settings) as replica,
            replica.client(key=key) as large,
            replica.client(f"company-{_EVICTED_FACTS}") as evicted,
            replica.client(f"company-{self.results.scale.sizes[0]}") as other,
        ):
            self._compare("on another replica", expected, _lists(large, queries))
            load_once(evicted, small.episodes())
            first, warm = [], []
            for one, following in zip(
                small.queries(_EVICTIONS), small.queries(_EVICTIONS, seed=2), strict=True
            ):
                search(other, one)
                first.append(seconds_of(partial(search, evicted, one)))
                warm.append(seconds_of(partial(search, evicted, following)))
        self.results.evicted_and_warm_ms = median(first) * 1000, median(warm) * 1000

    def _restart(self, name: str, service: Service, key: str, query: str) -> None:
        """Time from the start of the process, store included, until it gives the same first hit as before."""
        with service.client(key=key) as client:
            before = search(client, query)[0]["uuid"]

            def is_right() -> bool:
                response = client.post("/v1/facts/search", json={"query": query})
                return response.is_success and [f["uuid"] for f in response.json()["facts"][:1]] == [before]

            self.results.store_megabytes[name] = service.store_info("memory")["used_memory"] / 1e6
            service.stop()
            started = time.perf_counter()
            service.launch()
            wait_until(is_right, 1800, "the first right search", pause_seconds=0.25)
            self.results.restart_seconds[name] = time.perf_counter() - started
        service.wait_until_ready(1800)

    def _compare(self, name: str, expected: _Lists, found: _Lists) -> None:
        self.results.same_lists[name] = sum(map(list.__eq__, expected, found)), len(expected)


def _lists(client: httpx.Client, queries: Sequence[str]) -> _Lists:
    return [[fact["uuid"] for fact in search(client, query)] for query in queries[:_SAME_RESULTS_QUERIES]]


def _metric(client: httpx.Client, name: str) -> float:
    lines = client.get("/metrics").raise_for_status().text.splitlines()
    return next(float(line.split()[1]) for line in lines if line.startswith(f"{name} "))
