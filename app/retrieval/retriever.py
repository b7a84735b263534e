"""Finds the facts and entities that answer a query, in one group or several."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.domain.model.clock import utc_now
from app.domain.model.filters import SearchFilter
from app.domain.model.records import Entity, Fact
from app.domain.model.scope import Scope
from app.domain.rules.ordering import approved_first
from app.providers.embedder import Embedder
from app.retrieval import rule_selection
from app.retrieval.gathering import gather
from app.retrieval.query import Query, wording_of
from app.retrieval.ranking import rank
from app.search.facts import FactView, name_id
from app.search.index import SearchIndex
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.store.records import entities, facts
from app.text.terms import name_terms

_APPROVED_CONSIDERED = 10  # At the least, since the best scored may prove irrelevant.
_WELL_MATCHING_SIMILARITY = 0.75
_ENTITY_FLOOR = 0.3


@dataclass(frozen=True, slots=True)
class Hit:
    fact: Fact
    similarity: float  # The cosine between the query and the fact's text.
    score: float  # Orders the hits of one query; it has no meaning beyond that.


@dataclass(frozen=True, slots=True)
class EntityHit:
    entity: Entity
    score: float
    matches_well: bool  # The query names it, or nearly so.


class Retriever:
    def __init__(self, groups: Groups, index: SearchIndex, embedder: Embedder) -> None:
        self._groups = groups
        self.index = index
        self._embedder = embedder

    async def search(self, scopes: Sequence[Scope], text: str, limit: int, wanted: SearchFilter) -> list[Hit]:
        query, graphs = await asyncio.gather(self.analyse(text), self._groups.open_all(scopes))
        return await self.facts(graphs, query, limit, wanted)

    async def analyse(self, text: str) -> Query:
        return Query.of(wording_of(text, utc_now()), await self._embedder.embed_query(text))

    async def facts(
        self, graphs: Sequence[GroupGraph], query: Query, limit: int, wanted: SearchFilter
    ) -> list[Hit]:
        """At most `limit` relevant facts: approved first, and in each tier the ended ones last."""
        hits = [hit for graph in graphs for hit in await self._hits_in(graph, query, limit, wanted)]
        hits.sort(key=lambda hit: -hit.score)
        chosen = approved_first(hits, lambda hit: hit.fact)[:limit]
        moment = wanted.as_of or wanted.known_at or utc_now()
        return approved_first(chosen, lambda hit: hit.fact, ended_last_at=moment)

    async def entities(
        self,
        graphs: Sequence[GroupGraph],
        query: Query,
        limit: int,
        wanted: SearchFilter,
        near: Sequence[Hit] = (),
    ) -> list[EntityHit]:
        """Best first. The ends of the facts in `near` are candidates too, which finds entities by meaning."""
        hits = []
        for graph in graphs:
            graph.require_embedder(self._embedder)
            ends = [
                name_id(end.name) for hit in near for end in (hit.fact.source_entity, hit.fact.target_entity)
            ]
            found = dict(
                await self.index.entities(
                    graph,
                    query.vector,
                    wanted,
                    words=query.terms,
                    name_ids=[*query.name_ids.tolist(), *ends],
                    count=max(limit, 20),
                )
            )
            hits += [
                _entity_hit(query, entity, found[entity.seq])
                for entity in await entities.by_seq(graph, found)
            ]
        relevant = (hit for hit in hits if hit.score >= _ENTITY_FLOOR)
        return sorted(relevant, key=lambda hit: (-hit.score, hit.entity.name))[:limit]

    async def _hits_in(self, graph: GroupGraph, query: Query, limit: int, wanted: SearchFilter) -> list[Hit]:
        graph.require_embedder(self._embedder)
        view = await self.index.facts(graph, wanted)
        approved = view.approved(ever=wanted.known_at is not None)
        notes = view.without(approved)
        ranked = rank(gather(notes, query, await notes.scan(query.vector), limit), limit)
        if len(approved):
            rules = FactView(view.table, view.admitted & ~notes.admitted)
            ranked += rank(gather(rules, query, await rules.scan(query.vector), limit), max(limit, 10))
        scored = {int(view.table.seqs[item.row]): item for item in ranked}
        hits = [
            Hit(fact, scored[fact.seq].similarity, scored[fact.seq].score)
            for fact in await _load(graph, list(scored), wanted)
            if wanted.admits(fact)
        ]
        approved_hits = [hit for hit in hits if hit.fact.approved]
        if not approved_hits:
            return hits
        best = max(hits, key=lambda hit: hit.score)
        readings = {hit.fact.seq: rule_selection.read(hit.fact.fact) for hit in approved_hits}
        topic = rule_selection.topic_of(query.text, list(readings.values()))
        vector = (
            await self._embedder.embed_query(topic.text) if topic.name_terms and topic.text else query.vector
        )

        def leads(hit: Hit) -> bool:
            reading = readings[hit.fact.seq]
            verdict = rule_selection.verdict_by_words(topic, reading)
            cosine = float(view.table.cosines(vector, np.array([scored[hit.fact.seq].row]))[0])
            return (
                rule_selection.is_on_topic(topic, reading, cosine, is_best=hit is best)
                if verdict is None
                else verdict
            )

        return [hit for hit in hits if not hit.fact.approved or leads(hit)]


async def _load(graph: GroupGraph, seqs: list[int], wanted: SearchFilter) -> list[Fact]:
    if wanted.known_at is None:
        return await facts.by_seq(graph, seqs)
    then = (fact.as_known_at(wanted.known_at) for fact in await facts.tracked_by_seq(graph, seqs))
    return [fact.view() for fact in then if fact is not None]


def _entity_hit(query: Query, entity: Entity, similarity: float) -> EntityHit:
    names = (entity.name, *entity.aliases)
    own = set(name_terms(entity.name))
    shared = len(own.intersection(query.terms))
    named = bool(shared) and any(name_id(name) in query.name_ids for name in names)
    covered = 1.0 if named else shared / max(len(own), 1)
    whole_query = bool(shared) and shared == len(query.terms)
    return EntityHit(
        entity, similarity + 0.5 * covered, named or whole_query or similarity >= _WELL_MATCHING_SIMILARITY
    )
