"""Summaries are drawn from the facts on reading, so they cost a write nothing and are never stale."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from app.domain.model.clock import utc_now
from app.domain.model.records import Entity
from app.domain.rules.summaries import summary_of
from app.store.graph.client import GroupGraph
from app.store.graph.rank_features import Flag
from app.store.records import entity_facts, facts
from app.store.records.entity_facts import FactOutline

_CANDIDATES = 5
# These are quoted only where there is nothing else.
_WEAK = int(Flag.ASKS | Flag.BY_ASSISTANT | Flag.IN_SUPERSEDED_DOCUMENT)


async def with_summaries(graphs: Sequence[GroupGraph], entities: Sequence[Entity]) -> list[Entity]:
    """Return the entities in order, with a summary for each that has a current fact."""
    drawn = {
        graph.group_id: await _drawn(
            graph, {e.uuid for e in entities if e.group_id == graph.group_id and not e.summary}
        )
        for graph in graphs
    }
    return [replace(e, summary=e.summary or drawn[e.group_id].get(e.uuid, "")) for e in entities]


async def _drawn(graph: GroupGraph, uuids: Iterable[str]) -> dict[str, str]:
    outlines = await entity_facts.current_outlines(graph, uuids, utc_now())
    chosen = {uuid: _candidates(uuid, own) for uuid, own in outlines.items() if own}
    loaded = {f.seq: f for f in await facts.by_seq(graph, (seq for seqs in chosen.values() for seq in seqs))}
    return {uuid: summary_of([loaded[seq] for seq in seqs if seq in loaded]) for uuid, seqs in chosen.items()}


def _candidates(uuid: str, outlines: list[FactOutline]) -> list[int]:
    """Return the seqs of the most telling facts, one for each statement.

    Approved facts come first, and then those of which the entity is the subject. Among these, the first of
    all often says what the entity is, and is followed by the first of each episode, from the latest back.
    """
    usable = sorted([fact for fact in outlines if not fact.flags & _WEAK] or outlines)
    openings: dict[tuple[str, bool], int] = {}
    for fact in usable:
        openings.setdefault((fact.episode_uuid, fact.subject_uuid == uuid), fact.seq)

    def standing(fact: FactOutline) -> tuple[bool, bool, bool]:
        is_subject = fact.subject_uuid == uuid
        opens = openings[fact.episode_uuid, is_subject] == fact.seq and fact.relation != "MENTIONS"
        return bool(fact.flags & Flag.APPROVED), is_subject, opens

    def recency(fact: FactOutline) -> int:
        return openings[fact.episode_uuid, fact.subject_uuid == uuid]

    ranked = sorted(usable, key=lambda fact: (standing(fact), recency(fact), -fact.seq), reverse=True)
    by_statement: dict[str, int] = {}
    for fact in (max(usable, key=standing), *ranked):
        by_statement.setdefault(fact.statement, fact.seq)
    return list(by_statement.values())[:_CANDIDATES]
