"""The facts that hold now and bear on a query, as a prompt within a token budget."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from app.answers.budget import Counter, Prompt, Section, fit
from app.answers.floor import Floor
from app.answers.quoting import fact_line
from app.answers.recall_cache import Choice, Choices, RecallCache, cache_key
from app.domain.model.clock import utc_now
from app.domain.model.filters import SearchFilter
from app.domain.model.records import Entity, Fact
from app.domain.model.scope import Scope
from app.explore.loading import entities_at, facts_at
from app.retrieval.matches import Claim, Match, count_omitted, newer_first, within_limit
from app.retrieval.query import Query
from app.retrieval.retriever import Retriever
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups

_HEADING = "Relevant memory:"
# Facts are ranked beyond the limit, because the blend reorders them and the budget skips some.
_SPARE_CANDIDATES = 40

type CacheOutcome = Literal["hit", "miss", "bypass"]


@dataclass(frozen=True, slots=True, kw_only=True)
class RecallRequest:
    query: str
    limit: int
    token_budget: int
    wanted: SearchFilter
    min_similarity: float | None
    similarity_weight: float
    confidence_weight: float


@dataclass(frozen=True, slots=True)
class Recalled:
    fact: Fact
    similarity: float
    score: float


@dataclass(frozen=True, slots=True)
class Recollection:
    facts: list[Recalled]
    nodes: list[Entity]
    prompt: Prompt
    rules_omitted: int
    cache: CacheOutcome


@dataclass(frozen=True, slots=True)
class Recall:
    groups: Groups
    retriever: Retriever
    counter: Counter
    cache: RecallCache
    floor: Floor
    default_ttl_seconds: int

    async def recall(
        self, scopes: Sequence[Scope], request: RecallRequest, ttl_seconds: int | None
    ) -> Recollection:
        ttl_seconds = self.default_ttl_seconds if ttl_seconds is None else ttl_seconds
        graphs, now = await self.groups.open_all(scopes), utc_now()
        key = cache_key(scopes, graphs, request)
        cached = self.cache.get(key, ttl_seconds)
        ranked = None if cached is None else await _still_holding(graphs, cached.facts, now)
        outcome: CacheOutcome = "hit"
        if cached is None or ranked is None:
            outcome = "miss" if ttl_seconds else "bypass"
            kept, prompt, omitted = await self._choose(graphs, request, now)
            if ttl_seconds:
                choices = [Choice(i.fact.group_id, i.fact.seq, i.similarity, i.score) for i in kept]
                self.cache.put(key, Choices(choices, omitted))
        else:
            prompt = await self._prompt([item.fact for item in ranked], request, now)
            kept, omitted = [ranked[index] for index in prompt.parts[0].kept], cached.rules_omitted
        subjects = [(item.fact.group_id, item.fact.source_entity.uuid) for item in kept]
        return Recollection(kept, await entities_at(graphs, subjects), prompt, omitted, outcome)

    async def _choose(
        self, graphs: Sequence[GroupGraph], request: RecallRequest, now: datetime
    ) -> tuple[list[Recalled], Prompt, int]:
        wanted, most = replace(request.wanted, as_of=now), request.limit + _SPARE_CANDIDATES
        query, found = await self.retriever.find(graphs, request.query, most, wanted)
        relevant = [match for match in found if self._admits(match, query, request)]
        # The blend orders the notes. It orders the rules too, but only once they have been chosen.
        rules = within_limit(
            [match for match in relevant if match.claim.is_rule], request.limit, wanted.max_rules
        )
        notes = _by_blend([match for match in relevant if not match.claim.is_rule], request)
        firm = within_limit(newer_first([*rules, *notes]), request.limit, wanted.max_rules)
        listed = newer_first(_by_blend(firm, request))
        # The others are read only if the budget passes over some of these.
        for matches in (listed[: request.limit], newer_first([*listed, *notes])):
            hits = await self.retriever.load(matches, query, most, wanted)
            prompt = await self._prompt([hit.fact for hit in hits], request, now)
            kept = [hits[index] for index in prompt.parts[0].kept]
            if len(kept) >= len(matches):
                break
        recalled = [
            Recalled(hit.fact, _cosine(hit.match), _blend(hit.match, hit.fact.confidence, request))
            for hit in kept
        ]
        return recalled, prompt, count_omitted(found, (hit.match for hit in kept))

    def _admits(self, match: Match, query: Query, request: RecallRequest) -> bool:
        if request.min_similarity is None:
            return self.floor.admits(match, query.scale)
        return match.claim is Claim.GUARANTEED or match.similarity >= request.min_similarity

    async def _prompt(self, facts: Sequence[Fact], request: RecallRequest, now: datetime) -> Prompt:
        section = Section(_HEADING, [fact_line(fact, now) for fact in facts], max_lines=request.limit)
        return await asyncio.to_thread(fit, [section], request.token_budget, self.counter)


def _by_blend(matches: Sequence[Match], request: RecallRequest) -> list[Match]:
    """Order each tier by the blend. Pinned and bound rules come first, so that the budget cuts them last."""

    def key(match: Match) -> tuple[bool, Claim, float]:
        blend = _blend(match, match.confidence, request)
        return match.claim is not Claim.GUARANTEED, max(match.claim, Claim.ACCOMPANYING), -blend

    return sorted(matches, key=key)


def _cosine(match: Match) -> float:
    return max(-1.0, min(1.0, match.similarity))  # Rounding can leave it just outside.


def _blend(match: Match, confidence: float, request: RecallRequest) -> float:
    return request.similarity_weight * _cosine(match) + request.confidence_weight * confidence


async def _still_holding(
    graphs: Sequence[GroupGraph], choices: Sequence[Choice], now: datetime
) -> list[Recalled] | None:
    """Return the chosen facts, or None if one of them has ended or gone since it was chosen."""
    found = await facts_at(graphs, [(choice.group_id, choice.seq) for choice in choices])
    if len(found) < len(choices) or not all(fact.holds_at(now) for fact in found):
        return None
    return [Recalled(fact, c.similarity, c.score) for fact, c in zip(found, choices, strict=True)]
