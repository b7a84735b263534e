"""Changes to stored memory, their history, and conflicts."""

from datetime import datetime

from pydantic import Field

from app.api.schemas.common import Input, Moment, Note, PageOf, Reply, Uuid
from app.api.schemas.records import Fact
from app.domain.model.records import Action


class ChangeInput(Input):
    reason: Note | None = Field(None, examples=["Confirmed by finance."])
    """Kept in the history of the facts that change."""


class InvalidationInput(ChangeInput):
    invalid_at: Moment | None = None
    """Defaults to now."""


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
