"""A question with the entities that it names, and the searches that answering it makes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from app.domain.filters import SearchFilter
from app.domain.names import name_key
from app.domain.records import Entity, Fact
from app.domain.terms import query_terms, text_terms
from app.retrieval.query import Query
from app.retrieval.retriever import Hit, Retriever
from app.store import entities
from app.store.graph import GroupGraph

_LOOKS_BACK = re.compile(
    r"\b(?:did|was|were|had|used to|before|previous(?:ly)?|former(?:ly)?|earlier|ever|history|past)\b",
    re.IGNORECASE,
)
_ASKS_FOR_NOW = re.compile(r"\b(?:now|current(?:ly)?|today|still)\b", re.IGNORECASE)
# The stemmer keeps "owner" apart from "owns".
_ROLE_ENDINGS = ("r", "er", "or", "ee", "ership")
_INNER_CAPITALISED = re.compile(r"(?<=\w )[A-Z]\w+")
_NAME_WEIGHT = 2
_MAX_NAMED = 8
_MAX_READ_CHARS = 5_000


def content_terms(text: str) -> frozenset[str]:
    return frozenset(query_terms(text))


def clears_floor(hit: Hit, asked: frozenset[str], min_similarity: float) -> bool:
    """A lone name has a low cosine even with a sentence that holds it, so having every word is enough too."""
    return hit.similarity >= min_similarity or (bool(asked) and asked <= _terms_of(hit.fact))


def _terms_of(fact: Fact) -> frozenset[str]:
    ends = content_terms(fact.source_entity.name) | content_terms(fact.target_entity.name)
    return ends.union(text_terms(f"{fact.fact[:_MAX_READ_CHARS]} {fact.relation.replace('_', ' ').lower()}"))


@dataclass(frozen=True, slots=True)
class Question:
    query: Query
    text: str
    terms: frozenset[str]
    named: list[Entity]  # In the order named.
    name_terms: frozenset[str]  # Those of `terms` that are in these names.
    about: Entity | None  # Whom a follow-up is about.
    looks_back: bool  # Whether ended facts can answer it.

    @property
    def proper_terms(self) -> frozenset[str]:
        """Those that look like names, whether memory knows them or not. Dates match without their words."""
        words = () if self.query.period else _INNER_CAPITALISED.findall(self.text)
        return content_terms(" ".join(words)) & self.terms

    def covered_by(self, fact: Fact) -> frozenset[str]:
        """The question's terms that the fact has."""
        own = _terms_of(fact)
        return frozenset(term for term in self.terms if own & _forms(term))

    def coverage(self, covered: frozenset[str]) -> float:
        """From 0 to 1. Names count double, since the right words about someone else answer nothing."""

        def weight(terms: frozenset[str]) -> int:
            return len(terms) + (_NAME_WEIGHT - 1) * len(terms & self.name_terms)

        return weight(covered) / max(weight(self.terms), 1)


def _forms(term: str) -> set[str]:
    roots = {term.removesuffix(ending) for ending in _ROLE_ENDINGS}
    return {term} | {root for root in roots if len(root) > 2} | {term + ending for ending in _ROLE_ENDINGS}


@dataclass(frozen=True, slots=True)
class Reading:
    """One group, through one filter, at one moment."""

    retriever: Retriever
    graph: GroupGraph
    wanted: SearchFilter
    now: datetime

    async def question(self, text: str, about: Entity | None = None) -> Question:
        query = await self.retriever.analyse(text)
        terms, folded = content_terms(text), name_key(text)
        found = await entities.named(self.graph, query.phrases.values(), query.phrases.values())
        # An entity called "Who" is not named by every question that begins so.
        named = [entity for entity in found if content_terms(entity.name) & terms]
        named.sort(key=lambda entity: (folded.find(name_key(entity.name)), -len(entity.name)))
        in_names = frozenset(term for entity in named for term in content_terms(entity.name)) & terms
        looks_back = bool(query.period or _LOOKS_BACK.search(text)) and not _ASKS_FOR_NOW.search(text)
        return Question(query, text, terms, named[:_MAX_NAMED], in_names, about, looks_back)

    async def facts(
        self, query: Query, limit: int, *, touching: Sequence[str] = (), any_time: bool
    ) -> list[Hit]:
        """Unless `any_time`, without ended facts. Those that have yet to begin can answer a question."""
        wanted = replace(self.wanted, entity_uuids=tuple(touching))
        hits = await self.retriever.facts([self.graph], query, limit, wanted)
        lasting = {hit.fact.uuid: hit for hit in hits if any_time or not hit.fact.has_ended(self.now)}
        if len(lasting) < len(hits):
            current = await self.retriever.facts([self.graph], query, limit, replace(wanted, as_of=self.now))
            lasting |= {hit.fact.uuid: hit for hit in current}
        return list(lasting.values())
