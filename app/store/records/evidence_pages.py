"""This module reads the pages that hold the older evidence and history of much restated facts.

Such a *paged* fact has no lookup tokens for its episodes, and those for sessions, speakers, users and
metadata may be on its pages alone. So whoever looks facts up by these asks here.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import orjson

from app.domain.model.abridged_fact import AbridgedFact
from app.domain.model.records import SHOWN_EPISODES
from app.domain.model.tracked_fact import TrackedFact
from app.store.graph import lookup, lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.codec import EVIDENCE_PAGE, decoded
from app.store.graph.fact_codec import TRACKED_COLUMNS, tracked_of
from app.store.graph.lookup import EPISODES, FACTS
from app.store.graph.paging import joined
from app.store.graph.wire import Row

_PAGES_OF_UUID = "MATCH (p:MemoryEvidence) WHERE p.fact = uuid"
# This binds `episodes` to those of the fact `n`, some of them twice. Its own list begins with those shown.
ALL_EPISODES = (
    f"CALL {{ WITH n WITH n.uuid AS uuid, size(n.episodes) AS listed WHERE listed >= {SHOWN_EPISODES}"
    f" WITH uuid {_PAGES_OF_UUID} UNWIND p.episodes AS episode RETURN collect(episode) AS older }}"
    " WITH n, n.episodes + older AS episodes"
)


async def whole_rows(graph: GroupGraph, uuids: Iterable[str]) -> dict[str, Row]:
    """Return the rows for `whole_of`, by uuid. One query reads a fact and its pages, so the two agree."""
    query = (
        f"UNWIND $keys AS uuid MATCH {FACTS.pattern} WHERE n.uuid = uuid"
        f" CALL {{ WITH uuid {_PAGES_OF_UUID} RETURN collect(p.record) AS pages }}"
        f" RETURN uuid, {TRACKED_COLUMNS}, pages"
    )
    return {row[0]: row[1:] for row in await graph.read_each(query, uuids)}


def whole_of(row: Row) -> TrackedFact:
    """Return the fact that a row of `TRACKED_COLUMNS` and its pages holds."""
    head = tracked_of(row[:-1])
    return joined(head, list(map(EVIDENCE_PAGE.load, row[-1]))) if isinstance(head, AbridgedFact) else head


async def completed(graph: GroupGraph, found: Sequence[TrackedFact]) -> list[TrackedFact]:
    """Return the facts with the abridged ones read whole, less any of those that was deleted meanwhile."""
    uuids = {fact.uuid for fact in found if isinstance(fact, AbridgedFact)}
    if not uuids:
        return list(found)
    rows = list((await whole_rows(graph, uuids)).values())
    chars = sum(len(page) for row in rows for page in row[-1])
    whole = {fact.uuid: fact for fact in await decoded(whole_of, rows, chars)}
    return [whole.get(fact.uuid, fact) for fact in found if fact.uuid in whole or fact.uuid not in uuids]


async def query_for_any(graph: GroupGraph, tokens: Sequence[str]) -> str:
    """Return a query for the facts whose evidence has any of a few tokens, on their pages or not."""
    query = (
        "MATCH (p:MemoryEvidence) WHERE any(token IN $tokens WHERE (p.marks + ' ') CONTAINS (token + ' '))"
        " RETURN toJSON(collect(DISTINCT p.fact))"
    )
    uuids = (uuid for (found,) in await graph.read(query, tokens=tokens) for uuid in orjson.loads(found))
    return lookup_tokens.any_of([*tokens, *map(lookup_tokens.paged_fact, uuids)])


class _Support(NamedTuple):
    episode_uuid: str
    fact_uuid: str
    endpoint_uuids: set[str]


async def _supports(graph: GroupGraph, episode_uuids: Collection[str]) -> list[_Support]:
    """Return each paged fact that one of the episodes lists."""
    query = (
        f"WITH $paged AS q {FACTS.search} RETURN collect([n.uuid, n.source_node_uuid, n.target_node_uuid])"
    )
    rows = await graph.read(query, paged=lookup_tokens.has(lookup_tokens.PAGED)) if episode_uuids else []
    ends = {uuid: set(endpoints) for (found,) in rows for uuid, *endpoints in found}
    lists = await lookup.by_key(
        graph, EPISODES, "uuid", episode_uuids if ends else (), "n.uuid, n.entity_edges"
    )
    return [
        _Support(episode, uuid, ends[uuid]) for episode, listed in lists for uuid in listed if uuid in ends
    ]


async def query_for_episodes(graph: GroupGraph, episode_uuids: Collection[str]) -> str:
    """Return a query for the facts that any of the episodes supports."""
    paged = sorted({support.fact_uuid for support in await _supports(graph, episode_uuids)})
    tokens = [*map(lookup_tokens.episode, episode_uuids), *map(lookup_tokens.paged_fact, paged)]
    return lookup_tokens.any_of(tokens or [lookup_tokens.NOTHING])


async def mention_counts(graph: GroupGraph, episode_uuids: Collection[str]) -> Counter[tuple[str, str]]:
    """Count the paged facts that each pair of one of the episodes and an entity has."""
    supports = await _supports(graph, episode_uuids)
    return Counter((support.episode_uuid, uuid) for support in supports for uuid in support.endpoint_uuids)
