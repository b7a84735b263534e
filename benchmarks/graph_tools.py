"""The graph tools on a large group, each beside a baseline that is timed in the same run."""

from collections.abc import Iterator
from functools import partial
from itertools import batched
from statistics import median

import httpx
import redis

from benchmarks.calls import Json, delete, episode_of, load_once, post
from benchmarks.command import standalone_at_size
from benchmarks.corpus import Corpus
from benchmarks.measuring import Action, seconds_of, with_memory
from benchmarks.report import table
from benchmarks.service import Service

_ROUNDS = 15
_TOP_K = 10
_SMALL_ENTITY_FACTS = 200
_COMPARISONS = ("Measured", "ms", "Baseline", "ms", "Ratio", "Target")
_SUBGRAPHS = ("`subgraph` of", "Depth", "Facts measured", "`truncated`", "ms", "Service's peak growth, MB")
_AGGREGATIONS = {
    "relation_count": "WITH n, count(DISTINCT e) AS value",
    "distinct_neighbors": "WITH n, count(DISTINCT CASE WHEN m <> n THEN m END) AS value",
    "distinct_episode_count": "UNWIND e.episodes AS episode WITH n, count(DISTINCT episode) AS value",
    "relation_type_count": "WITH n, count(DISTINCT e.name) AS value",
}

type _Row = list[str]


def run(service: Service, size: int) -> list[str]:
    """The hub has a fifth as many facts as the company."""
    corpus, hub_facts = Corpus(size), size // 5
    with service.client(f"company-{size}") as company, service.client(f"hub-{hub_facts}") as hubs:
        load_once(company, corpus.episodes())
        load_once(hubs, _hub_episodes(hub_facts))
        with redis.Redis(
            unix_socket_path=str(service.socket), decode_responses=True, protocol=2, socket_timeout=600
        ) as store:
            rankings = list(_rankings(company, store))
        return [
            f"{size:,} facts. Medians; the tools over HTTP, the Cypher aggregations straight on the store.",
            "",
            *table(_COMPARISONS, [*rankings, *_pages(hubs, hub_facts), _batch(company, corpus)]),
            "",
            *table(_SUBGRAPHS, [*_subgraphs(service, company), *_subgraphs(service, hubs)]),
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
    return map(episode_of, batched(facts, 50))


def _nothing() -> None:
    pass


def _in_turns(
    ours: Action, baseline: Action, rounds: int = _ROUNDS, before: Action = _nothing
) -> tuple[float, float]:
    """Taking turns gives both the same share of any other load. The first round only warms up."""
    pairs = []
    for _ in range(rounds + 1):
        before()
        pairs.append((seconds_of(ours) * 1000, seconds_of(baseline) * 1000))
    return median(a for a, _ in pairs[1:]), median(b for _, b in pairs[1:])


def _row(what: str, baseline: str, times: tuple[float, float], target: str) -> _Row:
    ours, theirs = times
    ratio = f"{theirs / ours:.1f}× faster" if ours < theirs else f"{ours / theirs:.1f}× the cost"
    return [what, f"{ours:.1f}", baseline, f"{theirs:.1f}", ratio, target]


def _rankings(client: httpx.Client, store: redis.Redis) -> Iterator[_Row]:
    def compare(metric: str, filters: Json, before: Action = _nothing) -> tuple[float, float]:
        def ours() -> list[list[object]]:
            reply = post(client, "structure", rankings=[{"metric": metric, "top_k": _TOP_K}], filters=filters)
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
    job = post(client, "episodes?wait=true", **episode_of([fact]))
    delete(client, f"episodes/{job['episode_uuid']}")


def _busiest(client: httpx.Client, place: int = 0) -> Json:
    (ranking,) = post(client, "structure", rankings=[{"metric": "relation_count"}])["rankings"]
    return dict(ranking["entities"][place])


def _pages(client: httpx.Client, hub_facts: int) -> Iterator[_Row]:
    hub, small = (partial(post, client, "expand", seed_uuids=[_busiest(client, n)["uuid"]]) for n in (0, 1))
    cursors: list[str | None] = [None]
    while following := hub(cursor=cursors[-1])["next_cursor"]:
        cursors.append(following)
    for name, cursor in (("First", None), ("Middle", cursors[len(cursors) // 2]), ("Last", cursors[-1])):
        times = _in_turns(partial(hub, cursor=cursor), small)
        what = f"{name} page of `expand`, entity with {hub_facts:,} facts"
        yield _row(what, f"Entity with {_SMALL_ENTITY_FACTS}", times, "5× the cost")


def _batch(client: httpx.Client, corpus: Corpus) -> _Row:
    """No query is sent twice, so nothing is answered from a cache."""
    queries = batched(corpus.queries(20 * (_ROUNDS + 1)), 10)
    times = _in_turns(
        lambda: post(client, "search", queries=next(queries)),
        lambda: [post(client, "search", queries=[query]) for query in next(queries)],
    )
    return _row("Ten queries in one `search`", "Ten calls", times, "faster")


def _subgraphs(service: Service, client: httpx.Client) -> Iterator[_Row]:
    seed = _busiest(client)
    for depth in (1, 2):
        measure = partial(post, client, "subgraph", seed_uuids=[seed["uuid"]], depth=depth)
        reply, memory = with_memory(service.process.pid, measure)
        yield [
            f"An entity with {seed['value']:,} facts",
            str(depth),
            f"{reply['edge_count']:,}",
            str(reply["truncated"]),
            f"{median(seconds_of(measure) for _ in range(3)) * 1000:.0f}",
            f"{memory.peak - memory.before:.0f}",
        ]


if __name__ == "__main__":
    standalone_at_size(run, __doc__)
