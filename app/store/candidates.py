"""Search lanes: candidates from the vector and full-text indexes, with filters applied in the store."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import orjson

from app.domain.candidates import Candidate, Traits
from app.domain.model.vectors import Vector
from app.store.graph import lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.lookup import FACTS, branches
from app.store.restriction import Restriction

# Converting the vector once is a third quicker than once per fact.
_WITH_VECTOR = "UNWIND [vecf32($vector)] AS wanted"
_DISTANCE = "vec.cosineDistance(n.fact_embedding, wanted)"
# Ties go by seq, since the order of an index changes when it is rebuilt.
_CLOSEST = "ORDER BY distance, n.seq DESC LIMIT"
_LISTED = f"{_WITH_VECTOR} UNWIND $listed AS q {FACTS.search} RETURN n, {_DISTANCE} AS distance"
_PER_NAME, _PER_PERIOD, _AT_PLACES = 12, 30, 120
_NAME_FACTS = 100
# A longer period, or more facts than this in one, says too little to search by.
_PERIOD_DAYS, _PERIOD_FACTS = 31, 1_000
_DAYS_TOLD_LATER = 7


@dataclass(frozen=True, slots=True)
class Surroundings:
    """Where to look beside the best matches."""

    places: list[int]
    name_terms: list[str]
    period: tuple[int, int] | None


class Lanes:
    """The candidate look-ups of one query in one group."""

    def __init__(self, graph: GroupGraph, terms: Iterable[str], only: Restriction, *, exact: bool) -> None:
        self.graph = graph
        self._terms = frozenset(terms)
        self._only = only
        self._is_exact = exact

    async def nearest(
        self, vector: Vector, count: int, approved_count: int, also_seqs: Sequence[int]
    ) -> list[Candidate]:
        """The closest facts, the closest approved ones, and those listed."""
        exact = [self._exact("$everything", "$count"), self._exact("$approved", "$approved_count")]
        params = {
            "count": count,
            "approved_count": approved_count,
            "listed": lookup_tokens.at_seqs(also_seqs),
            "everything": self._only.marked
            or lookup_tokens.any_of([lookup_tokens.APPROVED, lookup_tokens.UNAPPROVED]),
            "approved": lookup_tokens.both(self._only.marked, lookup_tokens.has(lookup_tokens.ONCE_APPROVED)),
        }
        if self._is_exact or not self.graph.state.grown:
            return await self._collect([*exact, _LISTED], vector, params)
        walk = self._walk("fact_embedding", vector, count)
        if not self._only.restricts:
            # The long walk of the index runs while the short lanes are read.
            closest, others = await asyncio.gather(
                walk, self._walk("approved_embedding", vector, approved_count, also_seqs)
            )
            return closest + others
        # The vector index takes no filter. If too few of its hits pass, the filtered set is scored exactly.
        found = await walk
        rest = [exact[1], _LISTED] if len(found) >= count // 2 else [*exact, _LISTED]
        return found + await self._collect(rest, vector, params)

    async def surrounding(self, vector: Vector, where: Surroundings) -> list[Candidate]:
        lanes: list[str] = []
        params: dict[str, object] = {}
        if where.places:
            params["places"] = where.places
            lanes.append(
                f"{_WITH_VECTOR} MATCH {FACTS.pattern} WHERE n.place IN $places"
                f" WITH n, wanted WHERE {self._only.whole}"
                f" RETURN n, {_DISTANCE} AS distance {_CLOSEST} {_AT_PLACES}"
            )
        if where.name_terms:
            params["names"] = [
                lookup_tokens.both(lookup_tokens.has(name, "terms"), self._only.marked)
                for name in where.name_terms
            ]
            lanes.append(self._closest_of_first("names", len(where.name_terms), _NAME_FACTS, _PER_NAME))
        first_day, last_day = (seconds // lookup_tokens.DAY_SECONDS for seconds in where.period or (0, 0))
        if where.period and last_day - first_day <= _PERIOD_DAYS:
            days = lookup_tokens.any_of(map(lookup_tokens.day, range(first_day, last_day + _DAYS_TOLD_LATER)))
            params["days"] = [lookup_tokens.both(days, self._only.marked)]
            lanes.append(self._closest_of_first("days", 1, _PERIOD_FACTS, _PER_PERIOD))
        return await self._collect(lanes, vector, params) if lanes else []

    async def similarities(self, vector: Vector, seqs: Sequence[int]) -> dict[int, float]:
        cypher = f"CALL {{ {_LISTED} }} RETURN n.seq, 1.0 - distance"
        rows = await self.graph.read(cypher, vector=vector, listed=lookup_tokens.at_seqs(seqs))
        return {row[0]: row[1] for row in rows}

    def _closest_of_first(self, queries: str, count: int, read: int, kept: int) -> str:
        first = "" if self._is_exact else f" WITH n LIMIT {read}"
        rest = (
            f"WITH n WHERE {self._only.timed}{first}"
            f" RETURN n, vec.cosineDistance(n.fact_embedding, vecf32($vector)) AS distance"
            f" {_CLOSEST} {kept}"
        )
        return branches(FACTS, queries, count, rest)

    async def _walk(
        self, field: str, vector: Vector, count: int, also_seqs: Sequence[int] = ()
    ) -> list[Candidate]:
        """The closest by a vector index, and in the same query those listed."""
        lanes = [
            f"CALL db.idx.vector.queryRelationships('RELATES_TO', '{field}', $count, vecf32($vector))"
            f" YIELD relationship AS n, score AS distance WITH n, distance WHERE {self._only.whole}"
            " RETURN n, distance",
            *([_LISTED] if also_seqs else []),
        ]
        walk = partial(
            self._collect, lanes, vector, {"count": count, "listed": lookup_tokens.at_seqs(also_seqs)}
        )
        return await self.graph.client.vector_walks.undisturbed((self.graph.group_id, field), walk, also_seqs)

    def _exact(self, query: str, count: str) -> str:
        return (
            f"{_WITH_VECTOR} UNWIND [{query}] AS q {FACTS.search} WITH n, wanted WHERE {self._only.timed}"
            f" RETURN n, {_DISTANCE} AS distance {_CLOSEST} {count}"
        )

    async def _collect(
        self, lanes: Sequence[str], vector: Vector, params: dict[str, object]
    ) -> list[Candidate]:
        cypher = f"CALL {{ {' UNION ALL '.join(lanes)} }} RETURN n.traits, distance, n.terms, n.sketch"
        wanted, found = self._terms, []
        for traits, distance, words, sketch in await self.graph.read(
            cypher, vector=vector, **params, **self._only.params
        ):
            own = words.split(" ")
            traits = Traits._make(orjson.loads(traits))
            found.append(Candidate(traits, 1.0 - distance, wanted.intersection(own), len(own), sketch))
        return found
