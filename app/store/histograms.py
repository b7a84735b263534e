"""How many entities have each value of each metric. Every commit keeps this on the group's node."""

from collections import Counter

import orjson

from app.domain.draft import Draft
from app.domain.exploration import Histogram, Metric
from app.domain.structure import Tally
from app.store.graph import GroupGraph
from app.store.tallies import Recount, measured

type _Counts = dict[Metric, Counter[int]]


async def read(graph: GroupGraph) -> dict[Metric, Histogram]:
    return {metric: Histogram(counts) for metric, counts in (await _current(graph)).items()}


async def group_update(graph: GroupGraph, draft: Draft, recount: Recount) -> dict[str, object]:
    stored, current = draft.entities.stored, draft.entities.current
    moves = [(measured(tally), 1) for uuid, tally in recount.tallies.items() if uuid in current]
    moves += [(values, -1) for values in recount.before.values()]
    # An entity that goes without a fact going had none.
    moves += [(measured(Tally()), -1) for _ in stored.keys() - current.keys() - recount.before.keys()]
    if not moves:
        return {}
    counts = await _current(graph)
    for values, sign in moves:
        for metric, value in values.items():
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
