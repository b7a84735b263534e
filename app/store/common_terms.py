"""The share of a group's facts that have each term which is too common to search by.

It is counted, and remembered. An estimate from the first postings would depend on the order of the index,
and so change the ranking with every import or restart.
"""

from collections.abc import Sequence
from typing import NamedTuple

from cachetools import LRUCache

from app.store.graph import lookup, lookup_tokens
from app.store.graph.client import GroupGraph, GroupState

_REMEMBERED = 50_000
# A term is counted again once this share of the group's facts has come or gone.
_DRIFT = 0.01


class _Note(NamedTuple):
    share: float
    counted_at: int  # The group's `_turnover`.
    common_at: tuple[int, int]  # Its `_removals` when the term last proved common.


class CommonTerms:
    def __init__(self) -> None:
        self._notes: LRUCache[tuple[str, str, str], _Note] = LRUCache(_REMEMBERED)

    def known(self, graph: GroupGraph, terms: Sequence[str]) -> dict[str, float]:
        """Of the terms that are still sure to be common: new facts leave them so, and removals may not."""
        notes, removals = self._recent(graph, terms), _removals(graph.state)
        return {term: note.share for term, note in notes.items() if note.common_at == removals}

    async def measure(self, graph: GroupGraph, terms: Sequence[str]) -> dict[str, float]:
        """For terms that have just proved common."""
        state, notes = graph.state, self._recent(graph, terms)
        uncounted = [term for term in terms if term not in notes]
        counts = await lookup.counts(
            graph, lookup.FACTS, [lookup_tokens.has(term, "terms") for term in uncounted]
        )
        # A group that was deleted meanwhile gives no counts.
        for term, count in zip(uncounted, counts or [0] * len(uncounted), strict=True):
            notes[term] = _Note(count / max(state.fact_count, count, 1), _turnover(state), _removals(state))
        for term, note in notes.items():
            self._notes[_key(graph, term)] = note._replace(common_at=_removals(state))
        return {term: note.share for term, note in notes.items()}

    def _recent(self, graph: GroupGraph, terms: Sequence[str]) -> dict[str, _Note]:
        oldest = _turnover(graph.state) - _DRIFT * graph.state.fact_count
        notes = ((term, self._notes.get(_key(graph, term))) for term in terms)
        return {term: note for term, note in notes if note and note.counted_at >= oldest}


def _key(graph: GroupGraph, term: str) -> tuple[str, str, str]:
    return graph.group_id, graph.state.epoch, term


def _removals(state: GroupState) -> tuple[int, int]:
    """Grows with every fact and every entity that is deleted or merged away."""
    return state.next_fact_seq - state.fact_count, state.next_entity_seq - state.entity_count


def _turnover(state: GroupState) -> int:
    """Grows with every fact that comes or goes."""
    return state.next_fact_seq + _removals(state)[0]
