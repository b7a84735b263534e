"""This module finds the facts and entities that answer a query, in one group or several."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import NamedTuple

from app.domain.model.clock import utc_now
from app.domain.model.filters import SearchFilter
from app.domain.model.records import Entity, Fact
from app.domain.model.scope import Scope
from app.domain.rules.ordering import approved_first
from app.providers.calibration import Calibration, Scale
from app.providers.embedder import Embedder
from app.retrieval.gathering import KeywordLane, gather, keyword_lane
from app.retrieval.matches import Hit, Match, count_omitted, newer_first, within_limit
from app.retrieval.query import Query, Wording, wording_of
from app.retrieval.ranking import rank
from app.retrieval.rule_query import RuleQuery
from app.retrieval.rule_words import RuleWords
from app.retrieval.rules import RuleFinder
from app.search.facts import FactView, name_id
from app.search.index import SearchIndex
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.store.records import entities, facts
from app.text.languages import language_of
from app.text.terms import name_terms

_WELL_MATCHING_CLOSENESS = 0.75
_ENTITY_FLOOR = 0.3
_LEAST_ENTITY_CANDIDATES = 20


class Results(NamedTuple):
    hits: list[Hit]  # The approved ones first, and in each tier the current ones.
    rules_omitted: int  # The pinned or bound rules that the limit cut.


@dataclass(frozen=True, slots=True)
class EntityHit:
    entity: Entity
    score: float
    matches_well: bool  # The query names it, or nearly so.


class _ByWords(NamedTuple):
    view: FactView
    notes: KeywordLane
    rules: RuleWords | None


class Retriever:
    def __init__(self, groups: Groups, index: SearchIndex, embedder: Embedder) -> None:
        self._groups = groups
        self.index = index
        self.calibration = Calibration(embedder)
        self._embedder = embedder
        self._rules = RuleFinder(index, embedder)

    async def open(self, scopes: Sequence[Scope], text: str) -> tuple[list[GroupGraph], Query]:
        """Open the groups while the query is embedded."""
        query, graphs = await asyncio.gather(self.analyse(text), self._groups.open_all(scopes))
        return graphs, query

    async def analyse(self, text: str) -> Query:
        vectors = await self._embedder.embed_queries([text])
        scale = await self.calibration.scale_of(language_of(text))
        return Query.of(wording_of(text, utc_now()), vectors[0], scale)

    async def find(
        self, graphs: Sequence[GroupGraph], text: str, limit: int, wanted: SearchFilter
    ) -> tuple[Query, list[Match]]:
        """Return a text as a query, with its `matches`. Its words are looked up while it is embedded."""
        return await self._find(lambda: asyncio.sleep(0, graphs), text, limit, wanted)

    async def open_and_find(
        self, scopes: Sequence[Scope], text: str, limit: int, wanted: SearchFilter
    ) -> tuple[Query, list[Match]]:
        """Do as `find` does, and also open the groups while the text is embedded."""
        return await self._find(partial(self._groups.open_all, scopes), text, limit, wanted)

    async def search(
        self, graphs: Sequence[GroupGraph], query: Query, limit: int, wanted: SearchFilter
    ) -> Results:
        """Return at most `limit` relevant facts."""
        return await self.results(await self.matches(graphs, query, limit, wanted), query, limit, wanted)

    async def results(
        self, found: Sequence[Match], query: Query, limit: int, wanted: SearchFilter
    ) -> Results:
        """Cut the matches to the limit, and read their facts."""
        matches = newer_first(found)
        hits = await self.load(within_limit(matches, limit, wanted.max_rules), query, limit, wanted)
        hits = approved_first(hits, lambda hit: hit.fact, ended_last_at=_moment(wanted))
        return Results(hits, count_omitted(matches, (hit.match for hit in hits)))

    async def facts(
        self, graphs: Sequence[GroupGraph], query: Query, limit: int, wanted: SearchFilter
    ) -> list[Hit]:
        return (await self.search(graphs, query, limit, wanted)).hits

    async def nearest(
        self, graphs: Sequence[GroupGraph], query: Query, limit: int, wanted: SearchFilter
    ) -> list[Hit]:
        """Return the best facts, approved or not and however weak, for look-ups of our own."""
        ranked: list[Match] = []
        for graph in graphs:
            graph.require_embedder(self._embedder)
            lane = keyword_lane(await self.index.facts(graph, wanted), query, limit)
            ranked += rank(await gather(lane, query, limit), limit, floored=False)
        best = sorted(ranked, key=lambda match: -match.score)[:limit]
        return await _loaded(newer_first(match.with_newest(query.vector) for match in best), wanted)

    async def matches(
        self, graphs: Sequence[GroupGraph], query: Query, limit: int, wanted: SearchFilter
    ) -> list[Match]:
        """Return each group's rules and up to `limit` of its notes, best first, with rules in force first."""
        looked_up = [await self._by_words(graph, query, limit, wanted) for graph in graphs]
        return await self._by_meaning(looked_up, query, limit, wanted)

    async def load(
        self, matches: Sequence[Match], query: Query, limit: int, wanted: SearchFilter
    ) -> list[Hit]:
        """Read the matches' facts from the store, each followed by the other side of its open conflicts."""
        hits = await _loaded(matches, wanted)
        if not any(hit.fact.conflicting_fact_uuids for hit in hits):
            return approved_first(hits, lambda hit: hit.fact)[:limit]
        shown = {match.statement for match in matches}
        # With `known_at`, a fact may be listed in another tier than it has today.
        listed = {hit.fact.uuid for hit in hits}
        with_rivals: list[Hit] = []
        for hit in hits:
            uuids = hit.fact.conflicting_fact_uuids[:limit]
            rows = (hit.match.view.row_of(uuid) for uuid in uuids if uuid not in listed)
            rivals = {
                m.statement: m
                for row in rows
                if row is not None
                for m in [hit.match.related(row, query.vector)]
            }
            with_rivals += [hit, *await _loaded([m for key, m in rivals.items() if key not in shown], wanted)]
            shown.update(rivals)
        return approved_first(with_rivals, lambda hit: hit.fact)[:limit]

    async def entities(
        self,
        graphs: Sequence[GroupGraph],
        query: Query,
        limit: int,
        wanted: SearchFilter,
        near: Sequence[Hit] = (),
    ) -> list[EntityHit]:
        """Return entities, best first. The endpoints of `near` are candidates too."""
        endpoints = (end.name for hit in near for end in (hit.fact.source_entity, hit.fact.target_entity))
        name_ids, hits = [*query.name_ids.tolist(), *map(name_id, endpoints)], []
        for graph in graphs:
            graph.require_embedder(self._embedder)
            count = max(limit, _LEAST_ENTITY_CANDIDATES)
            found = dict(
                await self.index.entities(
                    graph, query.vector, wanted, words=query.terms, name_ids=name_ids, count=count
                )
            )
            hits += [
                _entity_hit(query, entity, found[entity.seq])
                for entity in await entities.by_seq(graph, found)
            ]
        if wanted.narrows_by_origin:  # An entity has no origin but that of its facts.
            shown = {uuid for hit in near for uuid in hit.fact.endpoint_uuids}
            hits = [hit for hit in hits if hit.entity.uuid in shown]
        relevant = (hit for hit in hits if hit.score >= _ENTITY_FLOOR)
        return sorted(relevant, key=lambda hit: (-hit.score, hit.entity.name))[:limit]

    async def _find(
        self,
        open_graphs: Callable[[], Awaitable[Sequence[GroupGraph]]],
        text: str,
        limit: int,
        wanted: SearchFilter,
    ) -> tuple[Query, list[Match]]:
        async def look_up() -> tuple[Wording, Scale, list[_ByWords]]:
            graphs, wording = await open_graphs(), wording_of(text, utc_now())
            looked_up = [await self._by_words(graph, wording, limit, wanted) for graph in graphs]
            return wording, await self.calibration.scale_of(language_of(text)), looked_up

        looking_up = asyncio.create_task(look_up())
        try:
            vectors = await self._embedder.embed_queries([text])
            wording, scale, looked_up = await looking_up
        finally:
            looking_up.cancel()
        query = Query.of(wording, vectors[0], scale)
        return query, await self._by_meaning(looked_up, query, limit, wanted)

    async def _by_words(
        self, graph: GroupGraph, wording: Wording, limit: int, wanted: SearchFilter
    ) -> _ByWords:
        graph.require_embedder(self._embedder)
        view = await self.index.facts(graph, wanted)
        rules = view.approved(ever=wanted.known_at is not None)
        if wanted.known_at is not None:  # Only its history says which tier a fact was in.
            seqs = view.table.seqs[rules].tolist()
            approved_then = {fact.seq for fact in await _facts_at(graph, seqs, wanted) if fact.approved}
            rules = rules[[seq in approved_then for seq in seqs]]
        rule_words = RuleWords(view, rules, RuleQuery(wording)) if len(rules) else None
        return _ByWords(view, keyword_lane(view.without(rules), wording, limit), rule_words)

    async def _by_meaning(
        self, looked_up: Sequence[_ByWords], query: Query, limit: int, wanted: SearchFilter
    ) -> list[Match]:
        moment, found = _moment(wanted), []
        for view, notes, rule_words in looked_up:
            pool = await gather(notes, query, limit)
            found += rank(pool, limit, view=view)
            if rule_words is not None:
                found += await self._rules.find(rule_words, pool, limit=limit, moment=moment)
        found.sort(key=lambda m: (m.claim.is_rule and not m.view.holds_at(m.row, moment), -m.score))
        return [match.with_newest(query.vector) for match in found]


