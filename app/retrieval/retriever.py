"""Finds the facts and entities that answer a query, in one group or several."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from app.domain.clock import utc_now
from app.domain.filters import SearchFilter
from app.domain.ordering import approved_first
from app.domain.records import Entity, Fact
from app.domain.scope import Scope
from app.domain.terms import name_terms
from app.providers.embedder import Embedder
from app.retrieval import pool as pools
from app.retrieval.query import Query, analyse
from app.retrieval.ranking import Scored, rank
from app.store import facts, marks
from app.store.candidates import Lanes, entity_candidates
from app.store.graph import GroupGraph
from app.store.groups import Groups

_NEAREST = 100
_BY_KEYWORDS = 40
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
    def __init__(self, groups: Groups, embedder: Embedder) -> None:
        self._groups = groups
        self._embedder = embedder

    async def search(self, scopes: Sequence[Scope], text: str, limit: int, wanted: SearchFilter) -> list[Hit]:
        graphs, query = await asyncio.gather(self._groups.open_all(scopes), self.analyse(text))
        return await self.facts(graphs, query, limit, wanted)

    async def analyse(self, text: str) -> Query:
        return analyse(text, await self._embedder.embed_query(text), utc_now())

    async def facts(
        self, graphs: Sequence[GroupGraph], query: Query, limit: int, wanted: SearchFilter
    ) -> list[Hit]:
        """At most `limit` relevant facts: approved first, and in each tier the ended ones last."""
        hits = [hit for graph in graphs for hit in await self._facts_in(graph, query, limit, wanted)]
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
            ends = {end.uuid for hit in near for end in (hit.fact.source_entity, hit.fact.target_entity)}
            terms = [list(query.phrases), *([term] for term in query.terms)]
            tagged = marks.tagged(wanted.tags, wanted.tag_mode)
            found = await entity_candidates(graph, query.vector, terms, ends, tagged, max(limit, 20))
            hits += [_entity_hit(query, *item) for item in found if wanted.admits_tags(item[0].tags)]
        relevant = (hit for hit in hits if hit.score >= _ENTITY_FLOOR)
        return sorted(relevant, key=lambda hit: (-hit.score, hit.entity.name))[:limit]

    async def gather(self, graph: GroupGraph, query: Query, limit: int, wanted: SearchFilter) -> pools.Pool:
        graph.require_embedder(self._embedder)
        terms = query.terms
        lanes = Lanes(graph, terms, wanted)
        found = await lanes.postings([[term] for term in terms], terms) if terms else []
        postings = dict(zip(terms, found, strict=False))
        state = graph.state
        rarity = {
            term: pools.rarity_of(postings[term], state.fact_count, state.next_fact_seq) for term in terms
        }
        weights = list(rarity.values())
        seqs = pools.best_by_keywords(zip(found, weights, strict=False), max(_BY_KEYWORDS, limit))
        seqs += pools.best_by_keywords(zip(found[len(terms) :], weights, strict=True), limit)
        nearest = await lanes.nearest(query.vector, max(_NEAREST, 3 * limit), 2 * limit, seqs)
        candidates = list({candidate.traits.seq: candidate for candidate in nearest}.values())
        return pools.Pool(query, candidates, rarity, pools.terms_by_place(postings, candidates))

    async def _facts_in(self, graph: GroupGraph, query: Query, limit: int, wanted: SearchFilter) -> list[Hit]:
        ranked = rank(await self.gather(graph, query, limit, wanted))
        if wanted.known_at is None:
            approved = [item for item in ranked if item.candidate.traits.approved and item.deserves_lead]
            others = [item for item in ranked if not item.candidate.traits.approved]
            ranked = (approved + others)[:limit]
        by_seq = {item.candidate.traits.seq: item for item in ranked}
        pairs = ((fact, by_seq[fact.seq]) for fact in await _load(graph, list(by_seq), wanted))
        return [
            _hit(fact, item)
            for fact, item in pairs
            if wanted.admits(fact) and (item.deserves_lead or not fact.approved)
        ]


async def _load(graph: GroupGraph, seqs: list[int], wanted: SearchFilter) -> list[Fact]:
    if wanted.known_at is None:
        return await facts.by_seq(graph, seqs)
    then = (fact.as_known_at(wanted.known_at) for fact in await facts.tracked_by_seq(graph, seqs))
    return [fact.view() for fact in then if fact is not None]


def _hit(fact: Fact, item: Scored) -> Hit:
    return Hit(fact, item.candidate.similarity, item.score)


def _entity_hit(query: Query, entity: Entity, similarity: float) -> EntityHit:
    names = (entity.name, *entity.aliases)
    own = set(map(marks.term, name_terms(entity.name)))
    shared = len(own.intersection(query.terms))
    named = bool(shared) and any(marks.name_term(name) in query.phrases for name in names)
    covered = 1.0 if named else shared / max(len(own), 1)
    whole_query = bool(shared) and shared == len(query.terms)
    return EntityHit(
        entity, similarity + 0.5 * covered, named or whole_query or similarity >= _WELL_MATCHING_SIMILARITY
    )
