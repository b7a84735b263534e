"""Bulk ingest against the embedder's own rate, and the database's memory per small group."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched

import httpx

from app.providers.embedder import Embedder
from benchmarks.calls import delete, episode_of, load, post, search
from benchmarks.corpus import Corpus
from benchmarks.inside import inside
from benchmarks.measuring import seconds_of
from benchmarks.service import Service
from benchmarks.stock import stock_graphiti

SMALL_GROUP_FACTS = 20
_EMBEDDER_SAMPLE = 3_000


@dataclass(frozen=True)
class IngestRates:
    """Facts or texts per second."""

    embedder: float
    overall: float
    first_tenth: float
    last_tenth: float


async def embedder_rate(embedder: Embedder, texts: Sequence[str]) -> float:
    started = time.perf_counter()
    await embedder.embed(texts)
    return len(texts) / (time.perf_counter() - started)


async def timed_load(client: httpx.Client, corpus: Corpus, embedder: Embedder) -> IngestRates:
    """Into an empty group, from the first request until the last fact is searchable."""
    delete(client, "group")
    episodes = list(corpus.episodes())
    sample = [fact["content"] for fact in corpus.facts[:_EMBEDDER_SAMPLE]]
    alone = [await embedder_rate(embedder, sample)]
    seconds = [seconds_of(partial(load, client, tenth)) for tenth in batched(episodes, len(episodes) // 10)]
    alone.append(await embedder_rate(embedder, sample))
    size = len(corpus.facts)
    return IngestRates(max(alone), size / sum(seconds), size / 10 / seconds[0], size / 10 / seconds[-1])


def small_groups(service: Service, count: int = 200) -> list[str]:
    ours, stock = (
        _megabytes_per_small_group(service, count),
        asyncio.run(_megabytes_per_empty_stock_group(service)),
    )
    return [
        f"A group of {SMALL_GROUP_FACTS} facts takes {ours:.2f} MB, and an empty stock graph {stock:.2f} MB."
    ]


def _megabytes_per_small_group(service: Service, count: int) -> float:
    """The growth of the server's `used_memory`. Each group gets its own 20 facts, and is searched once."""
    before = _used_megabytes(service)
    with service.client() as client:
        for number, own in enumerate(batched(Corpus(count * SMALL_GROUP_FACTS).facts, SMALL_GROUP_FACTS)):
            client.headers["X-Group-Id"] = f"small-{number}"
            post(client, "episodes?wait=true", **episode_of(own))
            search(client, own[0]["content"])
    return (_used_megabytes(service) - before) / count


async def _megabytes_per_empty_stock_group(service: Service, count: int = 20) -> float:
    async with inside(service) as (_, embedder):
        before = _used_megabytes(service)
        for number in range(count):
            async with stock_graphiti(service.socket, f"empty{number}", embedder):
                pass
        return (_used_megabytes(service) - before) / count


def _used_megabytes(service: Service) -> float:
    return float(service.store_info("memory")["used_memory"]) / 1e6
