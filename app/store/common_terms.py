"""The share of a group's facts that have each term which is too common to search by.

It is counted, and remembered for a while. An estimate from the first postings would depend on the order of
the index, and so change the ranking with every import or restart.
"""

from collections.abc import Sequence

from app.store import lookup, marks
from app.store.graph import GroupGraph


def known(graph: GroupGraph, terms: Sequence[str]) -> dict[str, float]:
    """Of the terms that are still sure to be common: new facts leave them so, and removals may not."""
    noted = {term: graph.client.common_terms.get(_key(graph, term)) for term in terms}
    return {term: note[0] for term, note in noted.items() if note and note[1] == _removals(graph)}


async def measure(graph: GroupGraph, terms: Sequence[str]) -> dict[str, float]:
    """For terms that have just proved common. A recent count serves, even from before a removal."""
    notes = graph.client.common_terms
    shares = {term: note[0] for term in terms if (note := notes.get(_key(graph, term)))}
    unknown = [term for term in terms if term not in shares]
    counts = await lookup.counts(graph, lookup.FACTS, [marks.has(term, "terms") for term in unknown])
    for term, count in zip(unknown, counts or [0] * len(unknown), strict=True):
        shares[term] = count / max(graph.state.fact_count, count, 1)
        notes[_key(graph, term)] = shares[term], _removals(graph)
    return shares


def _key(graph: GroupGraph, term: str) -> tuple[str, str, str]:
    return graph.group_id, graph.state.epoch, term


def _removals(graph: GroupGraph) -> tuple[int, int]:
    """Changes with every deletion or merge."""
    state = graph.state
    return state.next_fact_seq - state.fact_count, state.next_entity_seq - state.entity_count
