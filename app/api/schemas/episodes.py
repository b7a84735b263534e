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
    Labels,
    Moment,
    Name,
    Note,
    Relation,
    Tags,
)
from app.domain import jobs, records
from app.domain.authority import Source
from app.domain.clock import TICK, utc_now
from app.domain.records import EpisodeKind
from app.domain.scope import Scope
from app.ingest.intake import Submission


class ExternalRefInput(Input):
    system: Identifier = Field(max_length=200)
    id: Identifier = Field(max_length=300)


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
    external_refs: Annotated[list[ExternalRefInput], Field(max_length=50)] | None = None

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
            **self.model_dump(exclude={"subject_labels", "object_labels", "external_refs"}),
            subject_labels=tuple(dict.fromkeys(self.subject_labels or ())),
            object_labels=tuple(dict.fromkeys(self.object_labels or ())),
            external_refs=tuple(dict.fromkeys(refs)),
        )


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
