"""Search latency beside stock Graphiti, and the vector index against an exact scan."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

import httpx
import numpy as np
from graphiti_core import Graphiti

from app.access.scopes import service_scope
from app.domain.filters import SearchFilter
from app.providers.embedder import Embedder, unit_rows
from app.retrieval.gathering import look_up_keywords, nearest_candidates
from app.retrieval.retriever import Retriever
from app.store import lookup
from app.store.groups import Groups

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
    started = time.perf_counter()
    client.post("/v1/facts/search", json={"query": query}).raise_for_status().json()
    return time.perf_counter() - started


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


async def vector_recall(groups: Groups, embedder: Embedder, group_id: str, queries: Sequence[str]) -> float:
    """The share of the exact top 10 by cosine that a search's vector lanes find."""
    (graph,) = await groups.open_all([service_scope(group_id)])
    seqs: list[int] = []
    blocks = []
    async for rows in lookup.scan(graph, lookup.FACTS, "n.seq, n.fact_embedding", window=1_000):
        seqs += [seq for seq, _ in rows]
        blocks.append(np.array([vector for _, vector in rows], dtype=np.float32))
    vectors, found = unit_rows(np.concatenate(blocks)), []
    for text in queries:
        query = await Retriever(groups, embedder).analyse(text)
        without_keywords = await look_up_keywords(graph, [], 10, SearchFilter())
        nearest = await nearest_candidates(without_keywords, query, 10)
        exact = {seqs[row] for row in np.argpartition(vectors @ query.vector, -10)[-10:]}
        found.append(len(exact.intersection(candidate.traits.seq for candidate in nearest)) / len(exact))
    return float(np.mean(found))


def plot(timings: dict[int, tuple[Timing, Timing]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.6), dpi=130, layout="constrained")
    axes = figure.add_subplot(
        xscale="log", yscale="log", xlabel="Facts in the group", ylabel="Search p50 (ms)"
    )
    for side, (name, colour) in enumerate(
        (("memory-sidecar, over HTTP", "#1f6feb"), ("Stock Graphiti, in process", "#bc4c00"))
    ):
        medians = [pair[side].p50 for pair in timings.values()]
        axes.plot(list(timings), medians, "o-", color=colour, label=name)
        for size, median in zip(timings, medians, strict=True):
            axes.annotate(
                f"{median:,.1f}", (size, median), xytext=(0, 7), textcoords="offset points", ha="center"
            )
    axes.set_xticks(list(timings), [f"{size:,}" for size in timings])
    axes.margins(0.08, 0.15)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path)
