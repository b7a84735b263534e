"""These are legal requests that cost far more than their size suggests, one of each kind."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched

import httpx

from benchmarks.calls import Json, episode_of, fact_count, get, load, post
from benchmarks.corpus import Corpus
from benchmarks.measuring import Action
from benchmarks.service import wait_until

_MOST_PER_REQUEST = 1_000


@dataclass(frozen=True)
class Kind:
    """`prepare` fills an empty group for a size, and returns the action to measure."""

    name: str
    unit: str
    usual_size: int
    prepare: Callable[[httpx.Client, int], Action]
    is_refused: bool = False


def _write(client: httpx.Client, episodes: Sequence[Json]) -> None:
    """Send episodes, and return as soon as the last is done."""
    for batch in batched(episodes, _MOST_PER_REQUEST):
        post(client, "episodes/bulk", episodes=batch)
    wait_until(lambda: not get(client, "group")["pending_jobs"], 600, "the jobs")
    if get(client, "group")["failed_jobs"]:
        raise RuntimeError("A job failed")


def _facts(triples: Iterable[tuple[str, str, str]], **more: object) -> list[Json]:
    return [
        {
            "content": f"{subject} {relation} {object_}",
            "subject": subject,
            "relation": relation,
            "object": object_,
        }
        | more
        for subject, relation, object_ in triples
    ]


def _tagged_facts(client: httpx.Client, size: int) -> Action:
    facts = _facts((f"Buyer {number}", "ordered", f"Part {number}") for number in range(size))
    return partial(_write, client, [episode_of(facts) | {"tags": [f"tag-{tag}" for tag in range(100)]}])


def _wide_json(client: httpx.Client, size: int) -> Action:
    record = {"name": "Meter"} | {f"k{number:05}": f"v{number:05}" for number in range(size // 19)}
    return partial(_write, client, [{"kind": "json", "content": json.dumps(record, separators=(",", ":"))}])


def _hub_deletion(client: httpx.Client, size: int) -> Action:
    facts = _facts(("Hub", "has", str(number)) for number in range(size))
    load(client, map(episode_of, batched(facts, 250)))
    hub = get(client, "facts", limit=1)["items"][0]["source_entity"]["uuid"]

    def delete() -> None:
        client.delete(f"/v1/entities/{hub}").raise_for_status()
        if fact_count(client):
            raise RuntimeError("Facts are left")

    return delete


def _undated_states(client: httpx.Client, size: int) -> Action:
    facts = _facts((("Pump", "reads", f"Level {number}") for number in range(size)), exclusive=True)
    return partial(_write, client, [episode_of(facts)])


def _restatements(client: httpx.Client, size: int) -> Action:
    return partial(_write, client, [episode_of(_facts([("Dana", "owns", "billing")]))] * size)


def _unknown_fields(client: httpx.Client, size: int) -> Action:
    body = json.dumps({"query": "x"} | {f"f{number}": 0 for number in range(size)}).encode()

    def send() -> None:
        reply = client.post("/v1/facts/search", content=body, headers={"Content-Type": "application/json"})
        if reply.status_code not in (413, 422):
            raise RuntimeError(f"The search was answered with {reply.status_code}")

    return send


def _prose(client: httpx.Client, size: int) -> Action:
    text = " ".join(fact["content"] for fact in Corpus(size // 50).facts)
    return partial(_write, client, [{"content": text[:size]}])


KINDS = {
    "tags": Kind("External facts with 100 tags", "facts", 30, _tagged_facts),
    "json": Kind("Wide JSON", "characters", 20_000, _wide_json),
    "deletion": Kind("Deleting an entity", "facts", 1_900, _hub_deletion),
    "states": Kind("Undated exclusive states", "states", 100, _undated_states),
    "restatements": Kind("Restatements of one fact", "episodes", 500, _restatements),
    "fields": Kind(
        "A search with unknown fields, which is refused", "fields", 100_000, _unknown_fields, is_refused=True
    ),
    "prose": Kind("Prose", "characters", 20_000, _prose),
}
