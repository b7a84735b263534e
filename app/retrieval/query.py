"""This module analyses a query once, for every group that it is put to."""

import math
import re
from dataclasses import dataclass, fields
from datetime import datetime
from functools import cached_property
from itertools import batched
from typing import Self

import numpy as np

from app.domain.model.clock import to_seconds
from app.domain.model.vectors import Vector
from app.providers.calibration import Scale
from app.search.facts import name_id
from app.search.postings import Integers
from app.text.dates import named_period
from app.text.sentences import sentences_of
from app.text.terms import query_terms

_MAX_TERMS = 200
_MAX_PARTS = 32
_MAX_IDENTIFIER_CHARS = 100
_MAX_NAME_WORDS = 8
_MAX_NAMING_WORDS = 100
_EDGE_PUNCTUATION = "\"'“”‘’()[]{},;:!?."
_ASKS_WHEN = re.compile(
    r"\b(^when|since when|how long|(what|which) (year|month|day|date|time))\b", re.IGNORECASE
)
# Letters joined with digits or symbols, or a long number: INV-2024-0042, C++, 550123. Not a year, not "3rd".
_IDENTIFIER = re.compile(r"(?!\d+(st|nd|rd|th|s|am|pm)$)(?=.*[a-z])(?=.*[\d+#@_]).+|\d[\d./:-]{4,}")


@dataclass(frozen=True)
class Wording:
    """A wording holds all that can be known of a query before it is embedded."""

    text: str
    terms: tuple[str, ...]
    identifiers: frozenset[str]  # Those of the terms that only an exact match satisfies.
    phrases: tuple[str, ...]  # Each run of words that could be an entity's name.
    name_ids: Integers  # Of those phrases, sorted.
    period: tuple[int, int] | None
    asks_when: bool

    @cached_property
    def sentences(self) -> list[str]:
        return sentences_of(self.text) or [self.text]

    @property
    def parts(self) -> list[str]:
        """Return the sentences, or in a very long query a few runs of them."""
        return [" ".join(run) for run in batched(self.sentences, math.ceil(len(self.sentences) / _MAX_PARTS))]


@dataclass(frozen=True)
class Query(Wording):
    vector: Vector
    scale: Scale  # Of the embedder's cosines in the query's language.

    @classmethod
    def of(cls, wording: Wording, vector: Vector, scale: Scale) -> Self:
        known = {field.name: getattr(wording, field.name) for field in fields(Wording)}
        return cls(**known, vector=vector, scale=scale)


def wording_of(text: str, now: datetime) -> Wording:
    words, phrases = _words(text), phrases_of(text, _MAX_NAMING_WORDS)
    period = named_period(text, now, asked=True)
    return Wording(
        text=text,
        terms=tuple(words),
        identifiers=frozenset(filter(_is_identifier, words)),
        phrases=tuple(sorted(phrases)),
        name_ids=np.array(sorted(set(map(name_id, phrases))), np.int64),
        period=None if period is None else (to_seconds(period[0]), to_seconds(period[1])),
        asks_when=bool(_ASKS_WHEN.search(text)),
    )


def phrases_of(text: str, max_words: int | None = None) -> set[str]:
    """Return each short run of the text's words. A longer run must begin and end with a capital or a mark."""
    words = text.split()[:max_words]
    runs = {
        " ".join(words[start:stop]).strip(_EDGE_PUNCTUATION).removesuffix("'s").removesuffix("’s")
        for start in range(len(words))
        for stop in range(start + 1, min(start + _MAX_NAME_WORDS, len(words)) + 1)
        if stop - start <= _MAX_NAME_WORDS // 2 or not (words[start].islower() or words[stop - 1].islower())
    }
    return runs | {text}


def _words(text: str) -> list[str]:
    """Return the query's terms. A very long query keeps its identifiers, and then its longest words."""
    words = query_terms(text)
    if len(words) > _MAX_TERMS:
        words = sorted(words, key=lambda word: (not _is_identifier(word), -len(word)))[:_MAX_TERMS]
    return words


def _is_identifier(word: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(word[:_MAX_IDENTIFIER_CHARS]))
