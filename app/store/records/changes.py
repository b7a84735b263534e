"""This module stores a group's change feed in its graph, so that events commit with their change.

The latest events are a list on the group's node. Once that is long enough it moves to a page node, and
old pages are dropped. So a small group needs no further node, and a large one needs no index.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import batched
from typing import NamedTuple
from uuid import NAMESPACE_OID, uuid5

import orjson

from app.domain.model.changes import Event, EventType, FeedPosition, Happening
from app.domain.model.clock import from_micros, to_micros
from app.store.graph.client import GroupGraph
from app.store.graph.statement import Step

_LEAST_PAGE_SIZE = 100
_ENTRIES_PER_STEP, _ENTRY_COST = 2_000, 2
_COUNT = "coalesce(g.change_count, 0)"
_RECENT = "coalesce(g.recent_changes, [])"
_READ = f"""
MATCH (g:MemoryGroup) OPTIONAL MATCH (page:MemoryChanges) WHERE page.last > $after
WITH g, page ORDER BY page.last LIMIT $pages
WITH g, page, page.last - size(page.entries) AS before
WITH g, page, before, CASE WHEN $after > before THEN $after - before ELSE 0 END AS seen
WITH g,
  collect(CASE WHEN page IS NOT NULL THEN [before + seen, page.entries[seen..seen + $limit]] END) AS found
RETURN g.epoch, {_COUNT}, {_RECENT}, found"""


class Stretch(NamedTuple):
    """A stretch is a run of consecutive events."""

    events: list[Event]
    end: FeedPosition
    has_more: bool
    missed: int  # The events between the position that was asked for and this run, which are gone.


def entries_of(happenings: Iterable[Happening], at: datetime) -> list[str]:
    micros = to_micros(at)
    return [orjson.dumps([micros, type_, *ids]).decode() for type_, ids in happenings]


def appending(group: str, entries: str) -> str:
    """Return the clauses that add the list `entries` to the feed. `group` is bound to the group's node."""
    count, recent = f"{group}.change_count", f"{group}.recent_changes"
    return (
        f"SET {count} = coalesce({count}, 0) + size({entries}), {recent} = coalesce({recent}, []) + {entries}"
        f" FOREACH (full IN CASE WHEN size({recent}) >= {_LEAST_PAGE_SIZE} THEN [1] ELSE [] END |"
        f" CREATE (:MemoryChanges {{last: {count}, entries: {recent}}}) SET {recent} = [])"
    )


def append_steps(entries: Sequence[str], max_events: int) -> list[Step]:
    """Return the steps that append entries. One that makes a page drops the pages that are too old."""
    cypher = (
        f"MATCH (m:MemoryGroup) {appending('m', 'row.entries')}"
        " WITH m, m.change_count - row.kept AS dropped WHERE size(m.recent_changes) = 0"
        " MATCH (old:MemoryChanges) WHERE old.last <= dropped DELETE old"
    )
    return [
        Step(cypher, [{"entries": some, "kept": max_events}], exact=False, costs=_ENTRY_COST * len(some))
        for some in batched(entries, _ENTRIES_PER_STEP)
    ]


async def end_of(graph: GroupGraph | None) -> FeedPosition:
    """Return the position after the group's latest event."""
    rows = await graph.read(f"MATCH (g:MemoryGroup) RETURN g.epoch, {_COUNT}") if graph else []
    return FeedPosition(*rows[0]) if rows else FeedPosition()


async def read(graph: GroupGraph | None, after: FeedPosition, limit: int) -> Stretch:
    """Return the oldest kept events after a position. One from another epoch stands for the beginning."""
    if graph is None:
        return Stretch([], FeedPosition(), has_more=False, missed=0)
    start = after.sequence if after.epoch == graph.state.epoch else 0
    rows = await graph.read(_READ, after=start, limit=limit, pages=limit // _LEAST_PAGE_SIZE + 2)
    if not rows or rows[0][0] != graph.state.epoch:  # The group has just been deleted.
        return await read(None, after, limit)
    epoch, count, recent, pages = rows[0]
    numbered = [
        (sequence, entry)
        for before, entries in [*sorted(pages), (count - len(recent), recent)]
        for sequence, entry in enumerate(entries, before + 1)
        if sequence > start
    ][:limit]
    events = [_event(graph, sequence, entry) for sequence, entry in numbered]
    end = events[-1].sequence if events else count
    missed = events[0].sequence - start - 1 if events else 0
    return Stretch(events, FeedPosition(epoch, end), end < count, missed)


def _event(graph: GroupGraph, sequence: int, entry: str) -> Event:
    micros, type_, *ids = orjson.loads(entry)
    happening = Happening(EventType(type_), tuple(ids))
    return Event(
        # A restored backup gives the same numbers to other events, so the entry is part of the id.
        uuid=str(uuid5(NAMESPACE_OID, f"{graph.state.epoch} {sequence} {entry}")),
        type=happening.type,
        timestamp=from_micros(micros),
        group_id=graph.group_id,
        sequence=sequence,
        data=happening.named_ids,
    )
