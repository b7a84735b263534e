"""Episodes as requests."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from app.api.schemas.common import (
    AppliesTo,
    Content,
    Identifier,
    Input,
    LocalMoment,
    Metadata,
    Moment,
    Name,
    Note,
    Tags,
)
from app.api.schemas.external_facts import ExternalFactInput
from app.domain.model import records
from app.domain.model.authority import Source
from app.domain.model.clock import TICK, utc_now
from app.domain.model.records import EpisodeKind, Role
from app.domain.model.scope import Scope
from app.extraction.blocks.warnings import warnings_about
from app.ingest.submission import Submission

_CONVERTED = {"reference_time", "tags", "replace", "external_facts", "user_id", "applies_to", "metadata"}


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
    role: Role | None = None
    """The part that the speaker plays in a chat. A `speaker` of one of these names implies it."""
    user_id: Identifier | None = None
    """Whose "I" a user's turn is. Defaults to the credential's. It is no privacy boundary."""
    source: Source = Source.OBSERVATION
    """An `approved_rule` is never extracted: it becomes one approved fact, word for word."""
    source_description: Note | None = None
    reference_time: LocalMoment | None = None
    """When it happened. Defaults to now. Its UTC offset decides what day "yesterday" is."""
    tags: Tags | None = None
    session_id: Identifier | None = None
    external_id: Identifier | None = None
    """Unique in the group. Sending the same body again returns the same job."""
    replace: bool = False
    """Replaces the episode that has this `external_id`."""
    external_facts: (
        Annotated[list[ExternalFactInput], Field(min_length=1, max_length=1_000, fail_fast=True)] | None
    ) = None
    metadata: Metadata | None = None
    """Up to 32 keys of your own, which its facts carry too."""
    propose: bool = False
    """Stores the content word for word as one unapproved fact. Approving it makes it an `approved_rule`."""
    pinned: bool = False
    """Puts a rule in every search, recall, context and answer of its group. At most 50 in a group."""
    applies_to: AppliesTo | None = None
    """Returns a rule whenever the query names one of these entities, and leaves it out otherwise."""
    expires_at: Moment | None = None
    """The episode is then erased, with the facts that only it supported."""

    @model_validator(mode="after")
    def _expires_in_the_future(self) -> Self:
        if self.expires_at is not None and self.expires_at <= utc_now():
            raise ValueError("expires_at is in the past")
        return self

    @model_validator(mode="after")
    def _replace_needs_an_id(self) -> Self:
        if self.replace and self.external_id is None:
            raise ValueError("replace needs an external_id")
        return self

    @model_validator(mode="after")
    def _proposal_is_one_unapproved_fact(self) -> Self:
        if self.propose and self.source is Source.APPROVED_RULE:
            raise ValueError("an approved_rule is approved already, so leave out either propose or source")
        if self.propose and self.external_facts:
            raise ValueError("propose stores the content as one fact, so it takes no external_facts")
        return self

    @model_validator(mode="after")
    def _only_rules_are_bound(self) -> Self:
        facts = self.external_facts or ()
        is_rule = [(fact.source or self.source) is Source.APPROVED_RULE for fact in facts]
        has_rule = any(is_rule) if facts else self.propose or self.source is Source.APPROVED_RULE
        bound: list[tuple[Self | ExternalFactInput, bool]] = [
            (self, has_rule),
            *zip(facts, is_rule, strict=True),
        ]
        if any((item.pinned or item.applies_to) and not allowed for item, allowed in bound):
            raise ValueError("pinned and applies_to need the source approved_rule, or propose")
        return self

    def to_submission(self, scope: Scope, now: datetime) -> Submission:
        sent_at = self.reference_time or now
        episode = records.Episode(
            **self.model_dump(exclude=_CONVERTED),
            uuid=records.new_uuid(),
            group_id=scope.group_id,
            agent_id=scope.credential.agent_id,
            user_id=self.user_id or scope.credential.user_id,
            reference_time=sent_at.astimezone(UTC),
            utc_offset_minutes=(sent_at.utcoffset() or timedelta()) // timedelta(minutes=1),
            applies_to=tuple(self.applies_to or ()),
            metadata=self.metadata or {},
            created_at=now,
            expires_approved=bool(self.expires_at)
            and scope.credential.actor.max_source is Source.APPROVED_RULE,
            tags=tuple(sorted(set(self.tags or ()))),
        )
        return Submission(
            episode=episode,
            external_facts=tuple(fact.to_fact() for fact in self.external_facts or ()),
            replaces=self.replace,
            body=None if self.external_id is None else self._body(),
            warnings=warnings_about(episode),
        )

    def _body(self) -> str:
        """Defaults are left out, so that a field added later does not change an old body's hash."""
        return self.model_dump_json(exclude={"replace"}, exclude_defaults=True)


class BulkEpisodesInput(Input):
    episodes: list[EpisodeInput] = Field(min_length=1, max_length=1_000, fail_fast=True)


def to_submissions(scope: Scope, episodes: Sequence[EpisodeInput]) -> list[Submission]:
    """Each "now" is a tick after the one before, so states sent together follow each other."""
    first = utc_now() - TICK * len(episodes)
    return [episode.to_submission(scope, first + TICK * number) for number, episode in enumerate(episodes)]
