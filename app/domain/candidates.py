"""What the indexes return for a query, before it is ranked."""

from dataclasses import dataclass
from typing import NamedTuple


class Traits(NamedTuple):
    """Stored with each fact in this order. Times are seconds since 1970."""

    seq: int
    approved: bool
    place: int | None
    text_digest: int
    length: int
    asks: bool
    said_at: int
    period_start: int
    period_end: int | None  # None unless the text names a period.
    subject: str  # The term that stands for its name.
    object: str


class Candidate(NamedTuple):
    traits: Traits
    similarity: float
    terms: frozenset[str]  # Those of the query's that the fact has.


@dataclass(frozen=True, slots=True)
class Postings:
    """The facts that have a term. A cut list holds the oldest, and is no basis for scoring."""

    seqs: list[int]
    places: list[int]
    complete: bool
