"""Finds the facts and entities that answer a query, in one group or several."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from app.domain.model.clock import utc_now
from app.domain.model.filters import SearchFilter
from app.domain.model.records import Entity, Fact
from app.domain.model.scope import Scope
from app.domain.rules.ordering import approved_first
from app.providers.embedder import Embedder
from app.retrieval import rule_selection
from app.retrieval.gathering import Keywords, gather, look_up_keywords
from app.retrieval.query import Query, Wording, wording_of
from app.retrieval.ranking import rank
from app.store.candidates import Lanes
from app.store.common_terms import CommonTerms
from app.store.entity_candidates import entity_candidates
from app.store.graph import lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.store.records import facts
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
    def __init__(self, groups: Groups, embedder: Embedder) -> None:
        self._groups = groups
        self._embedder = embedder
        self._common_terms = CommonTerms()

    async def search(self, scopes: Sequence[Scope], text: str, limit: int, wanted: SearchFilter) -> list[Hit]:
        """`facts` for a text, which is read and looked up by its keywords while the embedder runs."""

        async def look_up() -> tuple[Wording, list[Keywords]]:
            graphs, wording = await self._groups.open_all(scopes), wording_of(text, utc_now())
            return wording, await self._look_up(graphs, wording.terms, limit, wanted)

        vector, (wording, keywords) = await asyncio.gather(self._embedder.embed_query(text), look_up())
        return await self._hits(keywords, Query.of(wording, vector), limit, wanted)

    async def analyse(self, text: str) -> Query:
        return Query.of(wording_of(text, utc_now()), await self._embedder.embed_query(text))

    async def facts(
        self, graphs: Sequence[GroupGraph], query: Query, limit: int, wanted: SearchFilter
    ) -> list[Hit]:
        """At most `limit` relevant facts: approved first, and in each tier the ended ones last."""
        return await self._hits(await self._look_up(graphs, query.terms, limit, wanted), query, limit, wanted)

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
            tagged = lookup_tokens.tagged(wanted.tags, wanted.tag_mode)
            found = await entity_candidates(graph, query.vector, terms, ends, tagged, max(limit, 20))
            hits += [_entity_hit(query, *item) for item in found if wanted.admits_tags(item[0].tags)]
        relevant = (hit for hit in hits if hit.score >= _ENTITY_FLOOR)
        return sorted(relevant, key=lambda hit: (-hit.score, hit.entity.name))[:limit]

    async def _look_up(
        self, graphs: Sequence[GroupGraph], terms: Sequence[str], limit: int, wanted: SearchFilter
    ) -> list[Keywords]:
        for graph in graphs:
            graph.require_embedder(self._embedder)
        return [await look_up_keywords(graph, terms, limit, wanted, self._common_terms) for graph in graphs]

    async def _hits(
        self, keywords: Sequence[Keywords], query: Query, limit: int, wanted: SearchFilter
    ) -> list[Hit]:
        hits = [hit for in_group in keywords for hit in await self._hits_in(in_group, query, limit, wanted)]
        hits.sort(key=lambda hit: -hit.score)
        chosen = approved_first(hits, lambda hit: hit.fact)[:limit]
        moment = wanted.as_of or wanted.known_at or utc_now()
        return approved_first(chosen, lambda hit: hit.fact, ended_last_at=moment)

    async def _hits_in(self, keywords: Keywords, query: Query, limit: int, wanted: SearchFilter) -> list[Hit]:
        ranked = rank(await gather(keywords, query, limit))
        if wanted.known_at is None:  # Otherwise only its history says which tier a fact was in.
            approved = [item for item in ranked if item.candidate.traits.approved]
            others = [item for item in ranked if not item.candidate.traits.approved]
            ranked = approved[: max(limit, _APPROVED_CONSIDERED)] + others[:limit]
        scored = {item.candidate.traits.seq: item for item in ranked}
        hits = [
            Hit(fact, scored[fact.seq].candidate.similarity, scored[fact.seq].score)
            for fact in await _load(keywords.lanes.graph, list(scored), wanted)
            if wanted.admits(fact)
        ]
        leading = await self._leading(keywords.lanes, query, hits)
        return leading + [hit for hit in hits if not hit.fact.approved]

    async def _leading(self, lanes: Lanes, query: Query, hits: list[Hit]) -> list[Hit]:
        """An approved fact either comes first or is not returned."""
        approved = [hit for hit in hits if hit.fact.approved]
        if not approved:
            return []
        best = max(hits, key=lambda hit: hit.score)
        readings = {hit.fact.seq: rule_selection.read(hit.fact.fact) for hit in approved}
        topic = rule_selection.topic_of(query.text, list(readings.values()))
        verdicts = {seq: rule_selection.verdict_by_words(topic, reading) for seq, reading in readings.items()}
        undecided = {hit.fact.seq: hit.similarity for hit in approved if verdicts[hit.fact.seq] is None}
        if topic.name_terms:  # Then the topic is not the query, and has cosines of its own.
            hopeful = [
                seq
                for seq, similarity in undecided.items()
                if rule_selection.could_be_on_topic(
                    topic, readings[seq], similarity, is_best=seq == best.fact.seq
                )
            ]
            undecided = await self._similarities(lanes, topic.text, hopeful)
        for seq, similarity in undecided.items():
            verdicts[seq] = rule_selection.is_on_topic(
                topic, readings[seq], similarity, is_best=seq == best.fact.seq
            )
        return [hit for hit in approved if verdicts[hit.fact.seq]]

    async def _similarities(self, lanes: Lanes, text: str, seqs: Sequence[int]) -> dict[int, float]:
        return await lanes.similarities(await self._embedder.embed_query(text), seqs) if seqs else {}


async def _load(graph: GroupGraph, seqs: list[int], wanted: SearchFilter) -> list[Fact]:
    if wanted.known_at is None:
        return await facts.by_seq(graph, seqs)
    then = (fact.as_known_at(wanted.known_at) for fact in await facts.tracked_by_seq(graph, seqs))
    return [fact.view() for fact in then if fact is not None]


def _entity_hit(query: Query, entity: Entity, similarity: float) -> EntityHit:
    names = (entity.name, *entity.aliases)
    own = set(map(lookup_tokens.term, name_terms(entity.name)))
    shared = len(own.intersection(query.terms))
    named = bool(shared) and any(lookup_tokens.name_term(name) in query.phrases for name in names)
    covered = 1.0 if named else shared / max(len(own), 1)
    whole_query = bool(shared) and shared == len(query.terms)
    return EntityHit(
        entity, similarity + 0.5 * covered, named or whole_query or similarity >= _WELL_MATCHING_SIMILARITY
    )
