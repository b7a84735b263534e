"""Summaries are drawn from the facts on reading, so they cost a write nothing and are never stale."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from app.domain.model.clock import utc_now
from app.domain.model.records import Entity
from app.domain.rules.summaries import summary_of
from app.store.graph.client import GroupGraph
from app.store.records import entity_facts, facts
from app.store.records.entity_facts import FactOutline

_CANDIDATES = 5
_SAYING_LITTLE = ("MENTIONS", "ASKS_ABOUT")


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
    chosen = {uuid: _candidates(uuid, own) for uuid, own in outlines.items()}
    loaded = {f.seq: f for f in await facts.by_seq(graph, (seq for seqs in chosen.values() for seq in seqs))}
    return {uuid: summary_of([loaded[seq] for seq in seqs if seq in loaded]) for uuid, seqs in chosen.items()}


def _candidates(uuid: str, outlines: list[FactOutline]) -> list[int]:
    """Return the seqs of the most telling facts, one for each passage.

    The entity's first fact often says what it is. After that, approved facts and those of which it is the
    subject come first, and the latest of each kind.
    """

    def weight(fact: FactOutline) -> tuple[bool, bool, bool]:
        return fact.approved, fact.relation not in _SAYING_LITTLE, fact.subject_uuid == uuid

    ranked = sorted(outlines, key=lambda fact: (weight(fact), fact.seq), reverse=True)
    first = max(reversed(ranked), key=weight, default=None)
    by_passage: dict[object, int] = {}
    for fact in filter(None, (first, *ranked)):
        by_passage.setdefault(fact.place or ("seq", fact.seq), fact.seq)
    return list(by_passage.values())[:_CANDIDATES]
