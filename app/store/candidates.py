"""Search lanes: candidates from the vector and full-text indexes, with filters applied in the store."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import batched

import orjson

from app.domain.candidates import Candidate, Postings, Traits
from app.domain.clock import to_micros
from app.domain.filters import SearchFilter
from app.domain.records import Entity
from app.domain.vectors import Vector
from app.store import common_terms, marks
from app.store.codec import ENTITY
from app.store.graph import GroupGraph
from app.store.lookup import ENTITIES, FACTS, branches

# A term in more facts than this is common: it finds no candidates, and is scored from theirs.
POSTINGS_LIMIT = 400
_BRANCHES = 16
_POSTINGS = "toJSON([collect(n.seq), collect(n.place), collect(CASE WHEN n.once_approved THEN n.seq END)])"
# Converting the vector once is a third quicker than once per fact.
_WITH_VECTOR = "UNWIND [vecf32($vector)] AS wanted"
_DISTANCE = "vec.cosineDistance(n.fact_embedding, wanted)"
_LISTED = f"{_WITH_VECTOR} UNWIND $listed AS q {FACTS.search} RETURN n, {_DISTANCE} AS distance"
_PER_NAME, _PER_PERIOD, _AT_PLACES = 12, 30, 120
# A longer period, or more facts than this in one, says too little to search by.
_PERIOD_DAYS, _PERIOD_FACTS = 31, 1_000
_DAYS_TOLD_LATER = 7


@dataclass(frozen=True, slots=True)
class Surroundings:
    """Where to look beside the best matches."""

    places: list[int]
    name_terms: list[str]
    period: tuple[int, int] | None


@dataclass(frozen=True, slots=True)
class Restriction:
    """A filter in the two forms that the lanes need."""

    marked: str  # The full-text query for the part that marks can express.
    timed: str  # A condition on `n` for the rest.
    whole: str  # A condition on `n` for all of it.
    params: dict[str, object]

    @property
    def restricts(self) -> bool:
        return self.whole != "true"


def restriction(wanted: SearchFilter) -> Restriction:
    tags = list(map(marks.tag, wanted.tags))
    # Each inner list needs one of its tokens.
    needed = [[tag] for tag in tags] if wanted.tag_mode == "all" else [tags]
    if wanted.session_ids:
        needed.append([*map(marks.session, wanted.session_ids), marks.APPROVED])
    needed.append(list(map(marks.end, wanted.entity_uuids)))
    needed = [tokens for tokens in needed if tokens]
    params: dict[str, object] = {"needed": needed} if needed else {}
    timed = []
    if wanted.known_at is not None:
        params["known_at"] = to_micros(wanted.known_at)
        timed.append("n.created_us <= $known_at")
    if wanted.as_of is not None:
        params["as_of"] = to_micros(wanted.as_of)
        # A fact that changed since `known_at` is judged later, from its history.
        changed = "" if wanted.known_at is None else " OR n.changed_us > $known_at"
        timed.append(f"n.valid_us <= $as_of AND (n.invalid_us IS NULL OR n.invalid_us > $as_of{changed})")
    has_marks = (
        ["all(tokens IN $needed WHERE any(token IN tokens WHERE n.marks CONTAINS token))"] if needed else []
    )
    return Restriction(
        marked=marks.both(*map(marks.any_of, needed)),
        timed=" AND ".join(timed) or "true",
        whole=" AND ".join(timed + has_marks) or "true",
        params=params,
    )


class Lanes:
    """The candidate look-ups of one query in one group."""

    def __init__(self, graph: GroupGraph, terms: Iterable[str], wanted: SearchFilter) -> None:
        self.graph = graph
        self._terms = frozenset(terms)
        self._only = restriction(wanted)

    async def postings(self, terms: Sequence[str]) -> tuple[dict[str, Postings], Postings]:
        """Of each term, and of all of them together."""
        # Under a filter, a term that is common in the group may still be rare enough to search by.
        common = {} if self._only.restricts else common_terms.known(self.graph, terms)
        unread = [term for term in terms if term not in common]
        queries = [marks.has(term, "terms") for term in unread]
        read = await self._postings_of(
            [*queries, marks.all_of(terms, "terms")] if len(terms) > 1 else queries
        )
        listed = {term: found for term, found in zip(unread, read, strict=False) if found is not None}
        common |= await common_terms.measure(self.graph, [term for term in unread if term not in listed])
        together = read[-1] if read else None
        return listed | {
            term: Postings(density=share) for term, share in common.items()
        }, together or Postings()

    async def _postings_of(self, queries: Sequence[str]) -> list[Postings | None]:
        """None for a query with too many matches."""
        rest = f"WITH n WHERE {self._only.timed} WITH n LIMIT {POSTINGS_LIMIT} RETURN {_POSTINGS} AS found"
        found: list[Postings | None] = []
        for chunk in batched((marks.both(query, self._only.marked) for query in queries), _BRANCHES):
            # Few shapes of query, so that their plans stay in the server's small cache.
            padded = [*chunk, *[marks.has(marks.NOTHING)] * (-len(chunk) % 4)]
            cypher = branches(FACTS, "queries", len(padded), rest)
            rows = await self.graph.read(cypher, queries=padded, **self._only.params)
            read = [Postings(*orjson.loads(lists)) for (lists,) in rows] or [Postings()] * len(chunk)
            found += [one if len(one.seqs) < POSTINGS_LIMIT else None for one in read[: len(chunk)]]
        return found

    async def nearest(
        self, vector: Vector, count: int, approved_count: int, also_seqs: Sequence[int]
    ) -> list[Candidate]:
        """The closest facts, the closest approved ones, and those listed."""
        exact = [self._exact("$everything", "$count"), self._exact("$approved", "$approved_count")]
        indexed = [
            self._indexed("fact_embedding", "$count"),
            self._indexed("approved_embedding", "$approved_count"),
        ]
        params = {
            "count": count,
            "approved_count": approved_count,
            "listed": marks.at_seqs(also_seqs),
            "everything": self._only.marked or marks.any_of([marks.APPROVED, marks.UNAPPROVED]),
            "approved": marks.both(self._only.marked, marks.has(marks.ONCE_APPROVED)),
        }
        if not self.graph.state.grown:
            return await self._collect([*exact, _LISTED], vector, params)
        if not self._only.restricts:
            # The long walk of the index runs while the short lanes are read.
            closest, others = await asyncio.gather(
                self._collect(indexed[:1], vector, {"count": count}),
                self._collect([indexed[1], _LISTED], vector, params),
            )
            return closest + others
        # The vector index takes no filter. If too few of its hits pass, the filtered set is scored exactly.
        found = await self._collect(indexed[:1], vector, params)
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
                f" RETURN n, {_DISTANCE} AS distance LIMIT {_AT_PLACES}"
            )
        if where.name_terms:
            params["names"] = [
                marks.both(marks.has(name, "terms"), self._only.marked) for name in where.name_terms
            ]
            lanes.append(
                self._closest_of_first("names", len(where.name_terms), POSTINGS_LIMIT // 4, _PER_NAME)
            )
        first_day, last_day = (seconds // marks.DAY_SECONDS for seconds in where.period or (0, 0))
        if where.period and last_day - first_day <= _PERIOD_DAYS:
            days = marks.any_of(map(marks.day, range(first_day, last_day + _DAYS_TOLD_LATER)))
            params["days"] = [marks.both(days, self._only.marked)]
            lanes.append(self._closest_of_first("days", 1, _PERIOD_FACTS, _PER_PERIOD))
        return await self._collect(lanes, vector, params) if lanes else []

    async def similarities(self, vector: Vector, seqs: Sequence[int]) -> dict[int, float]:
        cypher = f"CALL {{ {_LISTED} }} RETURN n.seq, 1.0 - distance"
        rows = await self.graph.read(cypher, vector=vector, listed=marks.at_seqs(seqs))
        return {row[0]: row[1] for row in rows}

    def _closest_of_first(self, queries: str, count: int, read: int, kept: int) -> str:
        rest = (
            f"WITH n WHERE {self._only.timed} WITH n LIMIT {read}"
            f" RETURN n, vec.cosineDistance(n.fact_embedding, vecf32($vector)) AS distance"
            f" ORDER BY distance LIMIT {kept}"
        )
        return branches(FACTS, queries, count, rest)

    def _indexed(self, field: str, count: str) -> str:
        return (
            f"CALL db.idx.vector.queryRelationships('RELATES_TO', '{field}', {count}, vecf32($vector))"
            f" YIELD relationship AS n, score AS distance WITH n, distance WHERE {self._only.whole}"
            " RETURN n, distance"
        )

    def _exact(self, query: str, count: str) -> str:
        return (
            f"{_WITH_VECTOR} UNWIND [{query}] AS q {FACTS.search} WITH n, wanted WHERE {self._only.timed}"
            f" RETURN n, {_DISTANCE} AS distance ORDER BY distance LIMIT {count}"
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


async def entity_candidates(
    graph: GroupGraph,
    vector: Vector,
    term_groups: Iterable[Sequence[str]],
    also_uuids: Iterable[str],
    marked: str,
    count: int,
) -> list[tuple[Entity, float]]:
    """Entities with a term of some group in their name, and those listed, each with its name's cosine."""
    scored = (
        "WITH DISTINCT n RETURN n.record, vec.cosineDistance(n.name_embedding, vecf32($vector)) AS distance"
    )
    listed = f"UNWIND $keys AS uuid MATCH (n:Entity) WHERE n.uuid = uuid {scored}"
    rows = await graph.read_each(listed, also_uuids, vector=vector)
    queries = [marks.both(marks.any_of(terms, "terms"), marked) for terms in term_groups if terms]
    for chunk in batched(queries, _BRANCHES):
        named = branches(ENTITIES, "queries", len(chunk), f"RETURN n LIMIT {POSTINGS_LIMIT}")
        cypher = f"CALL {{ {named} }} {scored} ORDER BY distance LIMIT $count"
        rows += await graph.read(cypher, vector=vector, queries=chunk, count=count)
    return [
        (ENTITY.load(record), 1.0 - distance) for record, distance in {row[0]: row[1] for row in rows}.items()
    ]
