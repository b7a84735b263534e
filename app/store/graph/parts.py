"""This module cuts a commit's steps into parts, each of which holds the store only briefly."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np

from app.store.graph.statement import Step

# Like a step's costs, these are microseconds of the store's time, estimated about half too high.
_PART_COST = 14_000
# A worker's usual batch stays below this, because a journal would make bulk ingest about a seventh slower.
_WHOLE_COMMIT_COST = 300_000
_BYTES_PER_MICROSECOND = 60
_BYTES_PER_NUMBER = 8


class Part(NamedTuple):
    """A part is a step with some of its rows."""

    step: Step
    cost: int


def parts_if_large(steps: Iterable[Step]) -> list[Step] | None:
    """Return the steps as parts, in their order, or None if one statement can run them all."""
    parts = [part for step in steps if step.rows for part in _parts(step)]
    if len(parts) == 1 or sum(part.cost for part in parts) <= _WHOLE_COMMIT_COST:
        return None
    return [part.step for part in parts]


def _parts(step: Step) -> Iterator[Part]:
    costs = repeat(step.costs) if isinstance(step.costs, int) else step.costs
    start = total = 0
    for position, (row, cost) in enumerate(zip(step.rows, costs, strict=False)):
        row_cost = cost + _byte_count(row) // _BYTES_PER_MICROSECOND
        if total and total + row_cost > _PART_COST:
            yield _part(step, slice(start, position), total)
            start, total = position, 0
        total += row_cost
    yield _part(step, slice(start, None), total)


def _part(step: Step, rows: slice, cost: int) -> Part:
    return Part(Step(step.cypher, step.rows[rows], step.exact, step.sizes[rows]), cost)


def _byte_count(value: object) -> int:
    """Return about how long a value is as a parameter."""
    if isinstance(value, str):
        return len(value)
    if isinstance(value, dict):
        return sum(map(_byte_count, value.values()))
    if isinstance(value, list | tuple):
        return sum(map(_byte_count, value))
    return _BYTES_PER_NUMBER * (value.size if isinstance(value, np.ndarray) else 1)
