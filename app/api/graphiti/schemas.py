"""These are the requests and replies of Graphiti's REST server."""

from collections.abc import Sequence
from datetime import MAXYEAR, datetime
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints

from app.api.graphiti.groups import MAX_GROUPS
from app.api.schemas.common import Content, Identifier, LocalMoment, Name, Uuid
from app.api.schemas.episodes import EpisodeInput
from app.domain.model import records
from app.domain.model.clock import TICK
from app.domain.model.records import EpisodeKind, Role

# Graphiti reads each message with the group's earlier ones, as we do within a session.
_SESSION_ID = "graphiti"
_MAX_QUERY_CHARS = 10_000


def _blank_as_none(value: object) -> object:
    return None if isinstance(value, str) and not value.strip() else value


_BLANK_IS_NONE = BeforeValidator(_blank_as_none)
_GroupId = Annotated[str, StringConstraints(max_length=1_000)]
# Clients keep JSON in a name or description, so these may be longer than in `/v1`.
_Text = Annotated[str, StringConstraints(max_length=20_000, pattern=r"^[^\x00]*$")]


class Message(BaseModel):
    content: Annotated[Content | None, _BLANK_IS_NONE]
    role_type: Literal["user", "assistant", "system"]
    role: Annotated[Name | None, _BLANK_IS_NONE] = None
    uuid: Annotated[Identifier | None, _BLANK_IS_NONE] = None
    name: _Text | None = None
    timestamp: LocalMoment | None = None
    source_description: _Text | None = None


_Messages = Annotated[list[Message], Field(max_length=1_000, fail_fast=True)]


class AddMessages(BaseModel):
    group_id: _GroupId
    messages: _Messages

    def to_episodes(self) -> list[EpisodeInput]:
        """Return an episode for each message that has text."""
        return [
            EpisodeInput.model_construct(
                content=message.content,
                kind=EpisodeKind.MESSAGE,
                role=Role(message.role_type),
                speaker=message.role,
                name=message.name,
                source_description=message.source_description,
                reference_time=said_at,
                session_id=_SESSION_ID,
                external_id=message.uuid,
                replace=message.uuid is not None,
            )
            for message, said_at in zip(self.messages, _distinct_times(self.messages), strict=True)
            if message.content
        ]


def _distinct_times(messages: Sequence[Message]) -> list[datetime | None]:
    """Put messages with one timestamp a tick apart, so that a later one can correct an earlier one."""
    latest: dict[datetime, datetime] = {}
    times: list[datetime | None] = []
    for sent in (message.timestamp for message in messages):
        if sent is not None:
            latest[sent] = latest[sent] + TICK if sent in latest and sent.year < MAXYEAR else sent
        times.append(sent and latest[sent])
    return times


class AddEntityNode(BaseModel):
    uuid: Identifier
    group_id: _GroupId
    name: Name
    summary: _Text | None = None


class Search(BaseModel):
    query: Annotated[str, StringConstraints(max_length=200_000, pattern=r"^[^\x00]*$")]
    group_ids: Annotated[list[_GroupId], Field(max_length=MAX_GROUPS)] | None = None
    # Early releases of Graphiti took this. To ignore it would widen the search to the key's other groups.
    group_id: _GroupId | None = None
    max_facts: int = Field(10, ge=0)

    @property
    def named_groups(self) -> list[str] | None:
        return self.group_ids or (None if self.group_id is None else [self.group_id])

    @property
    def text(self) -> str:
        return self.query.strip()[:_MAX_QUERY_CHARS]


class GetMemory(BaseModel):
    group_id: _GroupId
    messages: _Messages
    center_node_uuid: Annotated[Uuid | None, _BLANK_IS_NONE] = None
    max_facts: int = Field(10, ge=0)

    @property
    def text(self) -> str:
        """Return the messages as one query. The latest comes first, since an embedder reads only so far."""
        lines = (f"{m.role}: {m.content}" if m.role else m.content for m in self.messages[::-1] if m.content)
        return "\n".join(lines)[:_MAX_QUERY_CHARS]


class Result(BaseModel):
    message: str
    success: bool = True


class Fact(BaseModel):
    uuid: str
    name: str
    fact: str
    valid_at: datetime
    invalid_at: datetime | None
    expired_at: datetime | None
    created_at: datetime
    source_node_uuid: str
    target_node_uuid: str
    episodes: tuple[str, ...]

    @classmethod
    def of(cls, fact: records.Fact) -> Self:
        return cls(
            uuid=fact.uuid,
            name=fact.relation,
            fact=fact.fact,
            valid_at=fact.valid_at,
            invalid_at=fact.invalid_at,
            expired_at=fact.expired_at,
            created_at=fact.created_at,
            source_node_uuid=fact.source_entity.uuid,
            target_node_uuid=fact.target_entity.uuid,
            episodes=fact.episode_uuids,
        )


class Facts(BaseModel):
    facts: list[Fact]


class Episode(BaseModel):
    uuid: str
    name: str
    group_id: str
    labels: tuple[str, ...] = ()
    created_at: datetime
    source: EpisodeKind
    source_description: str
    content: str
    valid_at: datetime
    entity_edges: tuple[str, ...]

    @classmethod
    def of(cls, episode: records.Episode) -> Self:
        # An adopted message has no role, and has this label in its content already.
        is_turn = episode.kind is EpisodeKind.MESSAGE and episode.role is not None
        label = f"{episode.speaker or ''}({episode.role}): " if is_turn else ""
        return cls(
            uuid=episode.uuid,
            name=episode.name or "",
            group_id=episode.group_id,
            created_at=episode.created_at,
            source=episode.kind,
            source_description=episode.source_description or "",
            content=label + episode.content,
            valid_at=episode.reference_time,
            entity_edges=episode.fact_uuids,
        )


class EntityNode(BaseModel):
    uuid: str
    name: str
    group_id: str
    labels: tuple[str, ...]
    created_at: datetime
    summary: str
    name_embedding: None = None
    attributes: dict[str, str] = {}

    @classmethod
    def of(cls, entity: records.Entity) -> Self:
        return cls.model_validate(entity, from_attributes=True)
