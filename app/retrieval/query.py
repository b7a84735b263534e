"""A query, analysed once for every group and lane."""

from dataclasses import dataclass
from datetime import datetime

from app.domain.clock import to_seconds
from app.domain.terms import query_terms
from app.domain.vectors import Vector
from app.extraction.dates import named_period
from app.store import marks

_MAX_TERMS = 200
_MAX_NAME_WORDS = 4
_MAX_NAMING_WORDS = 60
_EDGE_PUNCTUATION = "\"'“”‘’()[]{},;:!?."


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    vector: Vector
    terms: tuple[str, ...]
    # The term of each phrase that could be an entity's name, with the terms of its words.
    phrases: dict[str, str]
    period: tuple[int, int] | None


def analyse(text: str, vector: Vector, now: datetime) -> Query:
    words = query_terms(text)
    evenly_spread = words[:: len(words) // _MAX_TERMS + 1]
    period = named_period(text, now)
    return Query(
        text=text,
        vector=vector,
        terms=tuple(map(marks.term, evenly_spread)),
        phrases={marks.name_term(phrase): phrase for phrase in _phrases(text)},
        period=None if period is None else (to_seconds(period[0]), to_seconds(period[1])),
    )


def _phrases(text: str) -> set[str]:
    words = text.split()[:_MAX_NAMING_WORDS]
    runs = {
        " ".join(words[start : start + length]).strip(_EDGE_PUNCTUATION).removesuffix("'s").removesuffix("’s")
        for start in range(len(words))
        for length in range(1, _MAX_NAME_WORDS + 1)
    }
    return runs | {text}
