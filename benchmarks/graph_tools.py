"""The graph tools on a large group, each beside a baseline that is timed in the same run."""

import argparse
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from itertools import batched
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import httpx
import psutil
import redis

from app.store.embedded import socket_path
from benchmarks.corpus import Corpus, Json, load
from benchmarks.service import Service

_ROUNDS = 15
_TOP_K = 10
_SMALL_ENTITY_FACTS = 200
_HEAD = ["| Measured | ms | Baseline | ms | Ratio | Target |", "|---|---|---|---|---|---|"]
_AGGREGATIONS = {
    "relation_count": "WITH n, count(DISTINCT e) AS value",
    "distinct_neighbors": "WITH n, count(DISTINCT CASE WHEN m <> n THEN m END) AS value",
    "distinct_episode_count": "UNWIND e.episodes AS episode WITH n, count(DISTINCT episode) AS value",
    "relation_type_count": "WITH n, count(DISTINCT e.name) AS value",
}

type Action = Callable[[], object]


def run(service: Service, size: int = 100_000) -> list[str]:
    """The hub has a fifth as many facts as the company."""
    corpus, hub_facts = Corpus(size), size // 5
    with service.client(f"company-{size}") as company, service.client(f"hub-{hub_facts}") as hubs:
        for client, episodes in ((company, corpus.episodes()), (hubs, _hub_episodes(hub_facts))):
            if not client.get("/v1/group").raise_for_status().json()["fact_count"]:
                load(client, episodes)
        with redis.Redis(
            unix_socket_path=str(socket_path(service.data_dir)),
            decode_responses=True,
            protocol=2,
            socket_timeout=600,
        ) as store:
            rankings = list(_rankings(company, store))
        return [
            f"{size:,} facts. Medians; the tools over HTTP, the Cypher aggregations straight on the store.",
            "",
            *_HEAD,
            *rankings,
            *_pages(hubs, hub_facts),
            _batch(company, corpus),
            "",
            *_subgraphs(service, company, hubs),
        ]


