"""The only place where a `Scope` is issued."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.domain.model.authority import Source
from app.domain.model.errors import Forbidden, InvalidGroupId, InvalidRequest, MissingGroupContext
from app.domain.model.scope import ALL_GROUPS, GROUP_ID, Credential, Permission, Scope


def unrestricted(agent_id: str) -> Credential:
    """Every group, scope and source, and no rate limit."""
    return Credential(
        agent_id=agent_id, groups=(ALL_GROUPS,), scopes=tuple(Permission), max_source=Source.APPROVED_RULE
    )


def service_scope(group_id: str) -> Scope:
    """For the worker and the operator's commands, which act for no caller."""
    return Scope(_valid_group_id(group_id), unrestricted("memory-sidecar"))


def _valid_group_id(group_id: str) -> str:
    if not GROUP_ID.fullmatch(group_id):
        raise InvalidGroupId("A group id is 1 to 128 characters of A-Z, a-z, 0-9, _ and -.")
    return group_id


@dataclass(frozen=True, slots=True)
class Caller:
    """An authenticated request: its credential, and the group that its header names."""

    credential: Credential
    header_group_id: str | None = None

    def __post_init__(self) -> None:
        if self.header_group_id is not None:
            self._checked(self.header_group_id)

    @property
    def default_group_id(self) -> str | None:
        groups = self.credential.groups
        return self.header_group_id or (groups[0] if len(groups) == 1 and groups[0] != ALL_GROUPS else None)

    def require(self, permission: Permission) -> None:
        if permission not in self.credential.scopes:
            raise Forbidden(f"This credential lacks the `{permission}` scope.")

    def scope(self, permission: Permission) -> Scope:
        return self.scopes(permission, None)[0]

    def scopes(self, permission: Permission, group_ids: Sequence[str] | None) -> list[Scope]:
        """One for each distinct group in `group_ids`, or for the header's."""
        self.require(permission)
        if group_ids is not None:
            if self.header_group_id is not None:
                raise InvalidRequest("Send either the X-Group-Id header or group_ids, not both.")
            return [self._checked(group_id) for group_id in dict.fromkeys(group_ids)]
        if self.default_group_id is None:
            raise MissingGroupContext("Name the group in the X-Group-Id header.")
        return [self._checked(self.default_group_id)]

    def user_id(self, named: str | None) -> str | None:
        """The user whom a request acts for."""
        own = self.credential.user_id
        if own is not None and named not in (None, own):
            raise Forbidden("This credential is bound to a user_id and cannot name another.")
        return own or named

    def _checked(self, group_id: str) -> Scope:
        if not self.credential.covers(_valid_group_id(group_id)):
            raise Forbidden(f"This credential has no access to the group {group_id}.")
        return Scope(group_id, self.credential)
