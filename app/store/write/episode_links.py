"""This module builds the steps that keep an episode's `entity_edges` and MENTIONS true to the evidence."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from app.domain.model.records import new_uuid
from app.domain.rules.draft import Draft
from app.domain.rules.entity_stats import Pair
from app.store.graph.client import GroupGraph
from app.store.graph.codec import stamp
from app.store.graph.creation import SHARED_BY_EDGES, creation_step
from app.store.graph.statement import Step
from app.store.records import episodes

_EPISODE = "MATCH (p:Episodic) WHERE p.uuid = row.episode"
_PAIR = f"{_EPISODE} WITH row, p MATCH (n:Entity) WHERE n.uuid = row.entity"
_LINK = (
    "MATCH (p:Episodic) WHERE p.uuid = {_episode} WITH row, p MATCH (n:Entity) WHERE n.uuid = {_entity}"
    " CREATE (p)-[:MENTIONS {map}]->(n)"
)
_LINK_COST = 40
# Cypher compares each listed fact with each lost one, so a list that loses more is written anew.
_FEW_LOST = 10
# A node that is removed takes this many links along. More are removed beforehand, in rows of their own.
_FEW_LINKS = 500


@dataclass(slots=True)
class _ListChange:
    gained: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)


async def steps(graph: GroupGraph, draft: Draft, mentions: Mapping[Pair, int]) -> list[Step]:
    changes, mention_steps = await asyncio.to_thread(
        lambda: (_list_changes(draft), _mention_steps(draft, mentions))
    )
    stored = await episodes.fact_uuids(graph, (u for u, c in changes.items() if len(c.lost) > _FEW_LOST))
    return [
        Step(
            f"{_EPISODE} WITH row, p, row.lost AS lost"
            " SET p.entity_edges = [uuid IN p.entity_edges WHERE NOT uuid IN lost] + row.gained",
            [
                {"episode": uuid, "gained": change.gained, "lost": change.lost}
                for uuid, change in changes.items()
                if uuid not in stored
            ],
        ),
        Step(
            f"{_EPISODE} SET p.entity_edges = row.facts",
            [{"episode": uuid, "facts": _changed(facts, changes[uuid])} for uuid, facts in stored.items()],
        ),
        *mention_steps,
    ]


def _list_changes(draft: Draft) -> dict[str, _ListChange]:
    changes: defaultdict[str, _ListChange] = defaultdict(_ListChange)
    for edit in draft.facts.edits():
        gained, lost = edit.gained_and_lost(lambda fact: fact.episode_uuids)
        for episode_uuid in gained | lost:
            if episode_uuid not in draft.removed_episodes:
                change = changes[episode_uuid]
                (change.gained if episode_uuid in gained else change.lost).append(edit.latest.uuid)
    return changes


def _changed(fact_uuids: list[str], change: _ListChange) -> list[str]:
    lost = set(change.lost)
    return [uuid for uuid in fact_uuids if uuid not in lost] + change.gained


def _mention_steps(draft: Draft, mentions: Mapping[Pair, int]) -> list[Step]:
    stamped = stamp(draft.group_id, draft.now)
    created = [
        {"_episode": episode, "_entity": entity, "uuid": new_uuid(), **stamped}
        for (episode, entity), sign in mentions.items()
        if sign > 0 and episode not in draft.removed_episodes
    ]
    lost = [pair for pair, sign in mentions.items() if sign < 0]
    link_counts = Counter(uuid for pair in lost for uuid in pair)
    of_kept, of_removed = [], []
    for episode, entity in lost:
        # Entities are removed before episodes.
        removed = episode if entity in draft.entities.current else entity
        row = {"episode": episode, "entity": entity}
        if removed == episode and episode not in draft.removed_episodes:
            of_kept.append(row)
        elif link_counts[removed] > _FEW_LINKS:
            of_removed.append(row)
    unlink = f"{_PAIR} WITH p, n MATCH (p)-[m:MENTIONS]->(n) DELETE m"
    return [
        creation_step(_LINK, created, _LINK_COST, SHARED_BY_EDGES),
        Step(unlink, of_kept),
        Step(unlink, of_removed, exact=False),
    ]
