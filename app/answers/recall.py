"""The facts that hold now and bear on a query, as a prompt within a token budget."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from app.answers.budget import Counter, Prompt, Section, fit
from app.answers.question import clears_floor, content_terms
from app.answers.quoting import fact_line
from app.answers.recall_cache import Choice, RecallCache, cache_key
from app.domain.model.clock import utc_now
from app.domain.model.filters import SearchFilter
from app.domain.model.records import Entity, Fact
from app.domain.model.scope import Scope
from app.domain.rules.ordering import approved_first
from app.explore.loading import entities_at, facts_at
from app.retrieval.retriever import Retriever
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups

_HEADING = "Relevant memory:"
# Facts are fetched beyond the limit, because the blend reorders them and the budget skips some.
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
    cache: CacheOutcome


@dataclass(frozen=True, slots=True)
class Recall:
    groups: Groups
    retriever: Retriever
    counter: Counter
    cache: RecallCache
    default_min_similarity: float
    default_ttl_seconds: int

    async def recall(
        self, scopes: Sequence[Scope], request: RecallRequest, ttl_seconds: int | None
    ) -> Recollection:
        ttl_seconds = self.default_ttl_seconds if ttl_seconds is None else ttl_seconds
        graphs, now = await self.groups.open_all(scopes), utc_now()
        key = cache_key(scopes, graphs, request)
        choices = self.cache.get(key, ttl_seconds)
        ranked = None if choices is None else await _still_holding(graphs, choices, now)
        outcome: CacheOutcome = "hit"
        if ranked is None:
            ranked = await self._rank(graphs, request, now)
            outcome = "miss" if ttl_seconds else "bypass"
        section = Section(_HEADING, [fact_line(item.fact, now) for item in ranked], max_lines=request.limit)
        prompt = await asyncio.to_thread(fit, [section], request.token_budget, self.counter)
        kept = [ranked[index] for index in prompt.parts[0].kept]
        if outcome == "miss":
            self.cache.put(key, [Choice(i.fact.group_id, i.fact.seq, i.similarity, i.score) for i in kept])
        subjects = [(item.fact.group_id, item.fact.source_entity.uuid) for item in kept]
        return Recollection(kept, await entities_at(graphs, subjects), prompt, outcome)

    async def _rank(
        self, graphs: Sequence[GroupGraph], request: RecallRequest, now: datetime
    ) -> list[Recalled]:
        query = await self.retriever.analyse(request.query)
        wanted = replace(request.wanted, as_of=now)
        hits = await self.retriever.facts(graphs, query, request.limit + _SPARE_CANDIDATES, wanted)
        if request.min_similarity is None:
            asked = content_terms(request.query)
            hits = [hit for hit in hits if clears_floor(hit, asked, self.default_min_similarity)]
        else:
            hits = [hit for hit in hits if hit.similarity >= request.min_similarity]
        scored = (_blend(hit.fact, hit.similarity, request) for hit in hits)
        return approved_first(sorted(scored, key=lambda item: -item.score), lambda item: item.fact)


def _blend(fact: Fact, similarity: float, request: RecallRequest) -> Recalled:
    cosine = max(-1.0, min(1.0, similarity))  # Rounding can leave it just outside.
    score = request.similarity_weight * cosine + request.confidence_weight * fact.confidence
    return Recalled(fact, cosine, score)


async def _still_holding(
    graphs: Sequence[GroupGraph], choices: Sequence[Choice], now: datetime
) -> list[Recalled] | None:
    """None if one of the facts has ended or gone since it was chosen."""
    found = await facts_at(graphs, [(choice.group_id, choice.seq) for choice in choices])
    if len(found) < len(choices) or not all(fact.holds_at(now) for fact in found):
        return None
    recalled = (Recalled(fact, c.similarity, c.score) for fact, c in zip(found, choices, strict=True))
    return approved_first(recalled, lambda item: item.fact)
