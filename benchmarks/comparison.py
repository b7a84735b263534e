"""Us and stock graphiti-core in one run, on the same FalkorDB, embedder and facts."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from app.providers.embedder import Embedder
from benchmarks import ingestion, latency, load, recall
from benchmarks.calls import Json
from benchmarks.corpus import Corpus
from benchmarks.ingestion import IngestRates
from benchmarks.inside import inside
from benchmarks.latency import Timing
from benchmarks.load import Throughput
from benchmarks.locomo import Outcome, load_conversations
from benchmarks.service import Service
from benchmarks.stock import StockFact, fill, stock_graphiti
from benchmarks.vector_recall import vector_recall


@dataclass(frozen=True)
class Scale:
    sizes: tuple[int, int, int] = (1_000, 10_000, 100_000)
    small_groups: int = 1_000
    load_seconds: float = 60


@dataclass
class Results:
    """Pairs hold ours and then stock's."""

    scale: Scale
    recall: dict[str, tuple[list[Outcome], list[Outcome]]] = field(default_factory=dict)
    fact_length: dict[str, float] = field(default_factory=dict)
    ingest: dict[int, IngestRates] = field(default_factory=dict)
    timings: dict[int, tuple[Timing, Timing]] = field(default_factory=dict)
    vector_recall: float = 0
    throughput: tuple[Throughput, ...] = ()
    megabytes_under_load: Sequence[float] = ()
    beside_bulk_load: Timing | None = None
    megabytes_per_group: float = 0
    stock_megabytes_per_group: float = 0


def progress(step: str) -> None:
    print(f"... {step}", file=sys.stderr)


async def compare(service: Service, data: Path, scale: Scale) -> Results:
    results = Results(scale)
    async with inside(service) as (groups, embedder):
        for form in recall.FORMS:
            progress(f"LoCoMo {form}")
            stored = [recall.store(service, conversation, form) for conversation in load_conversations(data)]
            ours, results.fact_length[form] = recall.measure(service, stored)
            results.recall[form] = (
                ours,
                [o for group in stored for o in await _stock_recall(service, group, embedder)],
            )
        for size in scale.sizes:
            await _measure_size(service, embedder, size, results)
        progress("the vector index against an exact scan")
        largest = scale.sizes[-1]
        results.vector_recall = await vector_recall(
            groups, embedder, f"company-{largest}", Corpus(largest).queries(latency.OUR_QUERIES)
        )
    return results


async def _stock_recall(service: Service, group: recall.Stored, embedder: Embedder) -> list[Outcome]:
    """Stock gets one fact for each turn, or for each observation."""

    def facts_of(turn_id: str, episode: Json) -> list[StockFact]:
        speaker = episode["speaker"]
        stated = [fact["content"] for fact in episode.get("external_facts", [])] or [
            f"{speaker}: {episode['content']}"
        ]
        return [StockFact(text, speaker, "SAID", speaker, turn_id) for text in stated]

    conversation = group.conversation
    group_id = "stock" + group.group_id.replace("-", "")  # Its keyword search fails on a hyphen.
    async with stock_graphiti(service.socket, group_id, embedder) as stock:
        await fill(
            stock, group_id, [fact for item in group.episodes.items() for fact in facts_of(*item)], embedder
        )
        outcomes = []
        for question in conversation.questions:
            edges = await stock.search(question.text, group_ids=[group_id])
            found = question.recall(turn_id for edge in edges for turn_id in edge.episodes)
            outcomes.append(Outcome(conversation.name, question.category, found))
        return outcomes


async def _measure_size(service: Service, embedder: Embedder, size: int, results: Results) -> None:
    corpus, group_id, stock_id = Corpus(size), f"company-{size}", f"stock{size}"
    queries = corpus.queries(latency.OUR_QUERIES + 20)
    progress(f"loading {size:,} facts")
    with service.client(group_id) as admin:
        results.ingest[size] = await ingestion.timed_load(admin, corpus, embedder)
    key = service.new_key([group_id], ["read"])
    facts = [
        StockFact(fact["content"], fact["subject"], fact["relation"], fact["object"]) for fact in corpus.facts
    ]
    async with stock_graphiti(service.socket, stock_id, embedder) as stock:
        await fill(stock, stock_id, facts, embedder)
        service.wait_for_log_rewrite()
        progress(f"searching {size:,} facts")
        with service.client(key=key) as client:
            results.timings[size] = await latency.side_by_side(client, stock, stock_id, queries)
            if size == results.scale.sizes[1]:
                progress("concurrent clients, and a bulk load beside a quiet group")
                seconds = results.scale.load_seconds
                ours, results.megabytes_under_load = await load.our_throughput(service, key, queries, seconds)
                searches = [partial(stock.search, group_ids=[stock_id])] * load.CLIENTS
                results.throughput = ours, await load.throughput(searches, queries, seconds)
                results.beside_bulk_load = load.beside_a_bulk_load(service, client, queries, size)
