"""These records say who is calling, and which one group a store call may touch."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from app.domain.model.authority import Source
from app.domain.model.errors import Forbidden

ALL_GROUPS = "*"
GROUP_ID = re.compile(r"[A-Za-z0-9_-]{1,128}")


def is_pattern(group: str) -> bool:
    """Return whether a credential's entry stands for many groups, as `acme_*` and `*` do."""
    return group.endswith("*")


def _covered(group: str, held: Iterable[str]) -> bool:
    """Return whether the entries hold a group, or every group that a pattern stands for."""
    stem = group.removesuffix("*")
    return any(stem.startswith(entry[:-1]) if is_pattern(entry) else entry == group for entry in held)


class Permission(StrEnum):
    """A permission is something that a credential may do. Each is granted separately."""

    READ = "read"
    WRITE = "write"
    APPROVE = "approve"
    ADMIN = "admin"


@dataclass(frozen=True, slots=True)
class Actor:
    """An actor is the author of a change, as history and the authority rules see it."""

    agent_id: str
    user_id: str | None
    max_source: Source

    def require_authority(self, rank: int, doing: str) -> None:
        if rank > self.max_source.rank:
            raise Forbidden(
                f"{doing} needs more authority than this credential's max_source ({self.max_source})."
            )


@dataclass(frozen=True, slots=True, kw_only=True)
class Credential:
    agent_id: str
    groups: tuple[str, ...]
    scopes: tuple[Permission, ...]
    read_groups: tuple[str, ...] = ()  # In these it has no scope but `read`.
    max_source: Source = Source.OBSERVATION
    user_id: str | None = None
    expires_at: datetime | None = None
    # Requests with one bucket share a rate limit. None is unlimited.
    rate_bucket: str | None = None

    def covers(self, group: str) -> bool:
        """Return whether all its scopes apply in a group, or in every group of a pattern."""
        return _covered(group, self.groups)

    def reaches(self, group: str) -> bool:
        """Return whether it covers a group, or has it among its `read_groups`."""
        return self.covers(group) or _covered(group, self.read_groups)

    @property
    def actor(self) -> Actor:
        unlimited = Permission.APPROVE in self.scopes
        return Actor(self.agent_id, self.user_id, Source.APPROVED_RULE if unlimited else self.max_source)


@dataclass(frozen=True, slots=True)
class Scope:
    """A scope proves that the credential was checked for this group. Only `app.access` creates one."""

    group_id: str
    credential: Credential