def _hub_episodes(hub_facts: int) -> Iterator[Json]:
    """The small entity's facts are spread among the hub's."""
    total = hub_facts + _SMALL_ENTITY_FACTS
    small = {number * total // _SMALL_ENTITY_FACTS for number in range(_SMALL_ENTITY_FACTS)}
    subjects = ("Kiosk" if number in small else "Depot" for number in range(total))
    facts = (
        {
            "content": f"{name} shipped parcel {n}.",
            "subject": name,
            "relation": "SHIPPED",
            "object": f"Parcel {n % 6_000}",
        }
        for n, name in enumerate(subjects)
    )
    for batch in batched(facts, 50):
        yield {"content": " ".join(fact["content"] for fact in batch), "external_facts": list(batch)}


def _post(client: httpx.Client, tool: str, **body: object) -> Json:
    reply: Json = client.post(f"/v1/{tool}", json=body).raise_for_status().json()
    return reply


def _timed(action: Action) -> float:
    started = perf_counter()
    action()
    return (perf_counter() - started) * 1000


def _nothing() -> None:
    pass


def _in_turns(
    ours: Action, baseline: Action, rounds: int = _ROUNDS, before: Action = _nothing
) -> tuple[float, float]:
    """Taking turns gives both the same share of any other load. The first round only warms up."""
    pairs = []
    for _ in range(rounds + 1):
        before()
        pairs.append((_timed(ours), _timed(baseline)))
    return median(a for a, _ in pairs[1:]), median(b for _, b in pairs[1:])


def _row(what: str, baseline: str, times: tuple[float, float], target: str) -> str:
    ours, theirs = times
    ratio = f"{theirs / ours:.1f}× faster" if ours < theirs else f"{ours / theirs:.1f}× the cost"
    return f"| {what} | {ours:.1f} | {baseline} | {theirs:.1f} | {ratio} | {target} |"


def _rankings(client: httpx.Client, store: redis.Redis) -> Iterator[str]:
    def compare(metric: str, filters: Json, before: Action = _nothing) -> tuple[float, float]:
        def ours() -> list[list[object]]:
            reply = _post(
                client, "structure", rankings=[{"metric": metric, "top_k": _TOP_K}], filters=filters
            )
            return [[entity["name"], entity["value"]] for entity in reply["rankings"][0]["entities"]]

        def theirs() -> object:
            command = ("GRAPH.RO_QUERY", client.headers["X-Group-Id"], _aggregation(metric, filters))
            return store.execute_command(*command, "TIMEOUT", 600_000)[1]  # type: ignore[no-untyped-call]

        if ours() != theirs():
            raise RuntimeError(f"The ranking by {metric} with {filters} differs from its aggregation")
        return _in_turns(ours, theirs, rounds=5, before=before)

    for metric in _AGGREGATIONS:
        yield _row(f"Ranking by `{metric}`", "One aggregation", compare(metric, {}), "15× faster")
    after_write = compare("distinct_neighbors", {}, partial(_write_and_undo, client))
    yield _row(
        "By `distinct_neighbors`, first call after a write", "One aggregation", after_write, "15× faster"
    )
    relations = sorted(_busiest(client)["profile"]["relation_histogram"] | {"PAID": 0, "QUOTED": 0})
    for name, filters in (
        ("one relation", {"relation_types": ["PAID"]}),
        (f"{len(relations)} relations", {"relation_types": relations}),
        ("a minimum of 5", {"minimum_relation_count": 5}),
    ):
        for metric in ("distinct_neighbors", "distinct_episode_count"):
            yield _row(f"By `{metric}`, {name}", "Its aggregation", compare(metric, filters), "2× the cost")


def _aggregation(metric: str, filters: Json) -> str:
    related = f"WHERE e.name IN {filters['relation_types']}" if "relation_types" in filters else ""
    counted = _AGGREGATIONS[metric]
    if minimum := filters.get("minimum_relation_count"):
        counted += f", count(DISTINCT e) AS facts WHERE facts >= {minimum}"
    return (
        f"MATCH (n:Entity)-[e:RELATES_TO]-(m) {related} {counted}"
        f" RETURN n.name AS name, value ORDER BY value DESC, name LIMIT {_TOP_K}"
    )


def _write_and_undo(client: httpx.Client) -> None:
    """Moves the group's revision, and leaves its facts as they were."""
    fact = {
        "content": "A probe touched a sensor.",
        "subject": "Probe",
        "relation": "TOUCHED",
        "object": "Sensor",
    }
    job = _post(client, "episodes?wait=true", content=fact["content"], external_facts=[fact])
    client.delete(f"/v1/episodes/{job['episode_uuid']}").raise_for_status()


def _busiest(client: httpx.Client, place: int = 0) -> Json:
    entity: Json = _post(client, "structure", rankings=[{"metric": "relation_count"}])["rankings"][0][
        "entities"
    ][place]
    return entity


def _pages(client: httpx.Client, hub_facts: int) -> Iterator[str]:
    hub, small = (partial(_post, client, "expand", seed_uuids=[_busiest(client, n)["uuid"]]) for n in (0, 1))
    cursors: list[str | None] = [None]
    while following := hub(cursor=cursors[-1])["next_cursor"]:
        cursors.append(following)
    for name, cursor in (("First", None), ("Middle", cursors[len(cursors) // 2]), ("Last", cursors[-1])):
        times = _in_turns(partial(hub, cursor=cursor), small)
        what = f"{name} page of `expand`, entity with {hub_facts:,} facts"
        yield _row(what, f"Entity with {_SMALL_ENTITY_FACTS}", times, "5× the cost")


def _batch(client: httpx.Client, corpus: Corpus) -> str:
    """No query is sent twice, so nothing is answered from a cache."""
    queries = batched(corpus.queries(20 * (_ROUNDS + 1)), 10)
    times = _in_turns(
        lambda: _post(client, "search", queries=next(queries)),
        lambda: [_post(client, "search", queries=[query]) for query in next(queries)],
    )
    return _row("Ten queries in one `search`", "Ten calls", times, "faster")


def _subgraphs(service: Service, company: httpx.Client, hubs: httpx.Client) -> Iterator[str]:
    yield "| `subgraph` of | Depth | Facts measured | `truncated` | ms | Service's peak growth, MB |"
    yield "|---|---|---|---|---|---|"
    process = psutil.Process(service.process.pid)
    for client in (company, hubs):
        seed = _busiest(client)
        for depth in (1, 2):
            measure = partial(_post, client, "subgraph", seed_uuids=[seed["uuid"]], depth=depth)
            reply, growth = _with_peak_growth(process, measure)
            ms = median(_timed(measure) for _ in range(3))
            yield (
                f"| An entity with {seed['value']:,} facts | {depth} | {reply['edge_count']:,} "
                f"| {reply['truncated']} | {ms:.0f} | {growth / 1e6:.0f} |"
            )


def _with_peak_growth(process: psutil.Process, action: Callable[[], Json]) -> tuple[Json, int]:
    before = peak = process.memory_info().rss
    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(action)
        while wait([pending], timeout=0.005).not_done:
            peak = max(peak, process.memory_info().rss)
    return pending.result(), peak - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="facts in the group; at least 2,000")
    size = parser.parse_args().size
    if size < 2_000:
        parser.error("--size must be at least 2,000")
    with TemporaryDirectory() as folder, Service(Path(folder)) as service:
        print("\n".join(run(service, size)))


if __name__ == "__main__":
    main()
