"""This module finds the facts that newly stated ones may change, and lets the change rules decide."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from app.curation.loading import load_facts, load_statements
from app.domain.model.scope import Actor
from app.domain.model.tracked_fact import TrackedFact
from app.domain.model.vectors import Vector
from app.domain.rules.draft import Draft
from app.extraction.changes import effects
from app.extraction.changes.effects import Rival
from app.extraction.changes.hints import RELATED
from app.extraction.changes.probes import probe_words
from app.extraction.changes.utterances import utterance_of
from app.providers.calibration import Calibration
from app.providers.embedder import Embedder
from app.search.index import Probe, SearchIndex
from app.store.records import facts
from app.store.write.commit import Plan
from app.text.languages import ENGLISH
from app.text.terms import name_terms

# How many of the nearest statements are compared: those that stand, and those that have a successor.
_STANDING, _REPLACED = 5, 2
# Within a batch, this many of the latest statements with a word are candidates.
_LATEST_PER_WORD = 100

type _Probed = list[tuple[TrackedFact, Probe]]


class Rivals:
    def __init__(self, index: SearchIndex, embedder: Embedder, calibration: Calibration) -> None:
        self._calibration = calibration
        self._index = index
        self._embedder = embedder

    async def settle(
        self, plan: Plan, stated: Mapping[str, Actor], vectors: Mapping[str, Vector] | None = None
    ) -> None:
        """End, link or dispute what the stated facts change, and what changes them.

        `stated` gives who stated each fact of the draft, by its uuid. `vectors` holds embeddings by text.
        """
        draft = plan.draft
        statements = _one_per_statement([draft.fact(uuid) for uuid in stated if uuid in draft.facts.current])
        records = [fact for fact in statements if effects.is_record(fact)]
        probed = await self._probes(
            [fact for fact in statements if not effects.is_record(fact)], vectors or {}
        )
        await _load_records(plan, records)
        await _load_successors(plan, statements)
        rivals = await self._rivals(plan, probed, _findable(records, vectors or {}))
        await asyncio.to_thread(_settle, draft, stated, records, rivals)

    async def _probes(self, statements: Sequence[TrackedFact], vectors: Mapping[str, Vector]) -> _Probed:
        words = await asyncio.to_thread(
            lambda: [probe_words(utterance_of(fact), is_rule=fact.approved) for fact in statements]
        )
        wanted = [(fact, terms) for fact, terms in zip(statements, words, strict=True) if terms]
        if texts := [fact.text for fact, _ in wanted if fact.text not in vectors]:
            vectors = {**vectors, **dict(zip(texts, await self._embedder.embed(texts), strict=True))}
        return [(fact, Probe(terms, vectors[fact.text])) for fact, terms in wanted]

    async def _rivals(self, plan: Plan, probed: _Probed, records: _Probed) -> dict[str, list[Rival]]:
        """Load the stored rivals, and return them with those of the batch, by the stated fact's uuid."""
        scale = await self._calibration.scale_of(ENGLISH)
        nearest = await self._index.rivals(plan.graph, [probe for _, probe in probed], _STANDING, _REPLACED)
        seqs = {seq for found in nearest for seq, cosine in found if scale.closeness(cosine) >= RELATED}
        loaded = await facts.tracked_by_seq(plan.graph, seqs)
        stored = {fact.seq: plan.draft.facts.current.get(fact.uuid, fact) for fact in loaded}
        in_batch = await asyncio.to_thread(_nearest_in_batch, probed, records)
        candidates = [
            (fact, rival, scale.closeness(cosine))
            for (fact, _), found, others in zip(probed, nearest, in_batch, strict=True)
            for rival, cosine in (*((stored[seq], cosine) for seq, cosine in found if seq in stored), *others)
            if rival.statement_uuid != fact.statement_uuid and scale.closeness(cosine) >= RELATED
        ]
        related = await asyncio.to_thread(lambda: [pair for pair in candidates if effects.may_relate(*pair)])
        touched = {fact.uuid: fact for pair in related for fact in pair[:2]}
        await load_statements(plan, [fact for fact in touched.values() if _is_stored(plan.draft, fact)])
        rivals = defaultdict(list)
        for fact, rival, similarity in related:
            if rival.uuid in plan.draft.facts.current:
                rivals[fact.uuid].append(Rival(rival.uuid, similarity))
        return rivals


def _one_per_statement(stated: Sequence[TrackedFact]) -> list[TrackedFact]:
    """Let each statement's first fact stand for it, as in the index. It has the sentence's subject."""
    first = {fact.statement_uuid: fact for fact in sorted(stated, key=lambda fact: -fact.seq)}
    return sorted(first.values(), key=lambda fact: fact.seq)


def _is_stored(draft: Draft, fact: TrackedFact) -> bool:
    return fact.uuid in draft.facts.stored or not draft.facts.knows(fact.uuid)


def _findable(records: Sequence[TrackedFact], vectors: Mapping[str, Vector]) -> _Probed:
    """Let a sentence find the batch's records by their subject, as it finds stored ones."""
    embedded = (fact for fact in records if fact.text in vectors)
    return [(fact, Probe(name_terms(fact.subject.name), vectors[fact.text])) for fact in embedded]


def _nearest_in_batch(probed: _Probed, records: _Probed) -> list[list[tuple[TrackedFact, float]]]:
    """Return for each statement the nearest of those before it, which the index does not hold yet."""
    batch = [*records, *probed]
    matrix = np.array([probe.vector for _, probe in batch])
    rows_by_word: defaultdict[str, list[int]] = defaultdict(list)
    nearest = []
    for row, (_, probe) in enumerate(batch):
        if row >= len(records):
            rows = sorted({other for word in probe.words for other in rows_by_word[word][-_LATEST_PER_WORD:]})
            scored = sorted(zip((matrix[rows] @ probe.vector).tolist(), rows, strict=True), reverse=True)
            nearest.append([(batch[other][0], cosine) for cosine, other in scored[:_STANDING]])
        for word in probe.words:
            rows_by_word[word].append(row)
    return nearest


async def _load_records(plan: Plan, records: Sequence[TrackedFact]) -> None:
    known = (fact for fact in records if fact.subject.uuid in plan.draft.entities.stored)
    earliest_last = sorted(known, key=lambda fact: fact.valid_at, reverse=True)
    since = {fact.timeline: fact.valid_at for fact in earliest_last}
    await load_facts(plan, await facts.tracked_on_timelines(plan.graph, since))


async def _load_successors(plan: Plan, statements: Sequence[TrackedFact]) -> None:
    """Load what outdates a restated fact, with the fact's twins, since the link may now have to go."""
    outdated = [fact for fact in statements if fact.outdated_by]
    successors = await facts.tracked_by_uuid(plan.graph, {fact.outdated_by or "" for fact in outdated})
    await load_statements(plan, [*outdated, *successors])


def _settle(
    draft: Draft,
    stated: Mapping[str, Actor],
    records: Sequence[TrackedFact],
    rivals: Mapping[str, list[Rival]],
) -> None:
    by_subject = defaultdict(list)
    for fact in records:
        by_subject[fact.subject.uuid].append(fact)
    for same_subject in by_subject.values():
        draft.actor = stated[max(same_subject, key=lambda fact: fact.authority).uuid]
        effects.settle_records(draft, same_subject)
    for uuid, found in rivals.items():
        draft.actor = stated[uuid]
        effects.settle(draft, uuid, found)
