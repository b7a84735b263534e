"""This module finds out which stored facts an extracted one repeats or contradicts."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from graphiti_core.edges import EntityEdge
from graphiti_core.utils.bulk_utils import resolve_edge_pointers
from graphiti_core.utils.maintenance.edge_operations import resolve_extracted_edges

from app.domain.model.proposal import ProposedFact
from app.domain.model.records import Episode, Fact
from app.extraction.llm.graphiti import shapes
from app.extraction.llm.graphiti.clients import Clients, KnownSearch
from app.extraction.llm.grounding.judge import Judge
from app.extraction.llm.grounding.verdicts import may_repeat
from app.text.names import name_key

_CANDIDATES = 10

# Graphiti drops a contradiction unless the contradicted fact is strictly the older, and spends a call on
# dating an undated fact. Time is for our rules to judge, so it gets stand-ins that let every verdict through.
_OLDEST, _OLDER, _NEWEST = (datetime(2000, 1, day, tzinfo=UTC) for day in (1, 2, 3))


async def compared(
    clients: Clients, episode: Episode, judge: Judge, fact: ProposedFact
) -> ProposedFact | None:
    """Return the fact with the model's verdicts, or None if its endpoints turned out to be one entity."""
    endpoints = (fact.subject, fact.object)
    nodes = {name_key(endpoint.name): shapes.entity_node(episode, endpoint.name) for endpoint in endpoints}
    stored_uuids = {
        nodes[name_key(endpoint.name)].uuid: endpoint.same_as_uuid
        for endpoint in endpoints
        if endpoint.same_as_uuid
    }
    source, target = (nodes[name_key(endpoint.name)].uuid for endpoint in endpoints)
    edges = resolve_edge_pointers([shapes.edge(episode, (source, target), fact.text, _NEWEST)], stored_uuids)
    if not edges:
        judge.reject("fact", fact.text, "both of its ends were taken for the same entity")
        return None
    if not stored_uuids:
        return fact  # Only a fact that shares an entity can be repeated or contradicted.

    stored = await clients.memory.facts_about(list(stored_uuids.values()), fact.text, _CANDIDATES)
    search = _candidates(episode, fact, stored)
    # Given both endpoints, Graphiti does not load them from the graph.
    entities = [
        node.model_copy(update={"uuid": stored_uuids.get(node.uuid, node.uuid)}) for node in nodes.values()
    ]
    [resolved], contradicted, new = await resolve_extracted_edges(
        clients.finding(search), edges, shapes.episode_node(episode, fact.text), entities, {}, {}
    )
    return replace(
        fact,
        duplicate_of_uuid=None if new else resolved.uuid,
        contradicted_uuids=tuple(dict.fromkeys(edge.uuid for edge in contradicted)),
    )


def _candidates(episode: Episode, fact: ProposedFact, stored: Sequence[Fact]) -> KnownSearch:
    """A stored fact is offered as a duplicate only if it could be one. Any other can only be contradicted."""
    endpoints = (fact.subject.same_as_uuid, fact.object.same_as_uuid)
    names = [fact.subject.name, fact.object.name, episode.speaker or ""]
    repeatable: list[EntityEdge] = []
    others: list[EntityEdge] = []
    for old in stored:
        if old.has_ended(fact.valid_at or episode.reference_time):
            continue  # Saying it again starts a new fact, and it cannot end twice.
        old_endpoints = (old.source_entity.uuid, old.target_entity.uuid)
        # "Dana hired Bob" does not repeat "Bob hired Dana", but a passive may swap the endpoints.
        same_link = old_endpoints == endpoints or (
            old_endpoints == endpoints[::-1] and old.relation != fact.relation
        )
        if same_link and may_repeat(fact.text, names, old):
            repeatable.append(shapes.edge(episode, old_endpoints, old.fact, _OLDER, old.uuid))
        else:
            others.append(shapes.edge(episode, old_endpoints, old.fact, _OLDEST, old.uuid))
    return KnownSearch(edges_between_endpoints=repeatable, other_edges=others)
