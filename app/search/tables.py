"""This module keeps the tables of the groups in use level with the store, within a budget of memory."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from app.search.table import Batch, Table
from app.store.graph import commit_log
from app.store.graph.client import GroupGraph, GroupState
from app.store.graph.lookup import FACTS, Kind
from app.store.graph.rank_features import RankFeatures
from app.store.graph.schema import FIRST_SEQ
from app.store.records import index_rows
from app.telemetry.metrics import Metrics

type _Key = tuple[str, Kind]

_MAX_DEAD_SHARE = 0.25


@dataclass(slots=True)
class _Entry:
    table: Table
    graph: GroupGraph
    state: GroupState  # The table holds every commit up to this one, and maybe parts of later ones.
    generation: int  # A restart or a failover may lose those later commits, so it ends the table too.
    used_at: float

    def is_at(self, graph: GroupGraph) -> bool:
        return self.state.commit_id == graph.state.commit_id and self.has_same_server()

    def has_same_server(self) -> bool:
        return self.generation == self.graph.client.connection.generation


class Tables:
    def __init__(self, max_bytes: int, idle_seconds: float, metrics: Metrics) -> None:
        self._max_bytes = max_bytes
        self._idle_seconds = idle_seconds
        self._metrics = metrics
        self._entries: OrderedDict[_Key, _Entry] = OrderedDict()  # The least recently used come first.
        self._byte_count = 0
        self._locks: WeakValueDictionary[_Key, asyncio.Lock] = WeakValueDictionary()

    async def get(self, graph: GroupGraph, kind: Kind) -> Table:
        """Return a table that holds at least every commit up to the one that the graph was opened at."""
        key = (graph.group_id, kind)
        entry = self._entries.get(key)
        if entry is None or not entry.is_at(graph):
            # A caller who gives up must not take a half-done load away from those who wait behind it.
            entry = await asyncio.shield(self._level(key, graph))
        if key in self._entries:
            self._entries.move_to_end(key)
        entry.used_at = time.monotonic()
        return entry.table

    async def sweep(self) -> None:
        """Evict idle tables, and rid the others of all that has been erased, whichever process erased it."""
        for key in list(self._entries):
            async with self._lock(key):
                if (entry := self._entries.get(key)) is None:
                    continue
                if time.monotonic() - entry.used_at > self._idle_seconds:
                    self._evict(key, "idle")
                elif await self._catch_up(key, entry) and entry.table.dead_count:
                    self._replace(key, entry, await asyncio.to_thread(_compacted, entry.table))

    async def _level(self, key: _Key, graph: GroupGraph) -> _Entry:
        async with self._lock(key):
            entry = self._entries.get(key)
            if entry is None or not (entry.is_at(graph) or await self._catch_up(key, entry)):
                entry = await self._load(key, graph)
            return entry

    async def _catch_up(self, key: _Key, entry: _Entry) -> bool:
        """Apply the commit log to the entry. If the log cannot tell, evict the entry and return False."""
        kind, known = key[1], entry.state
        logged = await commit_log.read_since(entry.graph, known) if entry.has_same_server() else None
        if logged is not None and logged[0].commit_id != known.commit_id:
            latest, touched = logged
            self._metrics.index_lag.observe(latest.revision - known.revision)
            first_new = kind.next_seq(known)
            seqs = [seq for seq in (touched.facts if kind is FACTS else touched.entities) if seq < first_new]
            rows = await index_rows.at_seqs(entry.graph, kind, seqs)
            rows += [
                row async for row in index_rows.in_range(entry.graph, kind, first_new, kind.next_seq(latest))
            ]
            pages = await index_rows.of_pages(entry.graph, rows, entry.table.pages.marks)
            if await index_rows.still_fit(entry.graph, latest):
                if seqs or rows:
                    table = await asyncio.to_thread(_updated, entry.table, seqs, rows, pages)
                    self._replace(key, entry, table)
                entry.state = latest
            else:
                logged = None
        if logged is None or not entry.has_same_server():
            self._evict(key, "stale")
            return False
        return True

    async def _load(self, key: _Key, graph: GroupGraph) -> _Entry:
        kind, state = key[1], graph.state
        table = Table.empty(state.dimension, len(RankFeatures._fields) if kind is FACTS else 0)
        entry = _Entry(table, graph, state, graph.client.connection.generation, time.monotonic())
        with self._metrics.index_load_seconds.time():
            rows = [row async for row in index_rows.in_range(graph, kind, FIRST_SEQ, kind.next_seq(state))]
            pages = await index_rows.of_pages(graph, rows, {})
            if not await index_rows.still_fit(graph, state):
                return entry
            entry.table = await asyncio.to_thread(_updated, table, (), rows, pages)
        self._entries[key] = entry
        self._count(entry.table.byte_count)
        return entry

    def _replace(self, key: _Key, entry: _Entry, table: Table) -> None:
        growth, entry.table = table.byte_count - entry.table.byte_count, table
        if self._entries.get(key) is entry:  # Another group's load may have evicted it meanwhile.
            self._count(growth)

    def _count(self, growth: int) -> None:
        self._byte_count += growth
        latest_group_id = next(reversed(self._entries), ("",))[0]
        # The latest group stays even if it is over the budget alone, or each search would load it again.
        while self._byte_count > self._max_bytes and (key := next(iter(self._entries)))[0] != latest_group_id:
            self._byte_count -= self._entries.pop(key).table.byte_count
            self._metrics.index_evictions.labels("budget").inc()
        self._metrics.index_bytes.set(self._byte_count)
        self._metrics.index_tables.set(len(self._entries))

    def _evict(self, key: _Key, reason: str) -> None:
        if (entry := self._entries.pop(key, None)) is not None:
            self._metrics.index_evictions.labels(reason).inc()
            self._count(-entry.table.byte_count)

    def _lock(self, key: _Key) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())


def _updated(
    table: Table,
    gone: Sequence[int],
    rows: Sequence[index_rows.IndexRows],
    pages: Sequence[index_rows.PageRow],
) -> Table:
    table = replace(table, pages=table.pages.updated(gone, pages))
    table = table.updated(gone, [Batch.decode(row) for row in rows])
    return _compacted(table) if table.dead_count > _MAX_DEAD_SHARE * len(table) else table.sketched()


def _compacted(table: Table) -> Table:
    return table.compacted().sketched()
