"""API keys and credentials."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from app.api.schemas.common import Identifier, Input, Moment, PageOf, Reply
from app.domain.model import api_keys, scope
from app.domain.model.authority import Source
from app.domain.model.scope import GROUP_ID, Permission

_Group = Annotated[str, StringConstraints(pattern=rf"^(\*|{GROUP_ID.pattern}\*?)$")]


class KeyInput(Input):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"agent_id": "billing-agent", "groups": ["acme"], "scopes": ["read", "write"]}]
        }
    )

    agent_id: Identifier
    groups: list[_Group] = Field(default_factory=list, max_length=1_000)
    """Group ids, prefixes such as `acme_*`, or `["*"]` for all. Empty only beside `read_groups`."""
    read_groups: list[_Group] = Field(default_factory=list, max_length=1_000)
    """Further groups or prefixes, which it may read and no more. They need the `read` scope."""
    scopes: list[Permission] = Field(min_length=1, max_length=20)
    max_source: Source = Source.OBSERVATION
    """The highest authority that it may assert. Unlimited with the `approve` scope."""
    user_id: Identifier | None = None
    expires_at: Moment | None = None

    @model_validator(mode="after")
    def _can_use_its_groups(self) -> Self:
        if not (self.groups or self.read_groups):
            raise ValueError("groups must name at least one group, unless read_groups does")
        if self.read_groups and Permission.READ not in self.scopes:
            raise ValueError("read_groups need `read` among the scopes")
        return self

    def to_credential(self) -> scope.Credential:
        return scope.Credential(
            **self.model_dump(exclude={"groups", "read_groups", "scopes"}),
            groups=tuple(dict.fromkeys(self.groups)),
            read_groups=tuple(dict.fromkeys(self.read_groups)),
            scopes=tuple(dict.fromkeys(self.scopes)),
        )


class Credential(Reply):
    agent_id: str
    groups: list[str]
    read_groups: list[str]
    scopes: list[Permission]
    max_source: Source
    user_id: str | None
    expires_at: datetime | None


class ApiKey(Credential):
    uuid: str
    created_at: datetime

    @classmethod
    def of_key(cls, stored: api_keys.ApiKey, **more: str) -> Self:
        return cls.of(
            asdict(stored.credential) | {"uuid": stored.uuid, "created_at": stored.created_at} | more
        )


class NewApiKey(ApiKey):
    key: str
    """The secret. It is shown once, and stored hashed."""


class ApiKeyPage(PageOf[ApiKey]):
    """The keys that the caller could have issued, oldest first."""
