"""These functions decide which groups a Graphiti request is about."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from app.access.scopes import Caller
from app.domain.model.errors import MissingGroupContext, NotFound
from app.domain.model.scope import GROUP_ID, Permission, Scope

MAX_GROUPS = 20


def scopes_of(caller: Caller, permission: Permission, named: Sequence[str] | None = None) -> list[Scope]:
    """Return the groups that the request names, or else the header's, or else the credential's.

    A client may set the header once for all its calls, so a group in the body or path overrides it.
    """
    groups = named or _unnamed_groups(caller, permission)
    return replace(caller, header_group_id=None).scopes(permission, groups)


def _unnamed_groups(caller: Caller, permission: Permission) -> list[str]:
    """Return the header's group or the credential's. A read adds the `read_groups` named outright."""
    credential = caller.credential
    own = [caller.header_group_id] if caller.header_group_id else credential.groups
    shared = credential.read_groups if permission is Permission.READ else ()
    groups = [*own, *filter(GROUP_ID.fullmatch, shared)]
    if not 0 < len(groups) <= MAX_GROUPS or not all(map(GROUP_ID.fullmatch, groups)):
        raise MissingGroupContext(
            f"This credential does not name 1 to {MAX_GROUPS} groups outright. Send the X-Group-Id header."
        )
    return groups


def scope_of(caller: Caller, permission: Permission, group_id: str) -> Scope:
    return scopes_of(caller, permission, [group_id])[0]


async def in_any_group[T](scopes: Sequence[Scope], act: Callable[[Scope], Awaitable[T]]) -> T:
    """Act in the first group that has the record."""
    for scope in scopes[:-1]:
        with suppress(NotFound):
            return await act(scope)
    return await act(scopes[-1])
