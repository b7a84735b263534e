"""This module reads what the search index keeps of facts and entities, in few and large strings."""

from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from typing import NamedTuple

from app.store.graph import lookup, lookup_tokens
from app.store.graph.client import GroupGraph, GroupState
from app.store.graph.fact_codec import ABRIDGEMENT_COLUMN, abridgement_of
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
_OF_PAGES = (
    "UNWIND $keys AS key WITH key[0] AS uuid, key[1] AS first, key[2] AS stop"
    " MATCH (p:MemoryEvidence) WHERE p.fact = uuid WITH uuid, p, first, stop"
    " WHERE p.number >= first AND p.number < stop RETURN uuid, collect(p.marks), collect(p.numbers)"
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


class PageMark(NamedTuple):
    """A mark says which pages a fact had. See `app.domain.model.abridged_fact.Abridgement`."""

    edition: int
    next_page: int


class PageRow(NamedTuple):
    """This holds the `marks` and `numbers` of a fact's pages, or of those added since it was last read."""

    seq: int
    mark: PageMark
    continues: bool
    tokens: Sequence[str] = ()
    numbers: Sequence[str] = ()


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


async def of_pages(
    graph: GroupGraph, rows: Iterable[IndexRows], known: Mapping[int, PageMark]
) -> list[PageRow]:
    """Return a row for each paged fact among these, with the pages that follow its mark in `known`."""
    flag = f" {lookup_tokens.PAGED} "
    seqs = (
        int(seq)
        for row in rows
        if flag in row.tokens
        for seq, tokens in zip(row.seqs.split("|"), row.tokens.split("|"), strict=True)
        if flag in tokens
    )
    found, unread = {}, []
    for uuid, seq, stored in await lookup.facts_at(graph, seqs, f"n.uuid, n.seq, {ABRIDGEMENT_COLUMN}"):
        if (abridgement := abridgement_of(stored)) is not None:
            mark, before = PageMark(abridgement.edition, abridgement.next_page), known.get(seq)
            first = before.next_page if before and before.edition == mark.edition else 0
            found[uuid] = PageRow(seq, mark, continues=first > 0)
            if first < mark.next_page:
                unread.append((uuid, first, mark.next_page))
    for uuid, tokens, numbers in await graph.read_each(_OF_PAGES, unread):
        found[uuid] = found[uuid]._replace(tokens=tokens, numbers=numbers)
    return list(found.values())


async def still_fit(graph: GroupGraph, state: GroupState) -> bool:
    """Return whether the rows just read belong to the group in this state, which may have been deleted."""
    for epoch, embedder in await graph.read("MATCH (g:MemoryGroup) RETURN g.epoch, g.embedder"):
        if epoch == state.epoch and embedder != state.embedder:
            raise unavailable("began to move this group to another embedder")
        return bool(epoch == state.epoch)
    return False
