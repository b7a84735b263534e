"""The search index is the one way to find facts and entities by their words and their meaning."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from app.domain.model.filters import SearchFilter
from app.domain.model.vectors import Vector
from app.search.facts import FactView
from app.search.filtering import admitted_entities, admitted_facts
from app.search.postings import NO_ROWS, Rows, keys_of
from app.search.table import Needle, Table
from app.search.tables import Tables
from app.store.graph import lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.lookup import ENTITIES, FACTS
from app.store.graph.rank_features import Flag, name_token

# A probe compares at most this many facts for each of its words, so a hub costs it no more than that.
_LATEST_PER_WORD = 1_000


class Neighbour(NamedTuple):
    seq: int
    similarity: float


class Probe(NamedTuple):
    """A probe asks for the facts nearest to a vector among those that have one of the words."""

    words: Sequence[str]  # As `app.text.terms` gives them.
    vector: Vector


class SearchIndex:
    """The index covers every commit up to the one that a graph was opened at, and is the same everywhere.

    It names records by their seq. They are loaded from the store, so an erased one cannot be served.
    """

    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    async def facts(self, graph: GroupGraph, wanted: SearchFilter) -> FactView:
        table = await self._tables.get(graph, FACTS)
        return FactView(graph, table, admitted_facts(table, wanted))

    async def entities(
        self,
        graph: GroupGraph,
        vector: Vector,
        wanted: SearchFilter,
        *,
        words: Iterable[str],
        name_ids: Iterable[int],
        count: int,
    ) -> list[Neighbour]:
        """Return the nearest entities with one of the whole names, and the nearest with one of the words."""
        table = await self._tables.get(graph, ENTITIES)
        admitted = admitted_entities(table, wanted)
        found: dict[Neighbour, None] = {}
        for tokens in (map(name_token, name_ids), map(lookup_tokens.term, words)):
            rows = np.unique(table.terms.together(keys_of(tokens)))
            found |= dict.fromkeys(_nearest(table, vector, rows[admitted[rows]], count))
        return list(found)

    async def entities_named(self, graph: GroupGraph, name_ids: Iterable[int]) -> list[int]:
        """Return the seqs of the entities with one of the names or aliases."""
        table = await self._tables.get(graph, ENTITIES)
        rows = table.terms.together(keys_of(map(name_token, name_ids)))
        return list(np.unique(table.seqs[rows[table.alive[rows]]]).tolist())

    async def rivals(
        self, graph: GroupGraph, probes: Sequence[Probe], standing: int, replaced: int
    ) -> list[list[Neighbour]]:
        """Return for each probe its nearest statements, one fact of each, nearest first.

        Up to `standing` of them have no successor and no end, and up to `replaced` have one. So the old
        values of a slot cannot crowd out its current one.
        """
        if not probes:
            return []
        view = await self.facts(graph, SearchFilter())

        def find() -> list[list[Neighbour]]:
            latest = _latest_by_word(view, list({word for probe in probes for word in probe.words}))
            return [_rivals(view, latest, probe, standing, replaced) for probe in probes]

        return await asyncio.to_thread(find)


def _latest_by_word(view: FactView, words: Sequence[str]) -> dict[str, Rows]:
    return {
        word: rows
        if len(rows) <= _LATEST_PER_WORD
        else rows[np.argpartition(view.table.seqs.take(rows), -_LATEST_PER_WORD)[-_LATEST_PER_WORD:]]
        for word, rows in zip(words, view.with_each_word(words), strict=True)
    }


def _rivals(
    view: FactView, latest: Mapping[str, Rows], probe: Probe, standing: int, replaced: int
) -> list[Neighbour]:
    table = view.table
    rows = np.concatenate([NO_ROWS, *(latest[word] for word in probe.words)])
    rows = rows[np.argsort(table.seqs.take(rows))]
    rows = rows[np.unique(view.columns.statement[rows], return_index=True)[1]]
    is_replaced = view.columns.flags[rows] & Flag.REPLACED > 0
    found = _nearest(table, probe.vector, rows[~is_replaced], standing)
    found += _nearest(table, probe.vector, rows[is_replaced], replaced)
    return sorted(found, key=lambda neighbour: (-neighbour.similarity, -neighbour.seq))


def _nearest(table: Table, vector: Vector, rows: Rows, count: int) -> list[Neighbour]:
    if not (count and len(rows)):
        return []
    needle = Needle.of(vector)
    if len(rows) > count:
        rows = table.best_of(rows, table.cosines(needle, rows), count)
    return sorted(map(Neighbour, table.seqs[rows].tolist(), table.cosines(needle, rows).tolist()))
