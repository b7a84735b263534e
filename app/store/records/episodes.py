"""These functions read and store episodes, and the positions at which their sessions go on."""

from collections.abc import AsyncIterator, Iterable, Sequence
from datetime import datetime

from pydantic_core import to_json

from app.domain.model.clock import from_micros, to_micros
from app.domain.model.filters import ListFilter
from app.domain.model.records import Episode, EpisodeKind
from app.domain.model.selection import Selection
from app.store.graph import lookup, lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.codec import EPISODE_COLUMNS, episode_numbering, episode_of, episode_properties
from app.store.graph.lookup import EPISODES, FACTS
from app.store.graph.statement import Step
from app.store.graph.wire import Params
from app.store.records import evidence_pages, facts

_WITHOUT_CONTENT = "n.record, '', n.entity_edges, n.seq"
_SCAN_PAGE = 1_000


async def by_uuid(graph: GroupGraph, uuids: Iterable[str]) -> list[Episode]:
    return list(map(episode_of, await lookup.by_key(graph, EPISODES, "uuid", uuids, EPISODE_COLUMNS)))


async def by_seq(graph: GroupGraph, seqs: Iterable[int]) -> list[Episode]:
    return list(map(episode_of, await lookup.by_key(graph, EPISODES, "seq", seqs, EPISODE_COLUMNS)))


async def with_external_id(graph: GroupGraph, external_ids: Iterable[str]) -> list[Episode]:
    """Return the episodes, oldest first. An id has several only while a replacement waits for its job."""
    queries = (lookup_tokens.has(lookup_tokens.external_id(value)) for value in external_ids)
    return await by_seq(graph, await lookup.matching_seqs(graph, EPISODES, queries))


async def fact_uuids(graph: GroupGraph, uuids: Iterable[str]) -> dict[str, list[str]]:
    rows = await lookup.by_key(graph, EPISODES, "uuid", uuids, "n.uuid, n.entity_edges")
    return {row[0]: row[1] for row in rows}


async def lengths(graph: GroupGraph, uuids: Iterable[str]) -> dict[str, int]:
    rows = await lookup.by_key(graph, EPISODES, "uuid", uuids, "n.uuid, size(n.content)")
    return {row[0]: row[1] for row in rows}


async def count(graph: GroupGraph) -> int:
    rows = await graph.read("MATCH (n:Episodic) RETURN count(n)")
    return int(rows[0][0]) if rows else 0


async def latest(graph: GroupGraph, limit: int) -> list[Episode]:
    """Return the episodes that happened last, oldest first."""
    query = "MATCH (n:Episodic) RETURN n.seq ORDER BY n.valid_at DESC, n.seq DESC LIMIT $limit"
    found = await by_seq(graph, [seq for (seq,) in await graph.read(query, limit=limit)])
    return sorted(found, key=lambda episode: (episode.reference_time, episode.seq))


async def latest_in_session(
    graph: GroupGraph,
    session_id: str,
    limit: int,
    *,
    before_seq: int | None = None,
    kind: EpisodeKind | None = None,
) -> list[Episode]:
    """Return a session's last episodes, oldest first."""
    tokens = [lookup_tokens.session(session_id), *([lookup_tokens.kind(kind)] if kind else [])]
    seqs = await lookup.matching_seqs(graph, EPISODES, [lookup_tokens.all_of(tokens)])
    return await by_seq(graph, [seq for seq in seqs if before_seq is None or seq < before_seq][-limit:])


async def next_positions(graph: GroupGraph, session_ids: Iterable[str]) -> dict[str, int | None]:
    query = (
        "UNWIND $keys AS session CALL { WITH session WITH session[1] AS q"
        f" {EPISODES.search} RETURN max(n.next_place) AS position }} RETURN session[0], position"
    )
    keys = [[session_id, lookup_tokens.has(lookup_tokens.session(session_id))] for session_id in session_ids]
    return {row[0]: row[1] for row in await graph.read_each(query, keys)}


def episodes_step(episodes: Sequence[Episode]) -> Step:
    """Return the step that stores episodes which have no job."""
    # Accepting a job moves the counter too, so it is read in place.
    cypher = (
        "MATCH (m:MemoryGroup) WITH row, m, m.next_job_seq AS first SET m.next_job_seq = first + size(row)"
        " WITH row, first UNWIND range(0, size(row) - 1) AS offset"
        " WITH row[offset] AS episode, first + offset AS seq"
        f" CREATE (p:Episodic) {episode_numbering('episode')}"
    )
    return Step(cypher, [list(map(episode_properties, episodes))] if episodes else [], exact=False)


def next_position_step(next_positions: Iterable[tuple[str, int]]) -> Step:
    """Return the step that notes on each episode where its session goes on."""
    return Step("MATCH (p:Episodic) WHERE p.uuid = row[0] SET p.next_place = row[1]", list(next_positions))


