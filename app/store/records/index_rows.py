"""This module reads what the search index keeps of facts and entities, in few and large strings."""

from collections.abc import AsyncIterator, Iterable
from typing import NamedTuple

from app.store.graph import lookup
from app.store.graph.client import GroupGraph, GroupState
from app.store.graph.filter_tokens import NUMBERS_PROPERTY
from app.store.graph.lookup import FACTS, Kind
from app.store.graph.rank_features import FEATURES_PROPERTY, VECTOR_PROPERTY
from app.store.redis.connection import unavailable

_WINDOW = 2_000
_COLUMNS = ", ".join(
    f"string.join(collect({value}), '|')"
    for value in (
        "toString(n.seq)",
        f"n.{VECTOR_PROPERTY}",
        f"coalesce(n.{FEATURES_PROPERTY}, '[]')",
        "n.terms",
        "n.marks",
        f"coalesce(n.{NUMBERS_PROPERTY}, '')",
    )
)


class IndexRows(NamedTuple):
    """These are the columns that a search index loads.

    Each field joins one value for each record with `|`, which no value holds.
    """

    seqs: str
    vectors: str
    features: str
    terms: str
    tokens: str
    numbers: str


async def in_range(graph: GroupGraph, kind: Kind, start: int, stop: int) -> AsyncIterator[IndexRows]:
    """Yield the records from the seq `start` up to `stop`, a window at a time."""
    query = f"MATCH {kind.pattern} WHERE n.seq >= $start AND n.seq < $stop RETURN {_COLUMNS}"
    for first in range(start, stop, _WINDOW):
        for row in await graph.read(query, start=first, stop=min(first + _WINDOW, stop)):
            if row[0]:
                yield IndexRows(*row)


async def at_seqs(graph: GroupGraph, kind: Kind, seqs: Iterable[int]) -> list[IndexRows]:
    """Return those of the records that are still stored."""
    rows = await (
        lookup.facts_at(graph, seqs, _COLUMNS)
        if kind is FACTS
        else lookup.by_key(graph, kind, "seq", seqs, _COLUMNS)
    )
    return [IndexRows(*row) for row in rows if row[0]]


async def still_fit(graph: GroupGraph, state: GroupState) -> bool:
    """Return whether the rows just read belong to the group in this state, which may have been deleted."""
    for epoch, embedder in await graph.read("MATCH (g:MemoryGroup) RETURN g.epoch, g.embedder"):
        if epoch == state.epoch and embedder != state.embedder:
            raise unavailable("began to move this group to another embedder")
        return bool(epoch == state.epoch)
    return False
