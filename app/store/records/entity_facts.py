"""This module reads some of an entity's facts, at a cost that does not grow with a hub's size."""

from collections.abc import AsyncIterator, Iterable, Set
from datetime import datetime
from typing import NamedTuple

import orjson

from app.domain.model.clock import to_micros
from app.domain.model.tracked_fact import TrackedFact
from app.store.graph import lookup, lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.lookup import FACTS
from app.store.graph.rank_features import FEATURES_PROPERTY, RankFeatures
from app.store.records import facts

_HUB_FACTS = 2 * lookup_tokens.BUCKET_SIZE
_CURRENT = "n.valid_at <= $now_text AND (n.invalid_us IS NULL OR n.invalid_us > $now)"
_FIRST, _LATEST = 12, 36
# Only two of the features are cut from their JSON array, which the flags lead.
_OUTLINES = (
    "WITH uuid, n ORDER BY n.seq WITH uuid, collect(n) AS own"
    f" UNWIND CASE WHEN size(own) > {_FIRST + _LATEST}"
    f" THEN own[..{_FIRST}] + own[-{_LATEST}..] ELSE own END AS n"
    f" WITH uuid, n, split(n.{FEATURES_PROPERTY}, ',') AS features"
    " RETURN uuid, toJSON(collect([n.seq, toInteger(substring(features[0], 1)),"
    f" features[{RankFeatures._fields.index('statement')}], n.source_node_uuid, n.name, n.episodes[0]]))"
)


class FactOutline(NamedTuple):
    """An outline is enough of a fact to choose it by, without reading its text."""

    seq: int
    flags: int
    statement: str  # Equal for the facts of one statement.
    subject_uuid: str
    relation: str
    episode_uuid: str


async def counts(graph: GroupGraph, entity_uuids: Iterable[str]) -> dict[str, int]:
    """Return how many facts each stored entity has."""
    query = "UNWIND $keys AS uuid MATCH (t:MemoryTally) WHERE t.uuid = uuid RETURN uuid, t.relation_count"
    return {row[0]: row[1] for row in await graph.read_each(query, entity_uuids)}


async def current_outlines(
    graph: GroupGraph, entity_uuids: Iterable[str], now: datetime
) -> dict[str, list[FactOutline]]:
    """Return the first and the latest of each entity's current facts. A hub gives only recent ones."""
    sizes = await counts(graph, entity_uuids)
    query = (
        f"UNWIND $keys AS key WITH key[0] AS uuid, key[1] AS q {FACTS.search}"
        f" WITH uuid, n WHERE {_CURRENT} {_OUTLINES}"
    )
    small = ([uuid, _touching(uuid)] for uuid, size in sizes.items() if size <= _HUB_FACTS)
    found = {row[0]: row[1] for row in await graph.read_each(query, small, **_moment(now))}
    for hub in (uuid for uuid, size in sizes.items() if size > _HUB_FACTS):
        found[hub] = await _latest_outlines(graph, hub, now)
    return {uuid: [FactOutline(*row) for row in orjson.loads(rows)] for uuid, rows in found.items()}


async def _latest_outlines(graph: GroupGraph, uuid: str, now: datetime) -> str:
    # The index gives matches oldest first, so the buckets are searched one by one from the newest.
    query = (
        "UNWIND range($last, 0, -1) AS bucket WITH $before + toString(bucket) + $after AS q"
        f" {FACTS.search} WITH n WHERE {_CURRENT} WITH $uuid AS uuid, n LIMIT $limit {_OUTLINES}"
    )
    pattern = lookup_tokens.all_of([lookup_tokens.BUCKET_PREFIX + "*", lookup_tokens.endpoint(uuid)])
    before, after = pattern.split("*")
    last = graph.state.next_fact_seq // lookup_tokens.BUCKET_SIZE
    rows = await graph.read(
        query,
        uuid=uuid,
        last=last,
        before=before,
        after=after,
        limit=lookup_tokens.BUCKET_SIZE,
        **_moment(now),
    )
    return str(rows[0][1]) if rows else "[]"


async def pages(graph: GroupGraph, uuid: str, size: int) -> AsyncIterator[list[TrackedFact]]:
    """Yield all of an entity's facts, oldest first."""
    after = -1
    while seqs := await lookup.page_seqs(graph, FACTS, _touching(uuid), after, size):
        yield await facts.tracked_by_seq(graph, seqs)
        after = seqs[-1]


async def quoting(graph: GroupGraph, session_ids: Set[str], texts: Iterable[str]) -> list[TrackedFact]:
    """Return the facts of these sessions that hold one of the texts, which all begin with a bracket."""
    query = (
        f"UNWIND $keys AS q {FACTS.search} WITH n WHERE n.fact CONTAINS '['"
        " WITH n WHERE any(text IN $texts WHERE n.fact CONTAINS text) RETURN toJSON(collect(n.seq))"
    )
    tokens = [*map(lookup_tokens.session, session_ids), lookup_tokens.PAGED]
    rows = await graph.read_each(query, map(lookup_tokens.has, tokens), texts=list(texts))
    found = await facts.tracked_by_seq(graph, {seq for (seqs,) in rows for seq in orjson.loads(seqs)})
    return [fact for fact in found if not session_ids.isdisjoint(fact.session_ids)]


def _moment(now: datetime) -> dict[str, object]:
    """Return the query parameters for a time.

    A fact's start is stored only as UTC text, which sorts as the times do.
    """
    return {"now": to_micros(now), "now_text": now.isoformat()}


def _touching(uuid: str) -> str:
    return lookup_tokens.has(lookup_tokens.endpoint(uuid))
