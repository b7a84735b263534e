"""This module analyses a query once, for every group that it is put to."""

import re
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Self

import numpy as np

from app.domain.model.clock import to_seconds
from app.domain.model.vectors import Vector
from app.search.facts import name_id
from app.search.postings import Integers
from app.text.dates import named_period
from app.text.terms import query_terms

_MAX_TERMS = 94
_MAX_IDENTIFIER_CHARS = 100
_MAX_NAME_WORDS = 4
_MAX_NAMING_WORDS = 60
_EDGE_PUNCTUATION = "\"'“”‘’()[]{},;:!?."
_ASKS_WHEN = re.compile(
    r"\b(^when|since when|how long|(what|which) (year|month|day|date|time))\b", re.IGNORECASE
)
# Letters joined with digits or symbols, or a long number: INV-2024-0042, C++, 550123. Not a year, not "3rd".
_IDENTIFIER = re.compile(r"(?!\d+(st|nd|rd|th|s|am|pm)$)(?=.*[a-z])(?=.*[\d+#@_]).+|\d[\d./:-]{4,}")


@dataclass(frozen=True, slots=True)
class Wording:
    """A wording holds all that can be known of a query before it is embedded."""

    text: str
    terms: tuple[str, ...]
    identifiers: frozenset[str]  # Those of the terms that only an exact match satisfies.
    phrases: tuple[str, ...]  # Each run of words that could be an entity's name.
    name_ids: Integers  # Of those phrases, sorted.
    period: tuple[int, int] | None
    asks_when: bool


@dataclass(frozen=True, slots=True)
class Query(Wording):
    vector: Vector

    @classmethod
    def of(cls, wording: Wording, vector: Vector) -> Self:
        return cls(**{field.name: getattr(wording, field.name) for field in fields(wording)}, vector=vector)


def wording_of(text: str, now: datetime) -> Wording:
    words, phrases = _words(text), _phrases(text)
    period = named_period(text, now)
    return Wording(
        text=text,
        terms=tuple(words),
        identifiers=frozenset(filter(_is_identifier, words)),
        phrases=tuple(sorted(phrases)),
        name_ids=np.unique(np.fromiter(map(name_id, phrases), np.int64)),
        period=None if period is None else (to_seconds(period[0]), to_seconds(period[1])),
        asks_when=bool(_ASKS_WHEN.search(text)),
    )


def _words(text: str) -> list[str]:
    """Return the query's terms. A very long query keeps its identifiers, and then its longest words."""
    words = query_terms(text)
    if len(words) > _MAX_TERMS:
        words = sorted(words, key=lambda word: (not _is_identifier(word), -len(word)))[:_MAX_TERMS]
    return words


def _is_identifier(word: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(word[:_MAX_IDENTIFIER_CHARS]))


def _phrases(text: str) -> set[str]:
    words = text.split()[:_MAX_NAMING_WORDS]
    runs = {
        " ".join(words[start : start + length]).strip(_EDGE_PUNCTUATION).removesuffix("'s").removesuffix("’s")
        for start in range(len(words))
        for length in range(1, _MAX_NAME_WORDS + 1)
    }
    return runs | {text}
