"""The entities and communities that go with a list of facts."""

from collections.abc import Sequence

from app.domain.communities import Community
from app.domain.records import Entity
from app.domain.terms import query_terms, text_terms
from app.retrieval.query import Query
from app.store import communities, entities
from app.store.graph import GroupGraph

_KEYWORD_WEIGHT = 0.3
_COMMUNITY_FLOOR = 0.25


async def entities_at(graphs: Sequence[GroupGraph], keys: Sequence[tuple[str, str]]) -> list[Entity]:
    """One for each distinct (group id, uuid), in order. An import can put one uuid in two groups."""
    loaded = {
        (entity.group_id, entity.uuid): entity
        for graph in graphs
        for entity in await entities.by_uuid(graph, (uuid for group, uuid in keys if group == graph.group_id))
    }
    return [loaded[key] for key in dict.fromkeys(keys) if key in loaded]


async def matching_communities(
    graphs: Sequence[GroupGraph], query: Query, limit: int, tags: Sequence[str]
) -> list[Community]:
    """A summary mixes facts of every tag, so none passes a tag filter."""
    if tags:
        return []
    found = [
        match
        for graph in graphs
        for match in await communities.search(graph, query.vector, query.terms, limit)
    ]
    scored = [
        (community, cosine + _KEYWORD_WEIGHT * _shared(query, community)) for community, cosine in found
    ]
    relevant = (match for match in scored if match[1] >= _COMMUNITY_FLOOR)
    return [community for community, _ in sorted(relevant, key=lambda match: -match[1])[:limit]]


def _shared(query: Query, community: Community) -> float:
    asked = set(query_terms(query.text))
    return len(asked.intersection(text_terms(f"{community.name} {community.summary}"))) / max(len(asked), 1)
