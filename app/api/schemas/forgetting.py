"""These are the request and reply of forgetting."""

from typing import Self

from pydantic import ConfigDict, model_validator

from app.api.schemas.common import Identifier, Input, Metadata, Moment, Reply
from app.api.schemas.jobs import Job
from app.domain.model.selection import Selection, metadata_pairs


class ForgetInput(Input):
    """An episode is erased if it meets all the conditions that are given."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"user_id": "u-17", "dry_run": True}]})

    session_id: Identifier | None = None
    user_id: Identifier | None = None
    """A credential that is bound to a user forgets only that user's episodes."""
    metadata: Metadata | None = None
    """The episode has each of these values, alone or in a list."""
    before: Moment | None = None
    """The episode's `reference_time` is earlier than this."""
    dry_run: bool = False
    """Counts and checks authority, and erases nothing."""

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if [] in (self.metadata or {}).values():
            raise ValueError("an empty list in metadata is no condition, so leave its key out")
        if not (self.session_id or self.user_id or self.metadata or self.before):
            raise ValueError(
                "give session_id, user_id, metadata or before. DELETE /v1/group erases everything"
            )
        return self

    def to_selection(self, user_id: str | None) -> Selection:
        pairs = tuple(metadata_pairs(self.metadata or {}))
        return Selection(session_id=self.session_id, user_id=user_id, metadata=pairs, before=self.before)


class ForgetResult(Reply):
    episode_count: int
    """The episodes that matched when the request was accepted."""
    fact_count: int
    """The facts that only those episodes supported."""
    job: Job | None
    """They are erased once it is done. Null for a dry run, and when no episode matched."""
