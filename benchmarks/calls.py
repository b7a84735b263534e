"""The API calls that benchmarks and tests share. Each takes a client of one group."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import Any

import httpx

from benchmarks.service import wait_until

type Json = dict[str, Any]


def get(client: httpx.Client, path: str, **params: str | int) -> Json:
    return dict(client.get(f"/v1/{path}", params=params).raise_for_status().json())


def post(client: httpx.Client, path: str, **body: object) -> Json:
    return dict(client.post(f"/v1/{path}", json=body or None).raise_for_status().json())


def delete(client: httpx.Client, path: str) -> None:
    client.delete(f"/v1/{path}").raise_for_status()


def search(client: httpx.Client, query: str, **options: object) -> list[Json]:
    return list(post(client, "facts/search", query=query, **options)["facts"])


def listed(client: httpx.Client, path: str) -> Iterator[Json]:
    """The items of every page."""
    page = get(client, path, limit=1000)
    yield from page["items"]
    while page["next_cursor"] is not None:
        page = get(client, path, limit=1000, cursor=page["next_cursor"])
        yield from page["items"]


def fact_count(client: httpx.Client) -> int:
    return int(get(client, "group")["fact_count"])


def episode_of(facts: Sequence[Json]) -> Json:
    return {"content": " ".join(fact["content"] for fact in facts), "external_facts": list(facts)}


def submit(client: httpx.Client, episodes: Iterable[Json]) -> None:
    for batch in batched(episodes, 200):
        post(client, "episodes/bulk", episodes=batch)


def wait_for_jobs(client: httpx.Client, seconds: float = 3600) -> None:
    wait_until(lambda: not get(client, "group")["pending_jobs"], seconds, "the jobs", pause_seconds=0.25)
    if failed := get(client, "group")["failed_jobs"]:
        raise RuntimeError(f"{failed} jobs failed")


def load(client: httpx.Client, episodes: Iterable[Json]) -> None:
    submit(client, episodes)
    wait_for_jobs(client)


def load_once(client: httpx.Client, episodes: Iterable[Json]) -> None:
    """A group that an earlier benchmark filled is used as it is."""
    if not fact_count(client):
        load(client, episodes)
