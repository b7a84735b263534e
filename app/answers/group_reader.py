"""This module makes the look-ups of an answer or a context."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from app.answers.question import Question, content_terms
from app.domain.model.filters import SearchFilter
from app.domain.model.records import Entity
from app.retrieval.matches import (
    DEFAULT_RULE_PLACES,
    Claim,
    Hit,
    count_of,
    count_omitted,
    newer_first,
    within_limit,
)
from app.retrieval.query import Query
from app.retrieval.retriever import Results, Retriever
from app.store.graph.client import GroupGraph
from app.store.records import entities
from app.text.names import name_key

_LOOKS_BACK = re.compile(
    r"\b(?:did|was|were|had|used to|before|previous(?:ly)?|former(?:ly)?|earlier|ever|history|past)\b",
    re.IGNORECASE,
)
_ASKS_FOR_NOW = re.compile(r"\b(?:now|current(?:ly)?|today|still)\b", re.IGNORECASE)
_MAX_NAMED = 8
_MAX_GUARANTEED = 100


@dataclass(frozen=True, slots=True)
class GroupReader:
    """A group reader sees some groups through one filter, at one moment."""

    retriever: Retriever
    graphs: Sequence[GroupGraph]
    wanted: SearchFilter
    now: datetime

    async def load[T](
        self, loader: Callable[[GroupGraph, Sequence[str]], Awaitable[list[T]]], keys: Sequence[str]
    ) -> list[T]:
        """Return what each of the groups holds under the keys."""
        return [record for graph in self.graphs for record in await loader(graph, keys)]

    async def question(self, text: str, about: Entity | None = None) -> Question:
        query = await self.retriever.analyse(text)
        terms, folded = content_terms(text), name_key(text)
        found = await self.load(partial(entities.named, short_forms=query.phrases), query.phrases)
        # An entity called "Who" is not named by every question that begins so.
        named = [entity for entity in found if content_terms(entity.name) & terms]
        named.sort(key=lambda entity: (folded.find(name_key(entity.name)), -len(entity.name)))
        in_names = frozenset(term for entity in named for term in content_terms(entity.name)) & terms
        looks_back = bool(query.period or _LOOKS_BACK.search(text)) and not _ASKS_FOR_NOW.search(text)
        return Question(query, text, terms, named[:_MAX_NAMED], in_names, about, looks_back)

    async def search(self, query: Query, limit: int) -> Results:
        """Return the query's rules, and `limit` facts beside those that are pinned or bound to it."""
        matches = newer_first(await self.retriever.matches(self.graphs, query, limit, self.wanted))
        limit += min(count_of(matches, Claim.GUARANTEED), _MAX_GUARANTEED)
        max_rules = self.wanted.max_rules
        if max_rules is None:  # An answer quotes every rule that it gets, so it takes no spare ones.
            max_rules = max(DEFAULT_RULE_PLACES, count_of(matches, Claim.ASKED_FOR))
        hits = await self.retriever.load(within_limit(matches, limit, max_rules), query, limit, self.wanted)
        return Results(hits, count_omitted(matches, (hit.match for hit in hits)))

    async def nearest(
        self, query: Query, limit: int, *, touching: Sequence[str] = (), any_time: bool
    ) -> list[Hit]:
        """Return the best facts. Unless `any_time`, ended ones are left out, but future ones can answer."""
        wanted = replace(self.wanted, entity_uuids=tuple(touching))
        hits = await self.retriever.nearest(self.graphs, query, limit, wanted)
        lasting = {hit.fact.uuid: hit for hit in hits if any_time or not hit.fact.has_ended(self.now)}
        if len(lasting) < len(hits):
            current = await self.retriever.nearest(self.graphs, query, limit, replace(wanted, as_of=self.now))
            lasting |= {hit.fact.uuid: hit for hit in current}
        return list(lasting.values())
