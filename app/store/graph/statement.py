"""This module runs steps as one atomic Cypher statement."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from app.store.graph import commit_log
from app.store.graph.client import GroupGraph, GroupState, new_commit_id
from app.store.graph.wire import Params
from app.store.redis.connection import CommandRefused

# A journal of this revision can no longer be committed, and may hold text that is now erased.
_DROP_JOURNALS = "WITH g CALL { MATCH (j:MemoryJournal) DELETE j RETURN count(*) AS dropped }"


@dataclass(frozen=True, slots=True)
class Step:
    """A step is Cypher that runs once per item of `rows`, bound to `row`.

    A MATCH that misses would drop its row silently, so an exact step must end with as many rows as it
    began with, or the whole statement is rolled back. A large commit cuts a step between any two rows.
    """

    cypher: str
    rows: Sequence[object]
    exact: bool = True
    # The rows that an exact step makes of each, if that is not one.
    sizes: Sequence[int] = ()
    # Roughly the microseconds that every row, or each row, holds the store, beside those for its length.
    costs: int | Sequence[int] = 50

    @property
    def expected_rows(self) -> int:
        return sum(self.sizes) if self.sizes else len(self.rows)


class StepMissed(Exception):
    """A step did not find what the plan had read. Nothing was written."""


def commit_update(state: GroupState, group_update: Params, touched: commit_log.Touched | None) -> Params:
    """Return all that the commit which follows `state` sets on the group's node."""
    commit_id = new_commit_id()
    logged = commit_log.entry(state, commit_id, touched)
    return {**group_update, **logged, "revision": state.revision + 1, "commit_id": commit_id}


async def run_steps(
    graph: GroupGraph, steps: Iterable[Step], group_update: Params, touched: commit_log.Touched | None = None
) -> bool:
    """Run the steps as one commit. Return False, with nothing written, if another commit came first.

    Without `touched`, search indexes cannot follow the commit, and load the group again.
    """
    parts = ["SET g += $group", _DROP_JOURNALS]
    params: dict[str, object] = {
        "revision": graph.state.revision,
        "group": commit_update(graph.state, group_update, touched),
    }
    for number, step in enumerate(step for step in steps if step.rows):
        rows = f"rows{number}"
        params[rows] = step.rows
        parts.append(f"WITH g CALL {{ UNWIND ${rows} AS row {step.cypher} RETURN count(*) AS done{number} }}")
        if step.exact:
            params[f"count{number}"] = step.expected_rows
            parts.append(f"WITH g WHERE 1 / (CASE done{number} WHEN $count{number} THEN 1 ELSE 0 END) = 1")
    try:
        return bool(await graph.write(" ".join([*parts, "RETURN 1"]), params, guard="g.revision = $revision"))
    except CommandRefused as error:
        if "Division by zero" in str(error):
            raise StepMissed from None
        raise