def _moment(wanted: SearchFilter) -> datetime:
    return wanted.as_of or wanted.known_at or utc_now()


async def _loaded(matches: Sequence[Match], wanted: SearchFilter) -> list[Hit]:
    graphs = {match.view.graph.group_id: match.view.graph for match in matches}
    stored = {
        (group_id, fact.seq): fact
        for group_id, graph in graphs.items()
        for fact in await _facts_at(
            graph, [m.seq for m in matches if m.view.graph.group_id == group_id], wanted
        )
    }
    pairs = ((stored.get((match.view.graph.group_id, match.seq)), match) for match in matches)
    return [Hit(fact, match) for fact, match in pairs if fact is not None and wanted.admits(fact)]


async def _facts_at(graph: GroupGraph, seqs: list[int], wanted: SearchFilter) -> list[Fact]:
    if wanted.known_at is None:
        return await facts.by_seq(graph, seqs)
    then = (fact.as_known_at(wanted.known_at) for fact in await facts.tracked_by_seq(graph, seqs))
    return [fact.view() for fact in then if fact is not None]


def _entity_hit(query: Query, entity: Entity, similarity: float) -> EntityHit:
    own, closeness = set(name_terms(entity.name)), query.scale.closeness(similarity)
    shared = len(own.intersection(query.terms))
    named = bool(shared) and any(name_id(name) in query.name_ids for name in (entity.name, *entity.aliases))
    covered = 1.0 if named else shared / max(len(own), 1)
    whole_query = bool(shared) and shared == len(query.terms)
    return EntityHit(
        entity, closeness + 0.5 * covered, named or whole_query or closeness >= _WELL_MATCHING_CLOSENESS
    )
