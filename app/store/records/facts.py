"""These functions read facts, as readers see them or tracked with all that is behind them."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

import orjson

from app.domain.concurrency import in_thread_if_many
from app.domain.model.authority import Source
from app.domain.model.clock import to_micros, utc_now
from app.domain.model.filters import ListFilter
from app.domain.model.records import Fact, FactStatus
from app.domain.model.tracked_fact import Identity, TimelineKey, TrackedFact
from app.domain.rules.ordering import approved_facts_first
from app.store.graph import lookup, lookup_tokens, selection_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.codec import decoded
from app.store.graph.fact_codec import (
    TRACKED_COLUMNS,
    VIEW_COLUMNS,
    VIEW_LINE,
    tracked_of,
    view_of,
    views_by_seq,
)
from app.store.graph.lookup import EPISODES, FACTS
from app.store.graph.wire import Params, Row
from app.store.records import evidence_pages

# These mirror `status_of`. `valid_at` is ISO text in UTC, which sorts as time does.
_ENDED = "(n.invalid_us IS NOT NULL AND (n.invalid_us <= $now_us OR n.invalid_at <= n.valid_at))"
_HAS_STATUS = {
    FactStatus.ENDED: _ENDED,
    FactStatus.CURRENT: f"(NOT {_ENDED} AND n.valid_at <= $now)",
    FactStatus.FUTURE: f"(NOT {_ENDED} AND n.valid_at > $now)",
}
_SEARCH_REPLY_FACTS = 64  # Up to this many are read in the way that is quickest for a few.
_CHARS_IN_COLUMNS = 800  # A fact's columns take about as long to decode as this much JSON.


async def by_uuid(graph: GroupGraph, uuids: Iterable[str]) -> list[Fact]:
    return await _views(await lookup.by_key(graph, FACTS, "uuid", uuids, VIEW_COLUMNS))


async def by_seq(graph: GroupGraph, seqs: Iterable[int]) -> list[Fact]:
    wanted = list(dict.fromkeys(seqs))
    if 0 < len(wanted) <= _SEARCH_REPLY_FACTS:
        views = views_by_seq(line for (line,) in await lookup.few_facts_at(graph, wanted, VIEW_LINE))
        if views is not None:
            return [views[seq] for seq in wanted if seq in views]
    return await _views(await lookup.facts_at(graph, wanted, VIEW_COLUMNS))


async def tracked_by_uuid(graph: GroupGraph, uuids: Iterable[str]) -> list[TrackedFact]:
    return await _tracked(graph, await lookup.by_key(graph, FACTS, "uuid", uuids, TRACKED_COLUMNS))


async def tracked_by_seq(graph: GroupGraph, seqs: Iterable[int]) -> list[TrackedFact]:
    return await _tracked(graph, await lookup.facts_at(graph, seqs, TRACKED_COLUMNS))


async def tracked_with_identity(graph: GroupGraph, identities: Iterable[Identity]) -> list[TrackedFact]:
    wanted = set(identities)
    queries = (lookup_tokens.all_of(lookup_tokens.identity(key)) for key in wanted)
    found = await _tracked(graph, await lookup.matching(graph, FACTS, queries, TRACKED_COLUMNS))
    return [fact for fact in found if fact.identity in wanted]


async def tracked_touching(graph: GroupGraph, entity_uuids: Iterable[str]) -> list[TrackedFact]:
    return await _tracked_with_tokens(graph, map(lookup_tokens.endpoint, entity_uuids))


async def tracked_displaced_by(graph: GroupGraph, fact_uuids: Iterable[str]) -> list[TrackedFact]:
    """Return the facts that these have ended or outdated."""
    kinds = (lookup_tokens.ended_by, lookup_tokens.outdated_by)
    return await _tracked_with_tokens(graph, (token(uuid) for uuid in fact_uuids for token in kinds))


async def any_rule_applies_to(graph: GroupGraph, names: Iterable[str]) -> bool:
    queries = (lookup_tokens.has(lookup_tokens.applies_to(name)) for name in names)
    return bool(await lookup.matching_seqs(graph, FACTS, queries))


async def tracked_twins(graph: GroupGraph, of_facts: Collection[TrackedFact]) -> list[TrackedFact]:
    """Return the other facts of these facts' statements."""
    statements, known = {fact.statement_uuid for fact in of_facts}, {fact.seq for fact in of_facts}
    seqs = await lookup.matching_seqs(graph, FACTS, map(_of_statement, statements))
    found = await tracked_by_seq(graph, (seq for seq in seqs if seq not in known))
    return [fact for fact in found if fact.statement_uuid in statements]


