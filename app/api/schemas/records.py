"""Entities, facts and episodes as replies."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    Field,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from app.api.schemas.common import (
    Identifier,
    Input,
    Metadata,
    Moment,
    Name,
    Note,
    Order,
    PageOf,
    Paging,
    Reply,
    Tags,
    Uuid,
)
from app.domain.model.authority import Source
from app.domain.model.filters import ListFilter, TagMode
from app.domain.model.records import EpisodeKind, FactStatus, Role, status_of
from app.domain.model.selection import Selection, metadata_pairs

type StoredMetadata = dict[str, str | bool | int | float | list[str]]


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
    """A few of its current facts, or what a language model wrote from them. Never approved.

    In a job's and a recall's `nodes`, only a written summary is given.
    """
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
    """When its first episode happened. For a rule, that is the first which stated it as one."""
    episode_uuids: list[str]
    """The first 20, which always include the earliest of the highest authority."""
    episode_count: int
    tags: list[str]
    external_refs: list[ExternalRef]
    conflict_uuids: list[str]
    """Its open conflicts."""
    conflicting_fact_uuids: list[str]
    """The other fact of each open conflict, in the same order."""
    status: FactStatus
    """Whether it holds at the time asked about, which is now unless the request names one."""
    statement_uuid: str
    """Shared by the facts of one statement, which are approved, ended and deleted together."""
    superseded_by: str | None
    """The fact that ended this one."""
    outdated_by: str | None
    """A later fact that probably replaces this one, which has not ended."""
    pinned: bool
    """While approved, it is in every search, recall, context and answer of its group."""
    applies_to: list[str]
    """While approved, it is returned exactly when the query names one of these entities."""
    proposed: bool
    """It was offered as a rule, and has not been approved."""
    reviewed: bool
    """It has been approved, dismissed or rejected."""
    speaker: str | None
    """Who said it, by its evidence of the highest authority."""
    user_id: str | None
    metadata: StoredMetadata

    @field_validator("status")
    @classmethod
    def _at_the_time_asked_about(cls, status: FactStatus, info: ValidationInfo) -> FactStatus:
        if info.context is None:
            return status
        return status_of(info.data["valid_at"], info.data["invalid_at"], info.context)


class Episode(Reply):
    """What was sent, kept exactly as evidence."""

    uuid: str
    group_id: str
    name: str | None
    content: str
    kind: EpisodeKind
    speaker: str | None
    role: Role | None
    user_id: str | None
    source: Source
    source_description: str | None
    agent_id: str
    reference_time: datetime
    created_at: datetime
    tags: list[str]
    session_id: str | None
    external_id: str | None
    metadata: StoredMetadata
    expires_at: datetime | None
    fact_uuids: list[str]


class FactPage(PageOf[Fact]):
    """Approved facts first, across pages too."""

    etags: dict[str, str] = Field(
        default_factory=dict,
        exclude_if=lambda etags: not etags,  # Callers compare an empty page with that of any other list.
        description="The `ETag` of each item, by its uuid. An empty page leaves it out.",
    )


class ValueCount(Reply):
    value: str
    count: int


class EntityCount(EntityRef):
    count: int


class FactCounts(Reply):
    """How many facts a list holds, and how many of them have each value."""

    total: int
    truncated: bool
    """More than 5,000 facts match, and only the newest 5,000 were counted."""
    sources: list[ValueCount]
    tags: list[ValueCount]
    """The 50 most frequent."""
    days: list[ValueCount]
    """The latest 50 days, in UTC, on which memory learned any of them."""
    entities: list[EntityCount]
    """The 50 most frequent."""


class Completions(Reply):
    items: list[EntityRef]
    """The whole name comes first, then names that begin with the prefix, each by their connections."""


class CompletionQuery(Input):
    prefix: Name
    """The start of any word of a name, in any case."""
    limit: int = Field(10, ge=1, le=100)


class EntityPage(PageOf[Entity]):
    """Oldest first."""


class EpisodePage(PageOf[Episode]):
    """In the order they were accepted, or its reverse."""


_METADATA: TypeAdapter[Metadata] = TypeAdapter(Metadata)


def _pairs_of(condition: str) -> list[tuple[str, str]]:
    """Return the keys and values in `key:value`, or in a JSON object."""
    key, colon, value = condition.partition(":")
    if condition.startswith("{"):
        with suppress(ValidationError):
            return list(metadata_pairs(_METADATA.validate_json(condition)))
    elif key and colon:
        return [(key, value)]
    raise ValueError('write key:value, or a JSON object of plain values such as {"plan": "pro"}')


def _readable(condition: str) -> str:
    _pairs_of(condition)
    return condition


class RecordConditions(Input):
    approved: bool | None = None
    tags: Tags = Field(default_factory=list)
    """Repeat the parameter for each tag, or separate them with commas."""
    tag_mode: TagMode = "all"
    session_id: Identifier | None = None
    entity_uuid: Uuid | None = None
    external_ref: Identifier | None = None
    """`system:id`, or an id alone."""
    external_id: Identifier | None = None
    user_id: Identifier | None = None
    speaker: Name | None = None
    # More conditions of this length would not fit in the longest URL that the server reads.
    metadata: list[Annotated[Note, AfterValidator(_readable)]] = Field(default_factory=list, max_length=16)
    """`key:value`, repeated for each condition, or a JSON object. A stored list matches any of its items."""

    def to_filter(self) -> ListFilter:
        given = self.model_dump(exclude={"limit", "cursor", "tags", "user_id", "speaker", "metadata"})
        pairs = tuple(pair for condition in self.metadata for pair in _pairs_of(condition))
        given["selection"] = Selection(user_id=self.user_id, speaker=self.speaker, metadata=pairs)
        newest_first = given.pop("order", None) is Order.NEWEST
        status = tuple(dict.fromkeys(given.pop("status", ())))
        return ListFilter(**given, tags=tuple(self.tags), status=status, newest_first=newest_first)


class RecordQuery(RecordConditions, Paging):
    pass


class EpisodeQuery(RecordQuery):
    order: Order = Order.OLDEST


class FactConditions(RecordConditions):
    text: Name | None = None
    """Each of its words must be part of the fact's text, in any case."""
    status: list[FactStatus] = Field(default_factory=list, max_length=3)
    """Repeat the parameter to admit several."""
    outdated: bool | None = None
    """Whether it has an `outdated_by`."""
    superseded_by: Uuid | None = None
    """Selects the facts that this one ended, such as a rule's earlier version."""
    source: Source | None = None
    reviewed: bool | None = None
    """False gives the review queue: the facts that were never approved, dismissed or rejected."""
    proposed: bool | None = None
    pinned: bool | None = None
    created_after: Moment | None = None
    created_before: Moment | None = None
    one_per_statement: bool = False
    """Lists one fact of each statement."""

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        if self.created_after and self.created_before and self.created_after >= self.created_before:
            raise ValueError("created_after is not earlier than created_before, so nothing can match")
        if self.approved and (self.proposed or self.reviewed is False):
            raise ValueError("an approved fact is reviewed and no longer proposed, so nothing can match")
        return self


class FactQuery(FactConditions, Paging):
    order: Order = Order.OLDEST
    """By when memory learned them, within the approved facts and within the rest."""
