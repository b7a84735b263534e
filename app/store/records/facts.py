"""Reading facts."""

from collections.abc import Iterable, Mapping
from datetime import datetime

import numpy as np
import orjson

from app.domain.model.authority import Source
from app.domain.model.clock import to_micros
from app.domain.model.filters import ListFilter
from app.domain.model.records import Fact
from app.domain.model.tracked_fact import Identity, TimelineKey, TrackedFact
from app.domain.model.vectors import Vector
from app.store.graph import lookup, lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.codec import CARD, TRACKED_FACT
from app.store.graph.lookup import EPISODES, FACTS
from app.store.graph.wire import Row


async def by_uuid(graph: GroupGraph, uuids: Iterable[str]) -> list[Fact]:
    return [CARD.load(card) for (card,) in await lookup.by_key(graph, FACTS, "uuid", uuids, "n.card")]


async def by_seq(graph: GroupGraph, seqs: Iterable[int]) -> list[Fact]:
    return [CARD.load(card) for (card,) in await lookup.facts_at(graph, seqs, "n.card")]


async def vectors(graph: GroupGraph, uuids: Iterable[str]) -> dict[str, Vector]:
    rows = await lookup.by_key(graph, FACTS, "uuid", uuids, "n.uuid, n.fact_embedding")
    return {uuid: np.array(vector, dtype=np.float32) for uuid, vector in rows}


async def tracked_by_uuid(graph: GroupGraph, uuids: Iterable[str]) -> list[TrackedFact]:
    return _tracked(await lookup.by_key(graph, FACTS, "uuid", uuids, "n.record"))


async def tracked_by_seq(graph: GroupGraph, seqs: Iterable[int]) -> list[TrackedFact]:
    return _tracked(await lookup.facts_at(graph, seqs, "n.record"))


async def tracked_at_places(graph: GroupGraph, places: Iterable[int]) -> list[TrackedFact]:
    return _tracked(await lookup.by_key(graph, FACTS, "place", places, "n.record"))


async def tracked_with_identity(graph: GroupGraph, identities: Iterable[Identity]) -> list[TrackedFact]:
    return await _tracked_marked(graph, map(lookup_tokens.identity, identities))


async def tracked_touching(graph: GroupGraph, entity_uuids: Iterable[str]) -> list[TrackedFact]:
    return await _tracked_marked(graph, map(lookup_tokens.end, entity_uuids))


async def tracked_ended_by(graph: GroupGraph, fact_uuids: Iterable[str]) -> list[TrackedFact]:
    return await _tracked_marked(graph, map(lookup_tokens.ended_by, fact_uuids))


async def tracked_outdated_by(graph: GroupGraph, fact_uuids: Iterable[str]) -> list[TrackedFact]:
    return await _tracked_marked(graph, map(lookup_tokens.outdated_by, fact_uuids))


async def tracked_in_statements(graph: GroupGraph, statement_uuids: Iterable[str]) -> list[TrackedFact]:
    return await _tracked_marked(graph, map(lookup_tokens.statement, statement_uuids))


async def tracked_pinned(graph: GroupGraph) -> list[TrackedFact]:
    """Return the approved facts that are pinned, ended ones included."""
    return await _tracked_marked(graph, [lookup_tokens.PINNED])


async def tracked_in_conflict(graph: GroupGraph, conflict_uuid: str) -> list[TrackedFact]:
    return await _tracked_marked(graph, [lookup_tokens.conflict(conflict_uuid)])


async def tracked_on_timelines(
    graph: GroupGraph, since: Mapping[TimelineKey, datetime], *, changes_only: bool = False
) -> list[TrackedFact]:
    """The facts on each timeline that had not ended before its time."""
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
    """The full-text query for a list's filters, approval aside."""
    tokens = [
        mark(value)
        for mark, value in (
            (lookup_tokens.session, wanted.session_id),
            (lookup_tokens.end, wanted.entity_uuid),
            (lookup_tokens.external_ref, wanted.external_ref),
        )
        if value is not None
    ]
    episodes = ""
    if wanted.external_id is not None:
        rows = await lookup.matching(
            graph, EPISODES, [lookup_tokens.has(lookup_tokens.external_id(wanted.external_id))], "n.uuid"
        )
        episodes = lookup_tokens.any_of(lookup_tokens.episode(uuid) for (uuid,) in rows) or lookup_tokens.has(
            lookup_tokens.NOTHING
        )
    return lookup_tokens.both(
        lookup_tokens.all_of(tokens), lookup_tokens.tagged(wanted.tags, wanted.tag_mode), episodes
    )


async def filter_query_with_approval(graph: GroupGraph, wanted: ListFilter) -> str:
    tier = "" if wanted.approved is None else lookup_tokens.has(lookup_tokens.tier(wanted.approved))
    return lookup_tokens.both(await filter_query(graph, wanted), tier)


async def page(graph: GroupGraph, query: str, approved: bool, after: int, limit: int) -> list[int]:
    """The seqs of one tier's next facts."""
    return await lookup.page_seqs(
        graph, FACTS, lookup_tokens.both(query, lookup_tokens.has(lookup_tokens.tier(approved))), after, limit
    )


async def disputed_page(graph: GroupGraph, after: int, limit: int) -> list[TrackedFact]:
    return await tracked_by_seq(
        graph, await lookup.page_seqs(graph, FACTS, lookup_tokens.has(lookup_tokens.DISPUTED), after, limit)
    )


async def highest_authority(graph: GroupGraph, *, above: int, among: str = "") -> int:
    """Of the facts that match the query `among`, or of all. It is `above` if none exceeds that."""
    for rank in range(len(Source) - 1, above, -1):
        if await lookup.page_seqs(
            graph, FACTS, lookup_tokens.both(among, lookup_tokens.has(lookup_tokens.authority(rank))), -1, 1
        ):
            return rank
    return above


async def _tracked_marked(graph: GroupGraph, tokens: Iterable[str]) -> list[TrackedFact]:
    return _tracked(await lookup.matching(graph, FACTS, map(lookup_tokens.has, tokens), "n.record"))


def _tracked(rows: list[Row]) -> list[TrackedFact]:
    return [TRACKED_FACT.load(record) for (record,) in rows]
