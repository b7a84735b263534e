"""These functions read episodes, and the positions at which their sessions go on."""

from collections.abc import Iterable

from app.domain.model.filters import ListFilter
from app.domain.model.records import Episode, EpisodeKind
from app.store.graph import lookup, lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.codec import EPISODE_COLUMNS, episode_of
from app.store.graph.lookup import EPISODES, FACTS
from app.store.graph.statement import Step
from app.store.records import facts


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


async def next_places(graph: GroupGraph, session_ids: Iterable[str]) -> dict[str, int | None]:
    query = (
        "UNWIND $keys AS session CALL { WITH session WITH session[1] AS q"
        f" {EPISODES.search} RETURN max(n.next_place) AS place }} RETURN session[0], place"
    )
    keys = [[session_id, lookup_tokens.has(lookup_tokens.session(session_id))] for session_id in session_ids]
    return {row[0]: row[1] for row in await graph.read_each(query, keys)}


def next_place_step(next_places: Iterable[tuple[str, int]]) -> Step:
    """Return the step that notes on each episode where its session goes on."""
    return Step("MATCH (p:Episodic) WHERE p.uuid = row[0] SET p.next_place = row[1]", list(next_places))


async def page(graph: GroupGraph, wanted: ListFilter, after: int, limit: int) -> list[int]:
    """Return the next episodes' seqs. Filters that describe facts select the episodes behind them."""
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
        return await lookup.page_seqs(graph, EPISODES, own, after, limit, newest_first=wanted.newest_first)
    reached = (
        f"{FACTS.search} UNWIND n.episodes AS uuid WITH DISTINCT uuid"
        " MATCH (e:Episodic) WHERE e.uuid = uuid WITH e.seq AS seq"
    )
    return await lookup.page_reached(
        graph, EPISODES, reached, through_facts, own, after, limit, newest_first=wanted.newest_first
    )
