"""This module estimates how much a group stores."""

import time
from typing import NamedTuple

from cachetools import LRUCache

from app.store.graph.client import GroupGraph
from app.store.graph.lookup import ENTITIES, EPISODES, FACTS

_LENGTHS = (
    (EPISODES, "size(n.record) + size(n.content)"),
    (ENTITIES, "size(n.record)"),
    (FACTS, "size(n.record) + size(n.card) + size(n.fact)"),
)
_WINDOW = 5_000
_BYTES_PER_DIMENSION = 4
# Callers poll a group while it is being filled, and measuring reads every record.
_SMALL_GROUP_RECORDS = 300
_MAX_AGE_SECONDS = 60.0


class _Measurement(NamedTuple):
    version: object
    taken_at: float
    size: int


class GroupSizes:
    def __init__(self) -> None:
        self._by_epoch: LRUCache[str, _Measurement] = LRUCache(10_000)

    async def of(self, graph: GroupGraph) -> int:
        """Return the bytes of the group's records and vectors. A large group's may be a minute old."""
        state = graph.state
        version, known = (state.commit_id, state.next_job_seq), self._by_epoch.get(state.epoch)
        is_small = state.next_job_seq + state.next_fact_seq <= _SMALL_GROUP_RECORDS
        if known is None or (
            known.version != version and (is_small or time.monotonic() - known.taken_at > _MAX_AGE_SECONDS)
        ):
            known = self._by_epoch[state.epoch] = _Measurement(version, time.monotonic(), await _size(graph))
        return known.size


async def _size(graph: GroupGraph) -> int:
    state = graph.state
    size = (state.fact_count + state.entity_count) * state.dimension * _BYTES_PER_DIMENSION
    for kind, length in _LENGTHS:
        query = f"MATCH {kind.pattern} WHERE n.seq >= $start AND n.seq < $stop RETURN sum({length})"
        for start in range(0, kind.next_seq(state), _WINDOW):
            size += sum(int(part) for (part,) in await graph.read(query, start=start, stop=start + _WINDOW))
    for (paged,) in await graph.read("MATCH (p:MemoryEvidence) RETURN sum(size(p.record))"):
        size += int(paged)
    return size
