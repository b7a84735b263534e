"""These are the requests and replies about a group as a whole."""

from typing import Self

from pydantic import ConfigDict, Field

from app.api.schemas.common import Input, PageOf, Reply
from app.domain.model.policy import MAX_FACTS, MAX_RETENTION_DAYS, Policy, Redaction


class Group(Reply):
    group_id: str
    entity_count: int
    fact_count: int
    episode_count: int
    pending_jobs: int
    failed_jobs: int
    size_bytes: int
    """An estimate for its records and vectors, without indexes. A large group's may be a minute old."""
    read_requests: int
    """Earlier requests that needed only `read`, since the group was created. Other replicas lag by 10 s."""
    write_requests: int
    """The same for all other requests."""


class GroupPolicyInput(Input):
    """A field that is left out or null takes the deployment's default."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"max_facts": 100_000, "retention_days": 90, "redact": ["secrets"]}]}
    )

    max_facts: int | None = Field(None, ge=0, le=MAX_FACTS)
    """Past this, a write is a 409 `quota_exceeded`. Reads and deletions go on."""
    retention_days: float | None = Field(None, gt=0, le=MAX_RETENTION_DAYS)
    """Episodes are erased this long after they were stored, unless they support an approved fact."""
    redact: list[Redaction] | None = Field(None, max_length=20)
    """These kinds of values are replaced with `[redacted]` in what is written from now on."""

    def to_policy(self) -> Policy:
        redact = None if self.redact is None else tuple(dict.fromkeys(self.redact))
        return Policy(max_facts=self.max_facts, retention_days=self.retention_days, redact=redact)


class GroupPolicy(Reply):
    """The policy in force, with the deployment's defaults. Null is no limit."""

    max_facts: int | None
    retention_days: float | None
    redact: list[Redaction]

    @classmethod
    def of_policy(cls, policy: Policy) -> Self:
        return cls(
            max_facts=policy.max_facts, retention_days=policy.retention_days, redact=[*(policy.redact or ())]
        )


class GroupName(Reply):
    group_id: str


class GroupPage(PageOf[GroupName]):
    """In order of their ids."""
