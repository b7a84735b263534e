"""Entities, facts and episodes as replies."""

from datetime import datetime

from pydantic import Field

from app.api.schemas.common import Identifier, PageOf, Paging, Reply, Tags, Uuid
from app.domain.model.authority import Source
from app.domain.model.filters import ListFilter, TagMode
from app.domain.model.records import EpisodeKind


class EntityRef(Reply):
    uuid: str
    name: str = Field(examples=["Acme"])


class ExternalRef(Reply):
    system: str = Field(examples=["crm"])
    id: str = Field(examples=["deal-42"])


class Entity(Reply):
    """A person, organisation or thing. Names that differ in case, spacing or Unicode form are one entity."""

    uuid: str
    group_id: str
    name: str = Field(examples=["Acme"])
    labels: list[str]
    summary: str
    """Written by a language model, if one is configured. Never approved."""
    tags: list[str]
    ontology_valid: bool
    created_at: datetime


class Fact(Reply):
    """One statement that joins two entities."""

    uuid: str
    group_id: str
    fact: str = Field(examples=["Invoices from Acme need a purchase order."])
    relation: str = Field(examples=["NEEDS"])
    source_entity: EntityRef
    target_entity: EntityRef
    approved: bool
    source: Source
    """The highest authority among its evidence."""
    confidence: float
    valid_at: datetime
    """When it began to hold in the world."""
    invalid_at: datetime | None
    """When it stopped holding."""
    created_at: datetime
    """When memory learned it."""
    expired_at: datetime | None
    """When memory retired it."""
    reference_time: datetime
    """When its first episode happened."""
    episode_uuids: list[str]
    """The first 20."""
    episode_count: int
    tags: list[str]
    external_refs: list[ExternalRef]
    conflict_uuids: list[str]
    """Its open conflicts."""
    conflicting_fact_uuids: list[str]
    """The other fact of each open conflict, in the same order."""


class Episode(Reply):
    """What was sent, kept exactly as evidence."""

    uuid: str
    group_id: str
    name: str | None
    content: str
    kind: EpisodeKind
    speaker: str | None
    source: Source
    source_description: str | None
    agent_id: str
    reference_time: datetime
    created_at: datetime
    tags: list[str]
    session_id: str | None
    external_id: str | None
    fact_uuids: list[str]


class FactPage(PageOf[Fact]):
    """Approved facts first, across pages too."""


class EntityPage(PageOf[Entity]):
    """Oldest first."""


class EpisodePage(PageOf[Episode]):
    """In the order they were accepted."""


class RecordQuery(Paging):
    approved: bool | None = None
    tags: Tags = Field(default_factory=list)
    """Repeat the parameter for each tag."""
    tag_mode: TagMode = "all"
    session_id: Identifier | None = None
    entity_uuid: Uuid | None = None
    external_ref: Identifier | None = None
    """`system:id`, or an id alone."""
    external_id: Identifier | None = None

    def to_filter(self) -> ListFilter:
        return ListFilter(**self.model_dump(exclude={"limit", "cursor", "tags"}), tags=tuple(self.tags))