def _of_statement(uuid: str) -> str:
    return lookup_tokens.all_of(lookup_tokens.statement(uuid))


async def tracked_pinned(graph: GroupGraph) -> list[TrackedFact]:
    """Return the approved facts that are pinned, ended ones included."""
    query = lookup_tokens.all_of([lookup_tokens.PINNED, lookup_tokens.APPROVED])
    return await _tracked(graph, await lookup.matching(graph, FACTS, [query], TRACKED_COLUMNS))


async def tracked_in_conflict(graph: GroupGraph, conflict_uuid: str) -> list[TrackedFact]:
    return await _tracked_with_tokens(graph, [lookup_tokens.conflict(conflict_uuid)])


async def tracked_on_timelines(
    graph: GroupGraph, since: Mapping[TimelineKey, datetime], *, changes_only: bool = False
) -> list[TrackedFact]:
    """Return the facts on each timeline that had not ended before its time."""
    condition = lookup_tokens.has(lookup_tokens.CHANGES_STATE) if changes_only else ""
    keys = [
        [lookup_tokens.both(lookup_tokens.timeline(key), condition), to_micros(moment)]
        for key, moment in since.items()
    ]
    query = (
        f"UNWIND $keys AS line WITH line[0] AS q, line[1] AS since {FACTS.search}"
        " WITH n WHERE n.invalid_us IS NULL OR n.invalid_us >= since RETURN toJSON(collect(n.seq))"
    )
    rows = await graph.read_each(query, keys)
    return await tracked_by_seq(graph, sorted(seq for (seqs,) in rows for seq in orjson.loads(seqs)))


async def filter_query(graph: GroupGraph, wanted: ListFilter) -> str:
    """Return the full-text query for a list's filters, but for approval and those of `_conditions`."""
    tokens = [
        token(value)
        for token, value in (
            (lookup_tokens.endpoint, wanted.entity_uuid),
            (lookup_tokens.external_ref, wanted.external_ref),
            (lookup_tokens.ended_by, wanted.superseded_by),
        )
        if value is not None
    ]
    if wanted.source is not None:
        tokens.append(lookup_tokens.source(wanted.source))
    if wanted.reviewed is not None:
        tokens.append(lookup_tokens.REVIEWED if wanted.reviewed else lookup_tokens.UNREVIEWED)
    if wanted.proposed is not None:
        tokens.append(lookup_tokens.PROPOSED if wanted.proposed else lookup_tokens.NOT_PROPOSED)
    if wanted.pinned is not None:
        tokens.append(lookup_tokens.PINNED if wanted.pinned else lookup_tokens.NOT_PINNED)
    if wanted.outdated is not None:
        tokens.append(lookup_tokens.OUTDATED if wanted.outdated else lookup_tokens.NOT_OUTDATED)
    return lookup_tokens.both(
        lookup_tokens.all_of(tokens),
        lookup_tokens.tagged(wanted.tags, wanted.tag_mode),
        *await _evidence_queries(graph, wanted),
    )


async def _evidence_queries(graph: GroupGraph, wanted: ListFilter) -> list[str]:
    """Return a query for each filter that any one piece of a fact's evidence can meet."""
    conditions = list(selection_tokens.alternatives(wanted.selection))
    if wanted.session_id is not None:
        conditions.append([lookup_tokens.session(wanted.session_id)])
    queries = [await evidence_pages.query_for_any(graph, tokens) for tokens in conditions]
    if wanted.external_id is not None:
        holders = lookup_tokens.has(lookup_tokens.external_id(wanted.external_id))
        rows = await lookup.matching(graph, EPISODES, [holders], "n.uuid")
        queries.append(await evidence_pages.query_for_episodes(graph, [uuid for (uuid,) in rows]))
    return queries


async def filter_query_with_approval(graph: GroupGraph, wanted: ListFilter) -> str:
    tier = "" if wanted.approved is None else lookup_tokens.has(lookup_tokens.tier(wanted.approved))
    return lookup_tokens.both(await filter_query(graph, wanted), tier)


