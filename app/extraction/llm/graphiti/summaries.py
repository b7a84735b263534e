"""Graphiti appends new facts to a summary, and asks the model to shorten one that has grown long."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

from graphiti_core.utils.maintenance.node_operations import extract_attributes_from_nodes

from app.domain.model.proposal import ProposedEntity, ProposedFact
from app.domain.model.records import Entity, Episode
from app.extraction.llm.escaping import as_data, from_data
from app.extraction.llm.graphiti import shapes
from app.extraction.llm.graphiti.clients import Clients
from app.extraction.llm.graphiti.endpoints import with_endpoints
from app.extraction.llm.grounding.judge import Judge
from app.extraction.llm.grounding.verdicts import grounded_summary
from app.text.names import name_key

# Bounds the prompt for an entity that a long episode says much about.
_MAX_NEW_STATEMENTS = 20


async def with_summaries(
    clients: Clients,
    episode: Episode,
    judge: Judge,
    facts: Sequence[ProposedFact],
    stored: Mapping[str, Entity],
) -> list[ProposedFact]:
    """Give each endpoint its whole new summary, or none if it has nothing new. `stored` is by uuid."""
    news: dict[str, list[str]] = {}
    endpoints: dict[str, ProposedEntity] = {}
    for fact in facts:
        if fact.duplicate_of_uuid:
            continue
        for endpoint in (fact.subject, fact.object):
            endpoints.setdefault(_identity(endpoint), endpoint)
            news.setdefault(_identity(endpoint), []).append(fact.text)

    # Graphiti embeds each name it summarises; one batch spares a remote embedder a call for each.
    await clients.embedder.create_batch([as_data(endpoint.name) for endpoint in endpoints.values()])
    summaries: dict[str, str] = {}
    for identity, endpoint in endpoints.items():
        known = stored[identity].summary if identity in stored else ""
        unknown = [text for text in dict.fromkeys(news[identity]) if text not in known]
        if statements := unknown[:_MAX_NEW_STATEMENTS]:
            written = await _written(clients, episode, endpoint, known, statements)
            summaries[identity], refused = await asyncio.to_thread(
                grounded_summary, written, [known, *statements]
            )
            if refused:
                # The sentences are left out: they may reword other episodes, and outlive their erasure.
                judge.reject("entity", endpoint.name, "a part of its summary has no support, and is left out")

    def summarised(endpoint: ProposedEntity) -> ProposedEntity:
        return replace(endpoint, summary=summaries.get(_identity(endpoint), ""))

    return with_endpoints(facts, summarised)


def _identity(endpoint: ProposedEntity) -> str:
    return endpoint.same_as_uuid or name_key(endpoint.name)


async def _written(
    clients: Clients, episode: Episode, endpoint: ProposedEntity, known: str, statements: list[str]
) -> str:
    # One entity a call: the model then sees only what this summary may hold.
    node = shapes.entity_node(episode, endpoint.name, endpoint.labels, known)
    edges = [shapes.edge(episode, (node.uuid, ""), text) for text in statements]
    current = shapes.episode_node(episode, "\n".join(statements))
    await extract_attributes_from_nodes(clients.finding(), [node], current, edges=edges)
    return from_data(node.summary)
