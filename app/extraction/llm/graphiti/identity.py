"""This module finds out which stored entities the extracted ones are."""

from collections.abc import Sequence

from graphiti_core.nodes import EntityNode
from graphiti_core.utils.maintenance.node_operations import (
    NODE_DEDUP_COSINE_MIN_SCORE,
    resolve_extracted_nodes,
)

from app.domain.model.proposal import ProposedFact
from app.domain.model.records import Entity, Episode
from app.extraction.llm.graphiti import shapes
from app.extraction.llm.graphiti.clients import Clients, KnownSearch
from app.extraction.llm.grounding.judge import Judge
from app.extraction.llm.grounding.verdicts import may_be_same
from app.text.names import name_key

_CANDIDATES = 8


async def identify_endpoints(
    clients: Clients, episode: Episode, judge: Judge, facts: Sequence[ProposedFact]
) -> dict[str, Entity]:
    """Return the stored entity for each endpoint that has one, by the endpoint's `name_key`."""
    endpoints = {
        name_key(endpoint.name): endpoint for fact in facts for endpoint in (fact.subject, fact.object)
    }
    identities: dict[str, Entity] = {}
    stored: dict[str, Entity] = {}
    in_doubt: dict[str, EntityNode] = {}
    search = KnownSearch()
    for key, endpoint in endpoints.items():
        similar = await clients.memory.similar_entities(endpoint.name, _CANDIDATES)
        if named := next((e for e in similar if key in map(name_key, (e.name, *e.aliases))), None):
            identities[key] = named  # One name is one entity, whatever a model would say.
        elif candidates := await _worth_asking_about(clients, endpoint.name, similar):
            stored |= {entity.uuid: entity for entity in candidates}
            in_doubt[key] = shapes.entity_node(episode, endpoint.name, endpoint.labels)
            # Graphiti searches by the name's vector alone.
            vector = tuple(await clients.embedder.create(in_doubt[key].name))
            search.nodes_by_vector.setdefault(vector, []).extend(
                shapes.stored_node(episode, e) for e in candidates
            )
    if not in_doubt:
        return identities

    current, earlier = shapes.chunk_nodes(episode, judge.chunk)
    _, verdicts, _ = await resolve_extracted_nodes(
        clients.finding(search), list(in_doubt.values()), current, earlier
    )
    for key, node in in_doubt.items():
        entity = stored.get(verdicts[node.uuid])
        if entity and may_be_same(endpoints[key].name, entity):
            identities[key] = entity
        elif entity:
            # The stored name is left out: it would outlive that entity's erasure in this job's record.
            judge.reject(
                "entity", endpoints[key].name, "its name does not fit the stored entity it was taken for"
            )
    return identities


async def _worth_asking_about(clients: Clients, name: str, entities: Sequence[Entity]) -> list[Entity]:
    if not entities:
        return []
    scores = await clients.embedder.similarities(name, [entity.name for entity in entities])
    return [
        entity
        for entity, score in zip(entities, scores, strict=True)
        if score >= NODE_DEDUP_COSINE_MIN_SCORE or may_be_same(name, entity)
    ]
