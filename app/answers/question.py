"""A question's terms and names, and how much of them a fact has."""

import re
from dataclasses import dataclass

from app.domain.model.records import Entity, Fact
from app.retrieval.query import Query
from app.text.terms import query_terms, text_terms

# The stemmer keeps "owner" apart from "owns".
_ROLE_ENDINGS = ("r", "er", "or", "ee", "ership")
_INNER_CAPITALISED = re.compile(r"(?<=\w )[A-Z]\w+")
_NAME_WEIGHT = 2
_MAX_READ_CHARS = 5_000


def content_terms(text: str) -> frozenset[str]:
    return frozenset(query_terms(text))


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
