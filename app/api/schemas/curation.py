"""Changes to stored memory, their history, and conflicts."""

from datetime import datetime
from typing import Self

from pydantic import ConfigDict, Field, model_validator

from app.api.schemas.common import (
    AppliesTo,
    Content,
    Input,
    Metadata,
    Moment,
    Note,
    PageOf,
    Reply,
    Tags,
    Uuid,
)
from app.api.schemas.records import Fact
from app.domain.model.records import Action
from app.domain.rules.curation import Decision
from app.domain.rules.revision import Revision


class ChangeInput(Input):
    reason: Note | None = Field(None, examples=["Confirmed by finance."])
    """Kept in the history of the facts that change."""


class InvalidationInput(ChangeInput):
    invalid_at: Moment | None = None
    """Defaults to now."""


class RevisionInput(ChangeInput):
    """The fields to change. Those that are left out stay as they are."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"content": "Invoices over $15,000 need two approvals."}]}
    )

    content: Content | None = None
    """New words make a successor with the same authority, approval and bindings, and end this fact."""
    valid_at: Moment | None = None
    """With `content`, when the successor takes over, which defaults to now. Without, this fact's start."""
    invalid_at: Moment | None = None
    """Moves the end. Null undoes it and clears `outdated_by`, so that the fact holds again."""
    outdated_by: None = None
    """Null removes a wrong link to a later fact."""
    tags: Tags | None = None
    """Replaces all of its tags."""
    metadata: Metadata | None = None
    """Replaces all of its metadata."""
    pinned: bool | None = None
    applies_to: AppliesTo | None = None
    """An empty list unbinds the rule."""

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.to_revision() == Revision():
            raise ValueError("name at least one field to change")
        return self

    def to_revision(self) -> Revision:
        clears_end = self.invalid_at is None and "invalid_at" in self.model_fields_set
        return Revision(
            content=self.content,
            valid_at=self.valid_at,
            invalid_at=self.invalid_at,
            tags=None if self.tags is None else tuple(sorted(set(self.tags))),
            metadata=self.metadata,
            pinned=self.pinned,
            applies_to=None if self.applies_to is None else tuple(self.applies_to),
            clears_end=clears_end,
            clears_outdated_by=clears_end or "outdated_by" in self.model_fields_set,
        )


class ReviewInput(ChangeInput):
    uuids: list[Uuid] = Field(min_length=1, max_length=500)
    decision: Decision
    """`dismiss` only takes a fact off the review queue. `reject` ends it as never having held.

    `undo` takes back the caller's own approval or dismissal, if nobody has decided on the fact since.
    """


class ReviewResult(Reply):
    facts: list[Fact]
    """The facts that were named, as they now are."""
    etags: dict[str, str]
    """The `ETag` of each, by its uuid."""


class MergeInput(ChangeInput):
    into: Uuid
    """The entity that stays."""


class ResolutionInput(ChangeInput):
    keep: Uuid
    """The fact that stays. The other ends."""


class DeletionQuery(ChangeInput):
    reopen: bool = False
    """Lets the facts that the deleted ones had ended hold again."""


class HistoryEntry(Reply):
    """Who changed a fact, when and why, and the state that this left."""

    at: datetime
    action: Action
    agent_id: str
    user_id: str | None
    reason: str | None
    approved: bool
    invalid_at: datetime | None
    edited_fields: list[str]
    """The fields that an `edited` entry changed."""
    former_valid_at: datetime | None
    """The fact's start before this change, if the change moved it."""


class HistoryPage(PageOf[HistoryEntry]):
    """Oldest first."""


class FactConflict(Reply):
    """Two facts that cannot both hold, of which neither may end the other."""

    uuid: str
    group_id: str
    fact_uuids: list[str]
    facts: list[Fact]
    created_at: datetime


class ConflictPage(PageOf[FactConflict]):
    """The open conflicts."""