async def page(
    graph: GroupGraph, wanted: ListFilter, query: str, approved: bool, after: int, limit: int
) -> list[int]:
    """Return the seqs of one tier's next facts. `query` is the `filter_query` of `wanted`."""
    in_tier = lookup_tokens.both(query, lookup_tokens.has(lookup_tokens.tier(approved)))
    where, params = _conditions(wanted)
    found: list[int] = []
    while len(found) < limit:
        seqs = await lookup.page_seqs(
            graph, FACTS, in_tier, after, limit, newest_first=wanted.newest_first, where=where, **params
        )
        found += await _first_of_statements(graph, wanted, query, seqs) if wanted.one_per_statement else seqs
        if len(seqs) < limit:
            break
        after = seqs[-1]
    return found[:limit]


async def newest(graph: GroupGraph, wanted: ListFilter, limit: int) -> list[Fact]:
    """Return the newest facts of both tiers that a list admits, twins included."""
    query = await filter_query_with_approval(graph, wanted)
    where, params = _conditions(wanted)
    seqs = await lookup.page_seqs(graph, FACTS, query, -1, limit, newest_first=True, where=where, **params)
    return await by_seq(graph, seqs)


def _conditions(wanted: ListFilter) -> tuple[str, Params]:
    """Return the Cypher condition on `n` for the filters that no token answers, and its parameters."""
    bounds = ((">", wanted.created_after), ("<", wanted.created_before))
    conditions = [f"n.created_us {sign} {to_micros(moment)}" for sign, moment in bounds if moment]
    if wanted.status:
        conditions.append(f"({' OR '.join(_HAS_STATUS[status] for status in wanted.status)})")
    if wanted.text is not None:
        conditions.append("all(word IN $words WHERE toLower(n.fact) CONTAINS toLower(word))")
    if wanted.superseded_by is not None:
        # The token is also on a fact that something else has ended earlier. Only the view tells them apart.
        conditions.append("n.card CONTAINS $successor")
    now = utc_now()
    return " AND ".join(conditions) or "true", {
        "now": now.isoformat(),
        "now_us": to_micros(now),
        "words": (wanted.text or "").split(),
        "successor": f'"superseded_by":"{wanted.superseded_by}"',
    }


async def _first_of_statements(
    graph: GroupGraph, wanted: ListFilter, query: str, seqs: list[int]
) -> list[int]:
    """Keep one fact of each statement: of those that the list admits, the oldest in the first tier."""
    statements = {fact.statement_uuid for fact in await by_seq(graph, seqs)}
    queries = (lookup_tokens.both(query, _of_statement(uuid)) for uuid in statements)
    members = await by_seq(graph, await lookup.matching_seqs(graph, FACTS, queries))
    first: dict[str, int] = {}
    for fact in approved_facts_first(filter(wanted.admits_tier_and_times, members)):
        first.setdefault(fact.statement_uuid, fact.seq)
    kept = {seq for uuid, seq in first.items() if uuid in statements}
    return [seq for seq in seqs if seq in kept]


async def disputed_page(graph: GroupGraph, after: int, limit: int) -> list[TrackedFact]:
    return await tracked_by_seq(
        graph, await lookup.page_seqs(graph, FACTS, lookup_tokens.has(lookup_tokens.DISPUTED), after, limit)
    )


async def highest_authority(graph: GroupGraph, *, above: int, among: str = "") -> int:
    """Return the highest rank among the facts that match the query `among`, and at least `above`."""
    for rank in range(len(Source) - 1, above, -1):
        if await lookup.page_seqs(
            graph, FACTS, lookup_tokens.both(among, lookup_tokens.has(lookup_tokens.authority(rank))), -1, 1
        ):
            return rank
    return above


async def _tracked_with_tokens(graph: GroupGraph, tokens: Iterable[str]) -> list[TrackedFact]:
    return await _tracked(
        graph, await lookup.matching(graph, FACTS, map(lookup_tokens.has, tokens), TRACKED_COLUMNS)
    )


async def _views(rows: list[Row]) -> list[Fact]:
    return await in_thread_if_many(len(rows), lambda: list(map(view_of, rows)))


async def _tracked(graph: GroupGraph, rows: list[Row]) -> list[TrackedFact]:
    found = await decoded(tracked_of, rows, sum(len(row[0]) + _CHARS_IN_COLUMNS for row in rows))
    return found if graph.abridges_facts else await evidence_pages.completed(graph, found)
