"""These functions put our records in Graphiti's shapes, with only what a prompt may show."""

from collections.abc import Iterable
from datetime import datetime

from graphiti_core.edges import EntityEdge
from graphiti_core.nodes import EntityNode, EpisodeType, EpisodicNode
from pydantic import BaseModel, create_model

from app.domain.model.records import Entity, Episode, EpisodeKind, new_uuid
from app.domain.model.vocabulary import Vocabulary
from app.extraction.llm.chunks import Chunk
from app.extraction.llm.escaping import as_data
from app.extraction.llm.grounding.verdicts import usable_labels
from app.extraction.llm.prompts import ENTITY_TYPES, MAX_HINTS

_MAX_DESCRIPTION_CHARS = 200


def episode_node(episode: Episode, text: str) -> EpisodicNode:
    is_message = episode.speaker or episode.role or episode.kind is EpisodeKind.MESSAGE
    return EpisodicNode(
        name="",
        group_id=episode.group_id,
        source=EpisodeType.message if is_message else EpisodeType.text,
        source_description=as_data(episode.source_description or ""),
        content=as_data(text),
        valid_at=episode.reference_time,
    )


def chunk_nodes(episode: Episode, chunk: Chunk) -> tuple[EpisodicNode, list[EpisodicNode]]:
    """The chunk as the current episode, and the text before it as the earlier ones."""
    earlier = [episode_node(episode, chunk.before)] if chunk.before.strip() else []
    return episode_node(episode, chunk.text), earlier


def entity_node(episode: Episode, name: str, labels: Iterable[str] = (), summary: str = "") -> EntityNode:
    return EntityNode(
        name=as_data(name),
        group_id=episode.group_id,
        labels=["Entity", *usable_labels(labels)],
        summary=as_data(summary),
    )


def stored_node(episode: Episode, entity: Entity) -> EntityNode:
    node = entity_node(episode, entity.name, entity.labels, entity.summary)
    return node.model_copy(update={"uuid": entity.uuid})


def edge(
    episode: Episode,
    endpoints: tuple[str, str],
    text: str,
    valid_at: datetime | None = None,
    uuid: str | None = None,
) -> EntityEdge:
    return EntityEdge(
        uuid=uuid or new_uuid(),
        group_id=episode.group_id,
        source_node_uuid=endpoints[0],
        target_node_uuid=endpoints[1],
        name="",
        fact=as_data(text),
        created_at=episode.created_at,
        valid_at=valid_at,
    )


def entity_types(vocabulary: Vocabulary) -> dict[str, type[BaseModel]]:
    """The labels on offer. They have no fields, so Graphiti asks the model for no attributes."""
    own = {label: vocabulary.classes[label] for label in usable_labels(vocabulary.classes)[:MAX_HINTS]}
    return {
        label: create_model(label, __doc__=as_data(description[:_MAX_DESCRIPTION_CHARS]) or label)
        for label, description in (ENTITY_TYPES | own).items()
    }
