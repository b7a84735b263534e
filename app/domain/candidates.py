"""What the indexes return for a query, before it is ranked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Traits(NamedTuple):
    """Stored with each fact in this order. Times are seconds since 1970."""

    seq: int
    approved: bool
    place: int | None
    thread: int | None  # Equal for the facts of one session or document.
    text_digest: int
    length: int
    asks: bool
    said_at: int
    period: tuple[int, int] | None  # The time that the text talks about.
    subject: str  # The term that stands for its name.
    object: str


class Candidate(NamedTuple):
    traits: Traits
    similarity: float
    terms: frozenset[str]  # Those of the query's that the fact has.
    term_count: int  # Of all its own.
    sketch: str  # The signs of its vector, in hex.


@dataclass(frozen=True, slots=True)
class Postings:
    """The facts that have a term. A common term lists none, and has only their share of the group."""

    seqs: Sequence[int] = ()
    places: Sequence[int] = ()
    approved_seqs: Sequence[int] = ()
    density: float = 0.0

    @property
    def occurs(self) -> bool:
        return bool(self.seqs or self.density)
