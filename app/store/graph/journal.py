"""The journal lets a large commit be applied in parts, with other groups served in between.

Each part is stored as the statement that applies it. One write then *marks* the group, which is the commit
point. A part's statement removes the part, and the last one moves the revision and clears the mark.
"""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

from app.domain.model.errors import BackendUnavailable
from app.store.graph import commit_log
from app.store.graph.client import GroupGraph, new_commit_id
from app.store.graph.redo import Redo
from app.store.graph.statement import Step, commit_update
from app.store.graph.wire import Params, with_params
from app.store.redis.capacity import using_reserve
from app.store.redis.errors import NoRoom, NoRoomForJournal

_STORE_PART = "CREATE (j:MemoryJournal) SET j = $part RETURN 1"
# The count tells of parts that a failover has lost, or that `_DISCARD` has removed before a late mark.
_MARK = (
    "WITH g MATCH (j:MemoryJournal) WHERE j.journal = $journal WITH g, count(j) AS stored"
    " WHERE stored = $count SET g.journal = $journal, g.next_part = 1"
    " WITH g CALL { MATCH (j:MemoryJournal) WHERE j.journal <> $journal DELETE j RETURN count(*) AS rivals }"
    " RETURN 1"
)
_DISCARD = (
    "MATCH (g:MemoryGroup) WHERE coalesce(g.journal, '') <> $journal"
    " MATCH (j:MemoryJournal) WHERE j.journal = $journal DELETE j"
)
_APPLY_PART = (
    "MATCH (g:MemoryGroup) WHERE g.journal = $journal AND g.next_part = $number"
    " CALL {{ UNWIND $rows AS row {cypher} RETURN count(*) AS done }}"
    " WITH g, done MATCH (j:MemoryJournal) WHERE j.number = $number"
    " DELETE j SET g += $update RETURN done = coalesce($expected, done)"
)
_NO_STEP = Step("", [], exact=False)


async def run_parts(
    graph: GroupGraph,
    redo: Redo,
    parts: Sequence[Step],
    group_update: Params,
    touched: commit_log.Touched,
    *,
    erases: bool,
) -> bool:
    """Run the parts as one commit. Return False, with nothing written, if another commit came first.

    A step that misses cannot roll such a commit back. The revision guards against every race, so that
    would take a fault of ours or of an index, and it is logged.
    """
    journal = new_commit_id()
    last_update = {**commit_update(graph.state, group_update, touched), "next_part": None}
    entries = [(part, {"next_part": number + 1}) for number, part in enumerate(parts, 1)]
    is_marked = False
    try:
        is_marked = await _store(graph, journal, [*entries, (_NO_STEP, last_update)], erases)
    except NoRoom as error:
        raise NoRoomForJournal(error.detail, retry_after_seconds=error.retry_after_seconds) from None
    finally:
        if not is_marked:
            await _discard(graph, journal)
    if is_marked:
        with suppress(BackendUnavailable):  # The commit stands, and whoever opens the group next finishes it.
            await redo.apply_own(graph.group_id, journal)
    return is_marked


async def _store(
    graph: GroupGraph, journal: str, entries: Sequence[tuple[Step, Mapping[str, object]]], erases: bool
) -> bool:
    """Store the journal and mark the group, unless another commit comes first."""

    async def write(query: str, **params: object) -> bool:
        guarded = {**params, "revision": graph.state.revision}
        return bool(await graph.write(query, guarded, guard="g.revision = $revision"))

    for number, (step, update) in enumerate(entries, 1):
        statement = await asyncio.to_thread(_statement, journal, number, step, update)
        part = {"journal": journal, "number": number, "statement": statement}
        if not await write(_STORE_PART, part=part | {"ends_erasure": erases and number == len(entries)}):
            return False
    return await write(_MARK, journal=journal, count=len(entries))


def _statement(journal: str, number: int, step: Step, update: Mapping[str, object]) -> str:
    expected = step.expected_rows if step.exact else None
    params = {"journal": journal, "number": number, "rows": step.rows, "expected": expected, "update": update}
    return with_params(_APPLY_PART.format(cypher=step.cypher), params)


async def _discard(graph: GroupGraph, journal: str) -> None:
    """Remove a journal that was not committed. If that fails too, the group's next commit removes it."""
    with suppress(BackendUnavailable), using_reserve():
        await graph.client.write(graph.group_id, _DISCARD, {"journal": journal})
        await graph.after_missed_write()
