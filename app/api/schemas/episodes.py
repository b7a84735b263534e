"""Episodes as requests."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from app.api.schemas.common import (
    Content,
    Identifier,
    Input,
    Moment,
    Name,
    Note,
    Tags,
)
from app.api.schemas.external_facts import ExternalFactInput
from app.domain.model import records
from app.domain.model.authority import Source
from app.domain.model.clock import TICK, utc_now
from app.domain.model.records import EpisodeKind
from app.domain.model.scope import Scope
from app.ingest.intake import Submission


class EpisodeInput(Input):
    """Something that an agent saw or a person decided."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"content": "Acme upgraded to Enterprise, closed by Dana.", "tags": ["sales"]}]
        }
    )

    content: Content
    """Kept exactly, as evidence. Facts are extracted from it unless `external_facts` is given."""
    name: Note | None = None
    kind: EpisodeKind = EpisodeKind.TEXT
    speaker: Name | None = None
    """Who "I" is in a message."""
    source: Source = Source.OBSERVATION
    """An `approved_rule` is never extracted: it becomes one approved fact, word for word."""
    source_description: Note | None = None
    reference_time: Moment | None = None
    """When it happened. Defaults to now."""
    tags: Tags | None = None
    session_id: Identifier | None = None
    external_id: Identifier | None = None
    """Unique in the group. Sending the same body again returns the same job."""
    replace: bool = False
    """Replaces the episode that has this `external_id`."""
    external_facts: Annotated[list[ExternalFactInput], Field(min_length=1, max_length=1_000)] | None = None

    @model_validator(mode="after")
    def _replace_needs_an_id(self) -> Self:
        if self.replace and self.external_id is None:
            raise ValueError("replace needs an external_id")
        return self

    def to_submission(self, scope: Scope, now: datetime) -> Submission:
        episode = records.Episode(
            **self.model_dump(exclude={"reference_time", "tags", "replace", "external_facts"}),
            uuid=records.new_uuid(),
            group_id=scope.group_id,
            agent_id=scope.credential.agent_id,
            user_id=scope.credential.user_id,
            reference_time=self.reference_time or now,
            created_at=now,
            tags=tuple(sorted(set(self.tags or ()))),
        )
        return Submission(
            episode=episode,
            external_facts=tuple(fact.to_fact() for fact in self.external_facts or ()),
            replaces=self.replace,
            body_hash=None if self.external_id is None else self._hash(),
        )

    def _hash(self) -> str:
        """Defaults are left out, so that a field added later does not change an old body's hash."""
        body = self.model_dump_json(exclude={"replace"}, exclude_defaults=True)
        return hashlib.sha256(body.encode()).hexdigest()


class BulkEpisodesInput(Input):
    episodes: list[EpisodeInput] = Field(min_length=1, max_length=1_000)


def to_submissions(scope: Scope, episodes: Sequence[EpisodeInput]) -> list[Submission]:
    """Each "now" is a tick after the one before, so states sent together follow each other."""
    first = utc_now() - TICK * len(episodes)
    return [episode.to_submission(scope, first + TICK * number) for number, episode in enumerate(episodes)]
