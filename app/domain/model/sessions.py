"""A session keeps its questions and answers as turns."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Literal


class QueryType(StrEnum):
    """An answer draws on a multi-hop neighbourhood, on episode passages or on single facts."""

    GRAPH = "graph_completion"
    RAG = "rag_completion"
    TRIPLET = "triplet_completion"


@dataclass(frozen=True, slots=True)
class Citation:
    kind: Literal["fact", "episode"]
    uuid: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    uuid: str
    query: str
    query_type: QueryType
    answer: str
    citations: tuple[Citation, ...]
    generated: bool
    created_at: datetime
    # The facts and episodes whose text the answer may hold. Deleting one of them erases the turn.
    sources: tuple[str, ...] = ()
    # The entities that a follow-up may mean, the likeliest first, and what each pronoun stood for.
    focus: tuple[str, ...] = ()
    referents: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class SessionSummary:
    session_id: str
    user_id: str | None
    turn_count: int
    updated_at: datetime
    expires_at: datetime


@dataclass(frozen=True, slots=True)
class History:
    """A history is a session as it was read before an answer began."""

    turns: list[Turn]  # Oldest first.
    generation: str  # Changes when turns are erased.
    read_at_ms: int  # By the store's clock.
