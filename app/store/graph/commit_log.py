"""The commit log tells a search index which stored records each recent commit changed or removed.

It is a ring of properties on the group's node, written by the statement of the commit itself. New records
are not listed, because their seqs are above all that an index has seen.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import orjson

from app.store.graph.client import GroupGraph, GroupState
from app.store.graph.groups import STATE_COLUMNS

_PREFIX = "commit_log_"
_ENTRIES = 256
# A commit that touches more is not logged, and indexes load the group again.
_MAX_SEQS = 5_000


class Touched(NamedTuple):
    """These are the seqs of the records that were changed or removed."""

    facts: Sequence[int]
    entities: Sequence[int]


def entry(state: GroupState, commit_id: str, touched: Touched | None) -> Mapping[str, str | None]:
    """Return the property that logs the commit which follows `state`. Without `touched` it leaves a gap."""
    is_logged = touched is not None and sum(map(len, touched)) <= _MAX_SEQS
    value = orjson.dumps([state.commit_id, commit_id, *(touched or ())]).decode() if is_logged else None
    return {f"{_PREFIX}{(state.revision + 1) % _ENTRIES}": value}


async def read_since(graph: GroupGraph, known: GroupState) -> tuple[GroupState, Touched] | None:
    """Return the group's latest state and all that was touched since `known`, or None if the log cannot tell.

    The entries must chain by their commit ids: after a failover or a restore, a revision can name two states.
    """
    query = (
        f"MATCH (g:MemoryGroup) RETURN {STATE_COLUMNS}, CASE WHEN g.revision > $known"
        f" AND g.revision <= $known + {_ENTRIES} THEN [revision IN range($known + 1, g.revision)"
        f" | g['{_PREFIX}' + toString(revision % {_ENTRIES})]] ELSE [] END"
    )
    for *columns, entries in await graph.read(query, known=known.revision):
        latest, commit_id = GroupState(*columns), known.commit_id
        facts: set[int] = set()
        entities: set[int] = set()
        for stored in entries:
            parent_id, following_id, *touched = orjson.loads(stored or "[null, null]")
            if parent_id != commit_id:
                return None
            commit_id = following_id
            facts.update(touched[0])
            entities.update(touched[1])
        if commit_id == latest.commit_id:
            return latest, Touched(sorted(facts), sorted(entities))
    return None
