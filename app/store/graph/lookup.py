"""This module finds records by their lookup tokens, in pages that cost the same however many there are."""

from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

import orjson

from app.store.graph import lookup_tokens
from app.store.graph.client import MAX_ROWS, GroupGraph, GroupState
from app.store.graph.wire import Params, Row


@dataclass(frozen=True, slots=True)
class Kind:
    """A kind holds the Cypher fragments that bind `n` to one kind of record."""

    pattern: str
    search: str  # Takes its full-text query from `q`.
    next_seq_field: str

    def next_seq(self, state: GroupState) -> int:
        return int(getattr(state, self.next_seq_field))


def _nodes(label: str, next_seq_field: str) -> Kind:
    return Kind(
        f"(n:{label})", f"CALL db.idx.fulltext.queryNodes('{label}', q) YIELD node AS n", next_seq_field
    )


# The endpoints stay unlabelled: with labels, finding an edge visits every node.
FACTS = Kind(
    "()-[n:RELATES_TO]->()",
    "CALL db.idx.fulltext.queryRelationships('RELATES_TO', q) YIELD relationship AS n",
    "next_fact_seq",
)
ENTITIES = _nodes("Entity", "next_entity_seq")
EPISODES = _nodes("Episodic", "next_job_seq")

_FEW = 2 * lookup_tokens.BUCKET_SIZE
_BUCKETS_PER_QUERY = 64


def _distinct[T](values: Iterable[T]) -> Iterator[T]:
    """Yield each value once. It is lazy, so making many values is spread over the queries for them."""
    seen: set[T] = set()
    for value in values:
        if value not in seen:
            seen.add(value)
            yield value


async def by_key(
    graph: GroupGraph, kind: Kind, key: str, values: Iterable[str | int], columns: str
) -> list[Row]:
    """Return the rows of the records whose indexed `key` is among the values, in the values' order."""
    query = f"UNWIND $keys AS wanted MATCH {kind.pattern} WHERE n.{key} = wanted RETURN {columns}"
    return await graph.read_each(query, _distinct(values))


async def stored_uuids(graph: GroupGraph, kind: Kind, uuids: Iterable[str]) -> list[str]:
    """Return those of the uuids that a stored record of this kind has."""
    return [uuid for (uuid,) in await by_key(graph, kind, "uuid", uuids, "n.uuid")]


async def facts_at(graph: GroupGraph, seqs: Iterable[int], columns: str) -> list[Row]:
    """Return the rows of the facts with these seqs, in the same order."""
    query = (
        f"UNWIND $keys AS key WITH key[0] AS wanted, key[1] AS q {FACTS.search}"
        f" WITH n, wanted WHERE n.seq = wanted RETURN {columns}"
    )
    keys = ((seq, lookup_tokens.has(lookup_tokens.seq(seq))) for seq in dict.fromkeys(seqs))
    return await graph.read_each(query, keys)


async def few_facts_at(graph: GroupGraph, seqs: Sequence[int], columns: str) -> list[Row]:
    """Return the rows of the facts with these seqs, in no order. For a few, this beats `facts_at`."""
    query = f"{FACTS.search.replace(' q)', ' $q)')} WHERE n.seq IN $seqs RETURN {columns}"
    return await graph.read(query, q=lookup_tokens.any_of(map(lookup_tokens.seq, seqs)), seqs=seqs)


async def matching_seqs(graph: GroupGraph, kind: Kind, queries: Iterable[str]) -> list[int]:
    """Return the seq of every match of any of the queries, in order. One collected row is never cut short."""
    query = f"UNWIND $keys AS q {kind.search} RETURN toJSON(collect(DISTINCT n.seq))"
    rows = await graph.read_each(query, _distinct(queries))
    return sorted({seq for (seqs,) in rows for seq in orjson.loads(seqs)})


async def matching(graph: GroupGraph, kind: Kind, queries: Iterable[str], columns: str) -> list[Row]:
    seqs = await matching_seqs(graph, kind, queries)
    return await (
        facts_at(graph, seqs, columns) if kind is FACTS else by_key(graph, kind, "seq", seqs, columns)
    )