async def selected(graph: GroupGraph, selection: Selection) -> AsyncIterator[list[Episode]]:
    """Yield the episodes that a selection admits, oldest first and without their content."""
    session_id = selection.session_id
    query = "" if session_id is None else lookup_tokens.has(lookup_tokens.session(session_id))
    async for found in _scan(graph, query, *_prefilter(selection)):
        yield list(filter(selection.admits, found))


def expired(graph: GroupGraph, now: datetime) -> AsyncIterator[list[Episode]]:
    """Yield the episodes whose `expires_at` has come, without their content."""
    query = lookup_tokens.has(lookup_tokens.EXPIRES)
    return _scan(graph, query, "n.expires_us <= $now", {"now": to_micros(now)})


async def next_expiries(graph: GroupGraph, now: datetime) -> tuple[datetime | None, datetime | None]:
    """Return the earliest `expires_at` of all, and the earliest that is still to come."""
    query = (
        f"WITH $expiring AS q {EPISODES.search}"
        " RETURN min(n.expires_us), min(CASE WHEN n.expires_us > $now THEN n.expires_us END)"
    )
    rows = await graph.read(query, expiring=lookup_tokens.has(lookup_tokens.EXPIRES), now=to_micros(now))
    first, following = (None if us is None else from_micros(us) for us in (rows[0] if rows else (None, None)))
    return first, following


async def _scan(graph: GroupGraph, query: str, where: str, params: Params) -> AsyncIterator[list[Episode]]:
    after = -1
    while seqs := await lookup.page_seqs(
        graph, EPISODES, query, after, _SCAN_PAGE, newest_first=False, where=where, **params
    ):
        yield await _without_content(graph, seqs)
        after = seqs[-1]


async def _without_content(graph: GroupGraph, seqs: Iterable[int]) -> list[Episode]:
    return list(map(episode_of, await lookup.by_key(graph, EPISODES, "seq", seqs, _WITHOUT_CONTENT)))


def _prefilter(selection: Selection) -> tuple[str, Params]:
    """Return a Cypher condition that passes every episode which the selection admits, and few others.

    It searches the stored JSON, so it needs no index and also finds the episodes of earlier releases.
    """
    texts = [selection.user_id, "speaker" if selection.speaker else None]
    for key, value in selection.metadata:
        texts += [key, None if value.lstrip("-")[:1].isdigit() else value]  # A number has many spellings.
    days = {"valid_at": selection.before, "created_at": selection.created_before}
    conditions = [f"left(n.{name}, 10) <= '{day.date().isoformat()}'" for name, day in days.items() if day]
    parts = [to_json(text).decode()[1:-1] for text in texts if text]
    if parts:
        conditions.append("all(part IN $parts WHERE n.record CONTAINS part)")
    return " AND ".join(conditions) or "true", {"parts": parts}


async def page(graph: GroupGraph, wanted: ListFilter, after: int, limit: int) -> list[int]:
    """Return the next episodes' seqs. Filters that describe facts select the episodes behind them."""
    if wanted.selection == Selection():
        return await _candidates(graph, wanted, after, limit)
    found: list[int] = []
    while len(found) < limit and (seqs := await _candidates(graph, wanted, after, _SCAN_PAGE)):
        found += [item.seq for item in await _without_content(graph, seqs) if wanted.selection.admits(item)]
        after = seqs[-1]
    return found[:limit]


async def _candidates(graph: GroupGraph, wanted: ListFilter, after: int, limit: int) -> list[int]:
    """Return the next seqs that meet every filter, except that they need not meet the selection."""
    own = lookup_tokens.both(
        lookup_tokens.tagged(wanted.tags, wanted.tag_mode),
        "" if wanted.session_id is None else lookup_tokens.has(lookup_tokens.session(wanted.session_id)),
        ""
        if wanted.external_id is None
        else lookup_tokens.has(lookup_tokens.external_id(wanted.external_id)),
    )
    of_facts = ListFilter(
        entity_uuid=wanted.entity_uuid, external_ref=wanted.external_ref, approved=wanted.approved
    )
    through_facts = await facts.filter_query_with_approval(graph, of_facts)
    if not through_facts:
        where, params = _prefilter(wanted.selection)
        return await lookup.page_seqs(
            graph, EPISODES, own, after, limit, newest_first=wanted.newest_first, where=where, **params
        )
    reached = (
        f"{FACTS.search} {evidence_pages.ALL_EPISODES} UNWIND episodes AS uuid WITH DISTINCT uuid"
        " MATCH (e:Episodic) WHERE e.uuid = uuid WITH e.seq AS seq"
    )
    return await lookup.page_reached(
        graph, EPISODES, reached, through_facts, own, after, limit, newest_first=wanted.newest_first
    )
