"""Facts that a caller states, as requests."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from app.api.schemas.common import (
    AppliesTo,
    Content,
    Identifier,
    Input,
    Labels,
    Metadata,
    Moment,
    Name,
    Relation,
)
from app.domain.model import jobs, records
from app.domain.model.authority import Source


class ExternalRefInput(Input):
    system: Identifier = Field(max_length=200)
    id: Identifier = Field(max_length=300)


ExternalRefs = Annotated[list[ExternalRefInput], Field(max_length=50, fail_fast=True)]


class ExternalFactInput(Input):
    """A fact to store word for word. Missing ends are taken from the text."""

    content: Content
    subject: Name | None = None
    relation: Relation | None = None
    object: Name | None = None
    subject_labels: Labels | None = None
    object_labels: Labels | None = None
    source: Source | None = None
    """Defaults to the episode's."""
    confidence: float = Field(1.0, ge=0, le=1)
    valid_at: Moment | None = None
    """Defaults to the episode's `reference_time`."""
    invalid_at: Moment | None = None
    exclusive: bool = False
    """Marks a state: the subject has one object for this relation at a time."""
    external_refs: ExternalRefs | None = None
    pinned: bool | None = None
    """For an `approved_rule`. Defaults to the episode's."""
    applies_to: AppliesTo | None = None
    """For an `approved_rule`. Defaults to the episode's."""
    metadata: Metadata | None = None
    """Added to the episode's metadata."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.exclusive and None in (self.subject, self.relation, self.object):
            raise ValueError("an exclusive fact needs subject, relation and object")
        if self.valid_at and self.invalid_at and self.invalid_at < self.valid_at:
            raise ValueError("invalid_at is before valid_at")
        return self

    def to_fact(self) -> jobs.ExternalFact:
        refs = (records.ExternalRef(ref.system, ref.id) for ref in self.external_refs or ())
        return jobs.ExternalFact(
            **self.model_dump(
                exclude={"subject_labels", "object_labels", "external_refs", "applies_to", "metadata"}
            ),
            applies_to=None if self.applies_to is None else tuple(self.applies_to),
            metadata=self.metadata or {},
            subject_labels=tuple(dict.fromkeys(self.subject_labels or ())),
            object_labels=tuple(dict.fromkeys(self.object_labels or ())),
            external_refs=tuple(dict.fromkeys(refs)),
        )