async def counts(graph: GroupGraph, kind: Kind, queries: Sequence[str]) -> list[int]:
    query = f"UNWIND $keys AS q CALL {{ WITH q {kind.search} RETURN count(n) AS found }} RETURN found"
    return [found for (found,) in await graph.read_each(query, queries)]


def branches(kind: Kind, name: str, count: int, rest: str) -> str:
    """Return Cypher that runs `rest` on the matches of each of the `count` queries in `$name`.

    Each gets its own branch, so that `rest` may hold a LIMIT. In a subquery under UNWIND, FalkorDB hands
    the matches that a LIMIT left unread to the next query.
    """
    return " UNION ALL ".join(
        f"UNWIND [${name}[{index}]] AS q {kind.search} {rest}" for index in range(count)
    )


def _remaining(graph: GroupGraph, kind: Kind, after: int, newest_first: bool) -> range:
    """Return the seqs that follow `after` in a list's order. Below 0, `after` is the start of the list."""
    if newest_first:
        return range(kind.next_seq(graph.state) if after < 0 else after)
    return range(after + 1, kind.next_seq(graph.state))


async def page_seqs(
    graph: GroupGraph,
    kind: Kind,
    query: str,
    after: int,
    limit: int,
    *,
    newest_first: bool = False,
    where: str = "true",
    **params: object,
) -> list[int]:
    """Return the first `limit` matches that follow `after`, and meet the Cypher condition `where` on `n`.

    An empty query matches all.
    """
    remaining = _remaining(graph, kind, after, newest_first)
    if query:
        few = await _first_seqs(graph, kind, [query], remaining, _FEW, where, params)
        if len(few) < _FEW:
            return sorted(few, reverse=newest_first)[:limit]
    found: list[int] = []
    size = lookup_tokens.BUCKET_SIZE
    buckets = range(remaining.start // size, remaining.stop // size + 1)
    for numbers in batched(reversed(buckets) if newest_first else buckets, _BUCKETS_PER_QUERY):
        queries = [
            lookup_tokens.both(lookup_tokens.has(lookup_tokens.bucket(number)), query) for number in numbers
        ]
        # Matches come bucket by bucket but unordered within one, so the last bucket may be incomplete.
        seqs = await _first_seqs(graph, kind, queries, remaining, limit - len(found) + size, where, params)
        found += sorted(seqs, reverse=newest_first)
        if len(found) >= limit:
            break
    return found[:limit]


async def _first_seqs(
    graph: GroupGraph, kind: Kind, queries: list[str], among: range, limit: int, where: str, params: Params
) -> list[int]:
    query = (
        f"UNWIND $queries AS q {kind.search} WITH n WHERE n.seq >= $start AND n.seq < $stop AND {where}"
        " WITH n.seq AS seq LIMIT $limit RETURN toJSON(collect(seq))"
    )
    rows = await graph.read(query, queries=queries, start=among.start, stop=among.stop, limit=limit, **params)
    return list(orjson.loads(rows[0][0])) if rows else []


async def scan(
    graph: GroupGraph, kind: Kind, columns: str, *, window: int = MAX_ROWS
) -> AsyncIterator[list[Row]]:
    """Yield the rows of every record in `seq` order, a window at a time."""
    query = f"MATCH {kind.pattern} WHERE n.seq >= $start AND n.seq < $stop RETURN {columns} ORDER BY n.seq"
    for start in range(0, kind.next_seq(graph.state), window):
        if rows := await graph.read(query, start=start, stop=start + window):
            yield rows


async def page_reached(
    graph: GroupGraph,
    kind: Kind,
    reached: str,
    start_query: str,
    own_query: str,
    after: int,
    limit: int,
    *,
    newest_first: bool = False,
) -> list[int]:
    """Return a page of the seqs that the Cypher in `reached` binds, and whose records match `own_query`."""
    query = f"WITH $start AS q {reached} RETURN toJSON(collect(DISTINCT seq))"
    rows = await graph.read(query, start=start_query)
    remaining = _remaining(graph, kind, after, newest_first)
    seqs = {seq for seq in orjson.loads(rows[0][0]) if seq in remaining} if rows else set()
    if own_query:
        seqs.intersection_update(await matching_seqs(graph, kind, [own_query]))
    return sorted(seqs, reverse=newest_first)[:limit]
