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
from app.explore.loading import end_keys, entities_at
from app.explore.summaries import with_summaries
from app.providers.reranker import Reranker
from app.retrieval.query import Query
from app.retrieval.retriever import Hit, Retriever
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.store.records import entities, facts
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


@dataclass(frozen=True, slots=True)
class _Centre:
    graph: GroupGraph
    uuid: str


@dataclass(frozen=True, slots=True)
class GraphSearch:
    groups: Groups
    retriever: Retriever
    reranker: Reranker | None

    async def search(self, scopes: Sequence[Scope], request: GraphSearchRequest) -> Findings:
        if request.recipe is Recipe.CROSS_ENCODER and self.reranker is None:
            raise NotConfigured(
                "The cross_encoder recipe needs a reranker. "
                "Set MEMORY_RERANKER_MODEL or MEMORY_RERANKER_BASE_URL, or choose another recipe."
            )
        graphs, query = await self.groups.open_all(scopes), await self.retriever.analyse(request.query)
        centre = None if request.center_uuid is None else await _find_centre(graphs, request.center_uuid)
        limit, wanted = request.limit, request.wanted
        hits = await _ordered(graphs, await self._candidates(graphs, centre, query, request), request)
        near = hits[:limit]
        nodes = [hit.entity for hit in await self.retriever.entities(graphs, query, 2 * limit, wanted, near)]
        clusters = await matching_communities(graphs, query, limit, wanted.tags)
        if self.reranker is not None and request.recipe is Recipe.CROSS_ENCODER:
            hits, nodes, clusters = await _reranked(self.reranker, request.query, hits, nodes, clusters)
        if centre is not None:
            hits, nodes = await _centred(centre, hits, nodes)
        chosen = approved_first(hits, lambda hit: hit.fact)[:limit]
        edges = approved_first(
            [h.fact for h in chosen], lambda fact: fact, ended_last_at=wanted.as_of or utc_now()
        )
        nodes = await _with_ends(graphs, nodes[:limit], edges, limit)
        return Findings(await with_summaries(graphs, nodes), edges, clusters)

    async def _candidates(
        self, graphs: Sequence[GroupGraph], centre: _Centre | None, query: Query, request: GraphSearchRequest
    ) -> list[Hit]:
        """Around a centre, its own facts and its neighbours' are candidates, however many match better."""
        count = request.limit + (0 if request.recipe is Recipe.HYBRID else _SPARE_CANDIDATES)
        hits = await self.retriever.facts(graphs, query, count, request.wanted)
        if centre is not None:
            around = await expansion.neighbours(centre.graph, centre.uuid, _NEIGHBOUR_FACTS)
            for ring in filter(None, ([centre.uuid], around)):
                wanted = replace(request.wanted, entity_uuids=tuple(ring))
                hits += await self.retriever.facts([centre.graph], query, request.limit, wanted)
            # Scores of different searches do not compare, so the first to find a fact places it.
            hits = list({(hit.fact.group_id, hit.fact.uuid): hit for hit in hits}.values())
        return hits


async def _ordered(graphs: Sequence[GroupGraph], hits: list[Hit], request: GraphSearchRequest) -> list[Hit]:
    if request.recipe is Recipe.RRF:
        return recipes.fuse_ranks(hits, request.query)
    if request.recipe is not Recipe.MMR:
        return hits
    present, vectors = [], []
    for graph in graphs:
        own = [hit for hit in hits if hit.fact.group_id == graph.group_id]
        stored = await facts.vectors(graph, (hit.fact.uuid for hit in own))
        present += [hit for hit in own if hit.fact.uuid in stored]
        vectors += [stored[hit.fact.uuid] for hit in own if hit.fact.uuid in stored]
    return recipes.diversify(present, vectors)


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
    seen = [*(uuid for hit in hits for uuid in hit.fact.end_uuids), *(node.uuid for node in nodes)]
    neighbours = await expansion.joined_to(centre.graph, centre.uuid, seen)
    hops = dict.fromkeys(neighbours, 1) | {centre.uuid: 0}
    return recipes.nearest_first(hits, hops), sorted(nodes, key=lambda node: hops.get(node.uuid, math.inf))


async def _with_ends(
    graphs: Sequence[GroupGraph], nodes: list[Entity], edges: Sequence[Fact], limit: int
) -> list[Entity]:
    """Fills the list with the ends of the facts, since a query need not name what it looks for."""
    known = {(node.group_id, node.uuid) for node in nodes}
    missing = [key for key in end_keys(edges) if key not in known]
    return nodes + await entities_at(graphs, missing[: limit - len(nodes)])
