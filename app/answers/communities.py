"""The communities that bear on a query."""

from collections.abc import Sequence

from app.answers.question import content_terms
from app.domain.model.filters import SearchFilter
from app.domain.rules.communities import Community
from app.retrieval.query import Query
from app.store.graph import lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.records import communities
from app.text.terms import text_terms

_KEYWORD_WEIGHT = 0.3
_COMMUNITY_FLOOR = 0.25


async def matching_communities(
    graphs: Sequence[GroupGraph], query: Query, limit: int, wanted: SearchFilter
) -> list[Community]:
    """Return the best communities. A summary mixes facts of every tag and origin, so none passes a filter."""
    if wanted.tags or wanted.narrows_by_origin:
        return []
    found = [
        match
        for graph in graphs
        for match in await communities.search(
            graph, query.vector, list(map(lookup_tokens.term, query.terms)), limit
        )
    ]
    scored = [
        (community, query.scale.closeness(cosine) + _KEYWORD_WEIGHT * _shared(query, community))
        for community, cosine in found
    ]
    relevant = (match for match in scored if match[1] >= _COMMUNITY_FLOOR)
    return [community for community, _ in sorted(relevant, key=lambda match: -match[1])[:limit]]


def _shared(query: Query, community: Community) -> float:
    asked = content_terms(query.text)
    return len(asked.intersection(text_terms(f"{community.name} {community.summary}"))) / max(len(asked), 1)
