"""This is the only module that issues a `Scope`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from app.domain.model.authority import Source
from app.domain.model.errors import Forbidden, InvalidGroupId, InvalidRequest, MissingGroupContext
from app.domain.model.scope import ALL_GROUPS, GROUP_ID, Credential, Permission, Scope, is_pattern


def unrestricted(agent_id: str) -> Credential:
    """Return a credential with every group, scope and source, and no rate limit."""
    return Credential(
        agent_id=agent_id, groups=(ALL_GROUPS,), scopes=tuple(Permission), max_source=Source.APPROVED_RULE
    )


def service_scope(group_id: str) -> Scope:
    """Return a scope for the worker and the operator's commands, which act for no caller."""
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
    # The groups for which the request has had a scope, each with whether that was for a change.
    used: dict[str, bool] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        if self.header_group_id is not None:
            self._credential_in(self.header_group_id)

    @property
    def default_group_id(self) -> str | None:
        groups = self.credential.groups or self.credential.read_groups
        return self.header_group_id or (groups[0] if len(groups) == 1 and not is_pattern(groups[0]) else None)

    def holds(self, permission: Permission) -> bool:
        """Return whether the credential has a permission, in the request's group if it has one."""
        group_id = self.default_group_id
        credential = self.credential if group_id is None else self._credential_in(group_id)
        return permission in credential.scopes

    def require(self, permission: Permission) -> None:
        if permission not in self.credential.scopes:
            raise Forbidden(f"This credential lacks the `{permission}` scope.")

    def scope(self, permission: Permission) -> Scope:
        return self.scopes(permission, None)[0]

    def scopes(self, permission: Permission, group_ids: Sequence[str] | None) -> list[Scope]:
        """Return a scope for each distinct group in `group_ids`, or for the header's."""
        self.require(permission)
        if group_ids is not None:
            self._require_agreement(group_ids)
            return [self._checked(group_id, permission) for group_id in dict.fromkeys(group_ids)]
        if self.default_group_id is None:
            raise MissingGroupContext("Name the group in the X-Group-Id header.")
        return [self._checked(self.default_group_id, permission)]

    def user_id(self, named: str | None) -> str | None:
        """Return the user whom a request acts for."""
        own = self.credential.user_id
        if own is not None and named not in (None, own):
            raise Forbidden("This credential is bound to a user_id and cannot name another.")
        return own or named

    def _require_agreement(self, group_ids: Sequence[str]) -> None:
        """An MCP client sends its header with every call, and must still reach its `read_groups`."""
        if self.header_group_id is None:
            return
        if not self.credential.read_groups:
            raise InvalidRequest("Send either the X-Group-Id header or group_ids, not both.")
        shared = replace(self.credential, groups=(self.header_group_id,))
        for group_id in group_ids:
            self._credential_in(group_id)
            if not shared.reaches(group_id):
                raise InvalidRequest(
                    "Beside the X-Group-Id header, group_ids may name only that group and the read_groups."
                )

    def _checked(self, group_id: str, permission: Permission) -> Scope:
        credential = self._credential_in(group_id)
        if permission not in credential.scopes:
            raise Forbidden(f"This credential may only read the group {group_id}.")
        self.used[group_id] = self.used.get(group_id) or permission is not Permission.READ
        return Scope(group_id, credential)

    def _credential_in(self, group_id: str) -> Credential:
        """Return the credential with only the scopes that it has in this group."""
        credential = self.credential
        if credential.covers(_valid_group_id(group_id)):
            return credential
        if not credential.reaches(group_id):
            raise Forbidden(f"This credential has no access to the group {group_id}.")
        return replace(credential, scopes=tuple(p for p in credential.scopes if p is Permission.READ))
