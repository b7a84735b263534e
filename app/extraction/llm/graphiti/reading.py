"""This module runs Graphiti's extraction steps on one chunk, and grounds the result of each."""

import asyncio
from dataclasses import replace

from graphiti_core.nodes import EntityNode
from graphiti_core.utils.maintenance.edge_operations import extract_edges
from graphiti_core.utils.maintenance.node_operations import extract_nodes

from app.domain.model.proposal import ProposedEntity, ProposedFact
from app.domain.model.records import Episode
from app.domain.model.vocabulary import Vocabulary
from app.extraction.llm.escaping import as_data, from_data
from app.extraction.llm.graphiti import shapes
from app.extraction.llm.graphiti.clients import Clients
from app.extraction.llm.graphiti.endpoints import with_endpoints
from app.extraction.llm.grounding.judge import Claim, Judge
from app.extraction.llm.grounding.verdicts import usable_labels
from app.extraction.llm.prompts import fact_guidance, name_guidance
from app.text.names import name_key


async def read_chunk(
    clients: Clients, episode: Episode, vocabulary: Vocabulary, judge: Judge
) -> list[ProposedFact]:
    chunk, graphiti = judge.chunk, clients.finding()
    current, earlier = shapes.chunk_nodes(episode, chunk)
    guidance = name_guidance(chunk, vocabulary)
    extracted, _ = await extract_nodes(
        graphiti, current, earlier, shapes.entity_types(vocabulary), custom_extraction_instructions=guidance
    )
    # Invented entities are dropped here, before they can seed invented facts.
    nodes = await asyncio.to_thread(_named_in_episode, extracted, judge)
    if not nodes:
        return []
    edges, further_nodes = await extract_edges(
        graphiti,
        current,
        list(nodes),
        earlier,
        {},
        custom_extraction_instructions=fact_guidance(chunk, vocabulary),
    )
    names = {node.uuid: from_data(node.name) for node in (*nodes, *further_nodes)}
    claims = [
        Claim(
            names[e.source_node_uuid],
            e.name,
            names[e.target_node_uuid],
            from_data(e.fact),
            e.valid_at,
            e.invalid_at,
        )
        for e in edges
    ]
    labels = {name_key(names[node.uuid]): usable_labels(node.labels) for node in nodes}

    def labelled(entity: ProposedEntity) -> ProposedEntity:
        # Whether a short name means a stored entity is now for the resolution step to say.
        return replace(entity, labels=labels.get(name_key(entity.name)) or entity.labels, may_be_short=False)

    return with_endpoints(await asyncio.to_thread(judge.facts, claims), labelled)


def _named_in_episode(nodes: list[EntityNode], judge: Judge) -> list[EntityNode]:
    kept: dict[str, EntityNode] = {}
    for node in nodes:
        if name := judge.name(from_data(node.name)):
            kept.setdefault(name_key(name), node.model_copy(update={"name": as_data(name)}))
    return list(kept.values())
