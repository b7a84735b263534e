"""Entity stats are kept on side nodes, because a SET on an entity would rewrite its index entry."""

import asyncio
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import dataclass

import orjson

from app.domain.concurrency import in_thread_if_many
from app.domain.model.exploration import Histogram, Metric
from app.domain.rules import entity_stats as stat_rules
from app.domain.rules.draft import Draft, Edit
from app.domain.rules.entity_stats import EntityStats, Pair, Shift
from app.store.graph import lookup, lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.lookup import FACTS
from app.store.graph.statement import Step
from app.store.records import evidence_pages


@dataclass(frozen=True, slots=True)
class Recount:
    """A recount holds the stats that a draft's entities will have once it is committed."""

    stats: dict[str, EntityStats]
    before: dict[str, EntityStats]  # Of those that are stored.
    mentions: dict[Pair, int]  # +1 or -1 for each (episode, entity) link that appears or goes.


def measured(stats: EntityStats) -> dict[Metric, int]:
    return {metric: getattr(stats, metric) for metric in Metric}


async def _by_uuid(graph: GroupGraph, entity_uuids: Iterable[str]) -> dict[str, EntityStats]:
    query = (
        "UNWIND $keys AS uuid MATCH (t:MemoryTally) WHERE t.uuid = uuid"
        " RETURN t.uuid, t.relations, t.tags, t.distinct_neighbors, t.distinct_episode_count"
    )
    rows = await graph.read_each(query, entity_uuids)
    return await in_thread_if_many(len(rows), lambda: {uuid: _stats_of(*row) for uuid, *row in rows})


def _stats_of(relations: str, tags: str, neighbors: int, episodes: int) -> EntityStats:
    return EntityStats(Counter(orjson.loads(relations)), Counter(orjson.loads(tags)), neighbors, episodes)


async def recount(graph: GroupGraph, draft: Draft, fresh_episode_uuids: frozenset[str]) -> Recount:
    """Work out a draft's new stats. `fresh_episode_uuids` support no stored fact, so they need no look-up."""
    shift = await asyncio.to_thread(lambda: stat_rules.shift_of(draft.facts.edits()))
    stored_uuids = draft.entities.stored.keys()
    stored = await _by_uuid(graph, shift.relations.keys() & stored_uuids)
    neighbour_queries, mention_queries = await asyncio.to_thread(
        _pair_queries, shift, stored_uuids, fresh_episode_uuids
    )
    neighbours = await _crossings(graph, shift.neighbours, neighbour_queries, Counter())
    paged = await evidence_pages.mention_counts(graph, {episode for episode, _ in mention_queries})
    mentions = await _crossings(graph, shift.mentions, mention_queries, paged)
    shifted = await asyncio.to_thread(stat_rules.shifted, stored, shift, neighbours, mentions)
    return Recount(shifted, stored, mentions)


def _pair_queries(
    shift: Shift, stored_uuids: Set[str], fresh_episode_uuids: Set[str]
) -> tuple[dict[Pair, str], dict[Pair, str]]:
    """Return the queries for the stored facts of each pair of neighbours, and of each mention."""
    neighbours = {
        pair: lookup_tokens.all_of(map(lookup_tokens.endpoint, pair))
        for pair in shift.neighbours
        if stored_uuids >= set(pair)
    }
    mentions = {
        (episode, entity): lookup_tokens.all_of(
            [lookup_tokens.episode(episode), lookup_tokens.endpoint(entity)]
        )
        for episode, entity in shift.mentions
        if episode not in fresh_episode_uuids and entity in stored_uuids
    }
    return neighbours, mentions


async def _crossings(
    graph: GroupGraph, moves: Counter[Pair], queries: Mapping[Pair, str], unindexed: Counter[Pair]
) -> dict[Pair, int]:
    found = await lookup.counts(graph, FACTS, list(queries.values()))
    return await in_thread_if_many(
        len(moves),
        lambda: stat_rules.crossings(moves, Counter(dict(zip(queries, found, strict=False))) + unindexed),
    )


def edits(draft: Draft, counts: Recount) -> dict[str, Edit[EntityStats]]:
    """Return each entity's stats before and after the draft. The draft's entities must be settled."""
    stored, current = draft.entities.stored, draft.entities.current
    kept = {uuid: stats for uuid, stats in counts.stats.items() if uuid in current}
    gone = [uuid for uuid in stored if uuid not in current]
    # An entity that is removed without losing a fact had no facts, so no count changes.
    return {
        uuid: Edit((counts.before.get(uuid) or EntityStats()) if uuid in stored else None, kept.get(uuid))
        for uuid in (*kept, *gone)
    }


def steps(draft: Draft, edited: Mapping[str, Edit[EntityStats]]) -> list[Step]:
    created, updated, removed = [], [], []
    for uuid, edit in edited.items():
        if edit.after is None:
            removed.append(uuid)
            continue
        row = _properties(uuid, draft.entities.current[uuid].name, edit.after)
        if edit.before is None:
            created.append(row)
        else:
            updated.append(row)
    return [
        Step("CREATE (t:MemoryTally) SET t = row", created),
        Step("MATCH (t:MemoryTally) WHERE t.uuid = row.uuid SET t += row", updated),
        Step("MATCH (t:MemoryTally) WHERE t.uuid = row DELETE t", removed),
    ]


def _properties(uuid: str, name: str, stats: EntityStats) -> dict[str, object]:
    return {
        "uuid": uuid,
        "name": name,
        **{metric.value: value for metric, value in measured(stats).items()},
        "relations": orjson.dumps(stats.relations).decode(),
        "tags": orjson.dumps(stats.tags).decode(),
    }


type _Counts = dict[Metric, Counter[int]]


async def read_histograms(graph: GroupGraph) -> dict[Metric, Histogram]:
    return {metric: Histogram(counts) for metric, counts in (await _current_histograms(graph)).items()}


async def histogram_update(graph: GroupGraph, edits: Collection[Edit[EntityStats]]) -> dict[str, object]:
    if not edits:
        return {}
    counts = await _current_histograms(graph)
    return await in_thread_if_many(len(edits), lambda: _shifted_histograms(counts, edits))


def _shifted_histograms(counts: _Counts, edits: Iterable[Edit[EntityStats]]) -> dict[str, object]:
    for edit in edits:
        for stats, sign in edit.signed_sides:
            for metric, value in measured(stats).items():
                counts[metric][value] += sign
    return {"histograms": orjson.dumps([list((+counts[metric]).items()) for metric in Metric]).decode()}


async def _current_histograms(graph: GroupGraph) -> _Counts:
    for (kept,) in await graph.read("MATCH (g:MemoryGroup) RETURN g.histograms"):
        if kept is not None:
            return {m: Counter(dict(pairs)) for m, pairs in zip(Metric, orjson.loads(kept), strict=True)}
    return await _counted_histograms(graph)


async def _counted_histograms(graph: GroupGraph) -> _Counts:
    """Count the histograms anew, for a group that has had no commit since its import or adoption."""
    query = (
        f"MATCH (t:MemoryTally) WITH {', '.join(f't.{metric} AS {metric}' for metric in Metric)},"
        f" count(t) AS entities RETURN toJSON(collect([entities, {', '.join(Metric)}]))"
    )
    counts: _Counts = {metric: Counter() for metric in Metric}
    for (combinations,) in await graph.read(query):
        for entities, *values in orjson.loads(combinations):
            for metric, value in zip(Metric, values, strict=True):
                counts[metric][value] += entities
    return counts
