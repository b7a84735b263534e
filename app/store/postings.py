"""Which facts have a query's terms, by the full-text index."""

from collections.abc import Sequence
from itertools import batched

import orjson

from app.domain.candidates import Postings
from app.store.common_terms import CommonTerms
from app.store.graph import lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.lookup import BRANCHES_PER_QUERY, FACTS, branches
from app.store.restriction import Restriction

# A term in this many facts is common: it finds no candidates, and is scored from theirs.
_COMMON = 400
_LISTS = "toJSON([collect(n.seq), collect(n.place), collect(CASE WHEN n.once_approved THEN n.seq END)])"


async def read_postings(
    graph: GroupGraph, terms: Sequence[str], only: Restriction, common: CommonTerms
) -> tuple[dict[str, Postings], Postings]:
    """Of each term, and of all of them together."""
    # Under a filter, a term that is common in the group may still be rare enough to search by.
    shares = {} if only.restricts else common.known(graph, terms)
    queries = {term: lookup_tokens.has(term, "terms") for term in terms if term not in shares}
    together = lookup_tokens.all_of(terms, "terms") if len(terms) > 1 else ""
    rare = await _rare(graph, [query for query in (*queries.values(), together) if query], only)
    listed = {term: rare[query] for term, query in queries.items() if query in rare}
    shares |= await common.measure(graph, [term for term in queries if term not in listed])
    unlisted = {term: Postings(density=share) for term, share in shares.items()}
    return listed | unlisted, rare.get(together, Postings())


async def _rare(graph: GroupGraph, queries: Sequence[str], only: Restriction) -> dict[str, Postings]:
    """The postings of those queries that are not common."""
    rest = f"WITH n WHERE {only.timed} WITH n LIMIT {_COMMON} RETURN {_LISTS} AS found"
    found: dict[str, Postings] = {}
    for chunk in batched(queries, BRANCHES_PER_QUERY):
        # Few shapes of query, so that their plans stay in the server's small cache.
        padding = [lookup_tokens.has(lookup_tokens.NOTHING)] * (-len(chunk) % 4)
        padded = [*(lookup_tokens.both(query, only.marked) for query in chunk), *padding]
        rows = await graph.read(branches(FACTS, "queries", len(padded), rest), queries=padded, **only.params)
        # A group that was deleted meanwhile gives no rows.
        read = [Postings(*orjson.loads(lists)) for (lists,) in rows] or [Postings()] * len(chunk)
        found |= zip(chunk, read, strict=False)
    return {query: postings for query, postings in found.items() if len(postings.seqs) < _COMMON}
