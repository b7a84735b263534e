"""This module builds the steps that create elements, in the form that costs FalkorDB least."""

from collections.abc import Mapping, Sequence

import numpy as np

from app.store.graph.statement import Step

# Many edges have the same value for these, and `intern` keeps one copy of it. FalkorDB's DISTINCT and
# grouping take an interned string and a plain one for different, so no query may group edges by these.
SHARED_BY_EDGES = frozenset({"group_id", "created_at", "valid_at", "reference_time"})


def creation_step(
    cypher: str, elements: Sequence[Mapping[str, object]], costs: int, interned: frozenset[str] = frozenset()
) -> Step:
    """Return a step that runs `cypher` for each element's values, which all have the same names.

    In `cypher`, `{name}` stands for a value, and `{map}` for all but those whose name begins with `_`.
    A row holds only the values, and an element that is created with its properties is written once.
    """
    if not elements:
        return Step("", [])
    values = {}
    for number, (name, example) in enumerate(elements[0].items()):
        function = "vecf32" if isinstance(example, np.ndarray) else "intern" if name in interned else ""
        values[name] = f"{function}(row[{number}])"
    entries = ", ".join(f"{name}: {value}" for name, value in values.items() if not name.startswith("_"))
    rows = [[element[name] for name in values] for element in elements]
    return Step(cypher.format(map=f"{{{entries}}}", **values), rows, costs=costs)
