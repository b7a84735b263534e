"""Gathers a query's candidates from the indexes, in at most three round trips."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.domain.candidates import Candidate, Postings
from app.domain.model.filters import SearchFilter
from app.retrieval.pool import Pool, best_by_keywords, rarity_of
from app.retrieval.query import Query
from app.retrieval.signals import bridge_names
from app.store.candidates import Lanes, Surroundings
from app.store.common_terms import CommonTerms
from app.store.graph.client import GroupGraph
from app.store.postings import read_postings
from app.store.restriction import restriction

_NEAREST = 80
_BY_KEYWORDS = 30
_FOLLOWED_HITS = 7
_AROUND = (-1, 0, 1, 2)  # The turns or paragraphs that are fetched with each of them.
# When one fact has this share of the query, there is no need to look a hop further.
_ANSWERED_SHARE = 0.6


@dataclass(frozen=True, slots=True)
class Keywords:
    """What the full-text index says about a query. It needs no vector, so it can run beside the embedder."""

    lanes: Lanes
    postings: dict[str, Postings]
    rarity: dict[str, float]
    best_seqs: list[int]


async def look_up_keywords(
    graph: GroupGraph, terms: Sequence[str], limit: int, wanted: SearchFilter, common: CommonTerms
) -> Keywords:
    only = restriction(wanted)
    postings, together = await read_postings(graph, terms, only, CommonTerms() if wanted.exact else common)
    rarity = {term: rarity_of(postings[term], graph.state.fact_count) for term in terms}
    weighted = [(postings[term].seqs, rarity[term]) for term in terms]
    seqs = best_by_keywords([*weighted, (together.seqs, sum(rarity.values()))], max(_BY_KEYWORDS, limit))
    # Approved facts get their own places, so that no number of observations crowds them out.
    seqs += best_by_keywords(((postings[term].approved_seqs, rarity[term]) for term in terms), limit)
    return Keywords(Lanes(graph, terms, only, exact=wanted.exact), postings, rarity, seqs)


async def nearest_candidates(keywords: Keywords, query: Query, limit: int) -> list[Candidate]:
    return await keywords.lanes.nearest(
        query.vector, max(_NEAREST, 3 * limit), max(limit, 10) + 5, keywords.best_seqs
    )


async def gather(keywords: Keywords, query: Query, limit: int) -> Pool:
    found = await nearest_candidates(keywords, query, limit)
    pool = Pool(query, found, keywords.postings, keywords.rarity)
    more = await keywords.lanes.surrounding(query.vector, _surroundings(pool))
    return Pool(query, found + more, keywords.postings, keywords.rarity) if more else pool


def _surroundings(pool: Pool) -> Surroundings:
    best = pool.best(_FOLLOWED_HITS)
    places = {c.traits.place + step for c in best if c.traits.place is not None for step in _AROUND}
    answered = any(pool.share(candidate.terms) >= _ANSWERED_SHARE for candidate in best)
    return Surroundings(
        places=sorted(places),
        name_terms=[] if answered else sorted(bridge_names(pool)),
        period=pool.query.period,
    )
