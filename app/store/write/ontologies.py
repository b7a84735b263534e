"""This module stores a group's ontology: its record, and the episodes and facts that it adds.

The record is on one `MemoryOntology` node. The group's node holds its digest.
"""

import asyncio
from collections.abc import Collection, Iterable
from hashlib import blake2b
from itertools import batched

from app.domain.model.ontology import StoredOntology
from app.domain.model.records import Episode
from app.domain.model.tracked_fact import TrackedFact
from app.store.graph import lookup, lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.codec import EPISODE, Json
from app.store.graph.lookup import FACTS
from app.store.graph.statement import Step
from app.store.records import evidence_pages, facts
from app.store.write.commit import Plan

ONTOLOGY = Json(StoredOntology)
_BRANCHES = 16


async def load(graph: GroupGraph) -> StoredOntology | None:
    return (await load_with_digest(graph))[1]


async def load_with_digest(graph: GroupGraph) -> tuple[str, StoredOntology | None]:
    """Return the ontology's digest and record.

    The digest differs from the one in `graph.state` if the ontology was replaced since.
    """
    query = "MATCH (o:MemoryOntology) RETURN o.digest, o.record"
    rows = await graph.read(query) if graph.state.ontology else []
    return (rows[0][0], await asyncio.to_thread(ONTOLOGY.load, rows[0][1])) if rows else ("", None)


def save(plan: Plan, record: StoredOntology) -> None:
    """Store the record alone: its episodes, facts and labels are ordinary records."""
    text = ONTOLOGY.dump(record)
    digest = blake2b(text.encode(), digest_size=16).hexdigest()
    plan.steps.append(Step("MERGE (o:MemoryOntology) SET o = row", [{"digest": digest, "record": text}]))
    plan.group_update["ontology"] = digest


def remove(plan: Plan) -> None:
    plan.steps.append(Step("MATCH (o:MemoryOntology) DELETE o", [0], exact=False))
    plan.group_update["ontology"] = ""


async def episode_headers(graph: GroupGraph, uuids: Iterable[str]) -> dict[str, Episode]:
    """Return the episodes by uuid, without their content and facts."""
    rows = await lookup.by_key(graph, lookup.EPISODES, "uuid", uuids, "n.uuid, n.record")
    return {uuid: EPISODE.load(record) for uuid, record in rows}


async def highest_authority(graph: GroupGraph, episode_uuids: Collection[str]) -> int:
    """Return the highest authority among the facts that the episodes support."""
    if not episode_uuids:
        return 0
    supported = await evidence_pages.query_for_episodes(graph, episode_uuids)
    return await facts.highest_authority(graph, above=0, among=supported)


async def mentioned(
    graph: GroupGraph, entity_uuids: Iterable[str], own_episodes: Iterable[str], ignored_facts: Iterable[str]
) -> set[str]:
    """Return the entities with a fact that has evidence outside the ontology's own episodes."""
    first = (
        "WITH n WHERE any(uuid IN n.episodes WHERE NOT uuid IN $own) AND NOT n.uuid IN $ignored"
        " WITH n LIMIT 1 RETURN count(n) AS found"
    )
    known = {"own": list(own_episodes), "ignored": list(ignored_facts)}
    uuids = set()
    for chunk in batched(entity_uuids, _BRANCHES):
        queries = [lookup_tokens.has(lookup_tokens.endpoint(uuid)) for uuid in chunk]
        rows = await graph.read(
            lookup.branches(FACTS, "queries", len(chunk), first), queries=queries, **known
        )
        uuids |= {uuid for uuid, (found,) in zip(chunk, rows, strict=False) if found}
    return uuids


async def facts_of(
    graph: GroupGraph, entity_uuids: Iterable[str], episode_uuids: Collection[str]
) -> list[TrackedFact]:
    """Return the facts that touch one of the entities and that one of the episodes supports."""
    supported = await evidence_pages.query_for_episodes(graph, episode_uuids)
    queries = (
        lookup_tokens.both(lookup_tokens.has(lookup_tokens.endpoint(uuid)), supported)
        for uuid in entity_uuids
    )
    return await facts.tracked_by_seq(graph, await lookup.matching_seqs(graph, FACTS, queries))
