"""Structural counts per entity, on side nodes: a SET on an entity would rewrite its index entry."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import orjson

from app.domain import structure
from app.domain.draft import Draft, Edit
from app.domain.exploration import Metric
from app.domain.structure import Pair, Tally
from app.store import lookup, marks
from app.store.graph import GroupGraph
from app.store.lookup import FACTS
from app.store.statement import Step


@dataclass(frozen=True, slots=True)
class Recount:
    """The counts of the entities that a draft touches, as they will be."""

    tallies: dict[str, Tally]
    before: dict[str, Tally]  # Of those that are stored.
    mentions: dict[Pair, int]  # +1 or -1 for each (episode, entity) link that appears or goes.


def measured(tally: Tally) -> dict[Metric, int]:
    return {metric: getattr(tally, metric) for metric in Metric}


async def _by_uuid(graph: GroupGraph, entity_uuids: Iterable[str]) -> dict[str, Tally]:
    query = (
        "UNWIND $keys AS uuid MATCH (t:MemoryTally) WHERE t.uuid = uuid"
        " RETURN t.uuid, t.relations, t.tags, t.distinct_neighbors, t.distinct_episode_count"
    )
    return {
        uuid: Tally(Counter(orjson.loads(relations)), Counter(orjson.loads(tags)), neighbors, episodes)
        for uuid, relations, tags, neighbors, episodes in await graph.read_each(query, entity_uuids)
    }


async def recount(graph: GroupGraph, draft: Draft, fresh_episode_uuids: frozenset[str]) -> Recount:
    """`fresh_episode_uuids` support no stored fact yet, which spares looking."""
    shift = structure.shift_of(draft.facts.edits())
    stored_uuids = draft.entities.stored.keys()
    stored = await _by_uuid(graph, shift.relations.keys() & stored_uuids)
    neighbour_queries = {
        pair: marks.all_of(map(marks.end, pair)) for pair in shift.neighbours if stored_uuids >= set(pair)
    }
    mention_queries = {
        (episode, entity): marks.all_of([marks.episode(episode), marks.end(entity)])
        for episode, entity in shift.mentions
        if episode not in fresh_episode_uuids and entity in stored_uuids
    }
    neighbours = await _crossings(graph, shift.neighbours, neighbour_queries)
    mentions = await _crossings(graph, shift.mentions, mention_queries)
    return Recount(structure.shifted(stored, shift, neighbours, mentions), stored, mentions)


async def _crossings(graph: GroupGraph, moves: Counter[Pair], queries: Mapping[Pair, str]) -> dict[Pair, int]:
    found = await lookup.counts(graph, FACTS, list(queries.values()))
    return structure.crossings(moves, Counter(dict(zip(queries, found, strict=False))))


def edits(draft: Draft, counts: Recount) -> dict[str, Edit[Tally]]:
    """The tallies that are made, set and deleted, by entity. The draft's entities must be settled."""
    stored, current = draft.entities.stored, draft.entities.current
    kept = {uuid: tally for uuid, tally in counts.tallies.items() if uuid in current}
    gone = [uuid for uuid in stored if uuid not in current]
    # An entity that goes without a fact going had none.
    return {
        uuid: Edit((counts.before.get(uuid) or Tally()) if uuid in stored else None, kept.get(uuid))
        for uuid in (*kept, *gone)
    }


def steps(draft: Draft, edited: Mapping[str, Edit[Tally]]) -> list[Step]:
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


def _properties(uuid: str, name: str, tally: Tally) -> dict[str, object]:
    return {
        "uuid": uuid,
        "name": name,
        **{metric.value: value for metric, value in measured(tally).items()},
        "relations": orjson.dumps(tally.relations).decode(),
        "tags": orjson.dumps(tally.tags).decode(),
    }
