"""Facts, entities and communities for one query, ordered by a recipe."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.answers import recipes
from app.answers.communities import matching_communities
from app.answers.recipes import Recipe
from app.domain.model.clock import utc_now
from app.domain.model.errors import NotConfigured, NotFound
from app.domain.model.filters import SearchFilter
from app.domain.model.records import Entity, Fact
from app.domain.model.scope import Scope
from app.domain.rules.communities import Community
from app.domain.rules.ordering import approved_first
from app.explore.loading import endpoint_keys, entities_at
from app.explore.summaries import with_summaries
from app.providers.reranker import Reranker
from app.retrieval.matches import Hit, count_omitted, newer_first, within_limit
from app.retrieval.query import Query
from app.retrieval.retriever import Results, Retriever
from app.store.graph.client import GroupGraph
from app.store.records import entities
from app.store.traversal import expansion

# A recipe chooses among this many more facts than it returns.
_SPARE_CANDIDATES = 30
_NEIGHBOUR_FACTS = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class GraphSearchRequest:
    query: str
    limit: int
    recipe: Recipe
    center_uuid: str | None
    wanted: SearchFilter


@dataclass(frozen=True, slots=True)
class Findings:
    nodes: list[Entity]
    edges: list[Fact]
    communities: list[Community]
    rules_omitted: int


@dataclass(frozen=True, slots=True)
class _Centre:
    graph: GroupGraph
    uuid: str


@dataclass(frozen=True, slots=True)
class GraphSearch:
    retriever: Retriever
    reranker: Reranker | None

    async def search(self, scopes: Sequence[Scope], request: GraphSearchRequest) -> Findings:
        if request.recipe is Recipe.CROSS_ENCODER and self.reranker is None:
            raise NotConfigured(
                "The cross_encoder recipe needs a reranker. "
                "Set MEMORY_RERANKER_MODEL or MEMORY_RERANKER_BASE_URL, or choose another recipe."
            )
        graphs, query = await self.retriever.open(scopes, request.query)
        centre = None if request.center_uuid is None else await _find_centre(graphs, request.center_uuid)
        limit, wanted = request.limit, request.wanted
        found = await self._candidates(graphs, centre, query, request)
        hits = _ordered(found.hits, request)
        near = hits[:limit]
        nodes = [hit.entity for hit in await self.retriever.entities(graphs, query, 2 * limit, wanted, near)]
        clusters = await matching_communities(graphs, query, limit, wanted)
        if self.reranker is not None and request.recipe is Recipe.CROSS_ENCODER:
            hits, nodes, clusters = await _reranked(self.reranker, request.query, hits, nodes, clusters)
        if centre is not None:
            hits, nodes = await _centred(centre, hits, nodes)
        chosen = _cut(hits, found.hits, request)
        edges = approved_first(
            [h.fact for h in chosen], lambda fact: fact, ended_last_at=wanted.as_of or utc_now()
        )
        omitted = found.rules_omitted + count_omitted((h.match for h in hits), (h.match for h in chosen))
        nodes = await _with_endpoints(graphs, nodes[:limit], edges, limit)
        if wanted.narrows_by_origin:  # A summary may draw on facts that the filter leaves out.
            nodes = [replace(node, summary="") for node in nodes]
        else:
            nodes = await with_summaries(graphs, nodes)
        return Findings(nodes, edges, clusters, omitted)

    async def _candidates(
        self, graphs: Sequence[GroupGraph], centre: _Centre | None, query: Query, request: GraphSearchRequest
    ) -> Results:
        """Around a centre, its own facts and its neighbours' are candidates, however many match better."""
        count = request.limit + (0 if request.recipe is Recipe.HYBRID else _SPARE_CANDIDATES)
        hits, omitted = await self.retriever.search(graphs, query, count, request.wanted)
        if centre is not None:
            around = await expansion.neighbours(centre.graph, centre.uuid, _NEIGHBOUR_FACTS)
            for ring in filter(None, ([centre.uuid], around)):
                wanted = replace(request.wanted, entity_uuids=tuple(ring))
                hits += await self.retriever.facts([centre.graph], query, request.limit, wanted)
            # Scores of different searches do not compare, so the first to find a fact places it.
            hits = list({hit.match.statement: hit for hit in hits}.values())
        return Results(hits, omitted)


def _ordered(hits: list[Hit], request: GraphSearchRequest) -> list[Hit]:
    if request.recipe is Recipe.RRF:
        return recipes.fuse_ranks(hits, request.query)
    return (
        recipes.diversify(hits, [hit.match.vector for hit in hits]) if request.recipe is Recipe.MMR else hits
    )


def _cut(ordered: Sequence[Hit], found: Sequence[Hit], request: GraphSearchRequest) -> list[Hit]:
    """Cut a reordered list as a search is cut, so that no recipe parts a fact from its successor."""
    hits = {hit.match.statement: hit for hit in found}
    matches = [match for match in newer_first(hit.match for hit in ordered) if match.statement in hits]
    return [hits[match.statement] for match in within_limit(matches, request.limit, request.wanted.max_rules)]


async def _find_centre(graphs: Sequence[GroupGraph], entity_uuid: str) -> _Centre:
    for graph in graphs:
        if await entities.by_uuid(graph, [entity_uuid]):
            return _Centre(graph, entity_uuid)
    raise NotFound("center_node_uuid: this group has no entity with that uuid.")


async def _reranked(
    reranker: Reranker, query: str, hits: list[Hit], nodes: list[Entity], clusters: list[Community]
) -> tuple[list[Hit], list[Entity], list[Community]]:
    summarised: list[Entity | Community] = [*nodes, *clusters]
    texts = [hit.fact.fact for hit in hits]
    texts += [f"{item.name}: {item.summary}" if item.summary else item.name for item in summarised]
    scores = await reranker.score(query, texts) if texts else []
    first_node, first_cluster = len(hits), len(hits) + len(nodes)
    return (
        recipes.by_scores(hits, scores[:first_node]),
        recipes.by_scores(nodes, scores[first_node:first_cluster]),
        recipes.by_scores(clusters, scores[first_cluster:]),
    )


async def _centred(centre: _Centre, hits: list[Hit], nodes: list[Entity]) -> tuple[list[Hit], list[Entity]]:
    seen = [*(uuid for hit in hits for uuid in hit.fact.endpoint_uuids), *(node.uuid for node in nodes)]
    neighbours = await expansion.joined_to(centre.graph, centre.uuid, seen)
    hops = dict.fromkeys(neighbours, 1) | {centre.uuid: 0}
    return recipes.nearest_first(hits, hops), sorted(nodes, key=lambda node: hops.get(node.uuid, math.inf))


async def _with_endpoints(
    graphs: Sequence[GroupGraph], nodes: list[Entity], edges: Sequence[Fact], limit: int
) -> list[Entity]:
    """Fills the list with the ends of the facts, since a query need not name what it looks for."""
    known = {(node.group_id, node.uuid) for node in nodes}
    missing = [key for key in endpoint_keys(edges) if key not in known]
    return nodes + await entities_at(graphs, missing[: limit - len(nodes)])
