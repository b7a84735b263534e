"""How many entities have each value of each metric. Every commit keeps this on the group's node."""

from collections import Counter
from collections.abc import Collection

import orjson

from app.domain.draft import Edit
from app.domain.exploration import Histogram, Metric
from app.domain.structure import Tally
from app.store.graph import GroupGraph
from app.store.tallies import measured

type _Counts = dict[Metric, Counter[int]]


async def read(graph: GroupGraph) -> dict[Metric, Histogram]:
    return {metric: Histogram(counts) for metric, counts in (await _current(graph)).items()}


async def group_update(graph: GroupGraph, edits: Collection[Edit[Tally]]) -> dict[str, object]:
    if not edits:
        return {}
    counts = await _current(graph)
    for edit in edits:
        for tally, sign in edit.signed_sides:
            for metric, value in measured(tally).items():
                counts[metric][value] += sign
    return {"histograms": orjson.dumps([list((+counts[metric]).items()) for metric in Metric]).decode()}


async def _current(graph: GroupGraph) -> _Counts:
    for (kept,) in await graph.read("MATCH (g:MemoryGroup) RETURN g.histograms"):
        if kept is not None:
            return {m: Counter(dict(pairs)) for m, pairs in zip(Metric, orjson.loads(kept), strict=True)}
    return await _counted(graph)


async def _counted(graph: GroupGraph) -> _Counts:
    """One pass over the tallies, for a group that has had no commit since its import or adoption."""
    query = (
        f"MATCH (t:MemoryTally) WITH {', '.join(f't.{metric} AS {metric}' for metric in Metric)},"
        f" count(t) AS entities RETURN toJSON(collect([entities, {', '.join(Metric)}]))"
    )
    counts: _Counts = {metric: Counter() for metric in Metric}
    for (combinations,) in await graph.read(query):
        for entities, *values in orjson.loads(combinations):
            for metric, value in zip(Metric, values, strict=True):
                counts[metric][value] += entities
    return counts
