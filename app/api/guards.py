"""What a route needs from its caller. Every `/v1` route has one guard, or the service does not start."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, FastAPI, Request
from fastapi.routing import RouteContext, iter_route_contexts

from app.access.scopes import Caller
from app.api.auth import PUBLIC_PATHS
from app.domain.model.scope import Permission, Scope


@dataclass(frozen=True)
class Guard:
    """Any one of the permissions will do."""

    permissions: tuple[Permission, ...]
    takes_group: bool = True

    def _held(self, caller: Caller) -> Permission:
        # One that is held only in other groups comes second, so that the refusal names the group.
        held = max(self.permissions, key=lambda p: (caller.holds(p), p in caller.credential.scopes))
        caller.require(held)
        return held


class CallerGuard(Guard):
    """For routes that name their groups in the body, or need none."""

    async def __call__(self, request: Request) -> Caller:
        caller: Caller = request.state.caller
        if self.permissions:
            self._held(caller)
        return caller


class ScopeGuard(Guard):
    async def __call__(self, request: Request) -> Scope:
        caller: Caller = request.state.caller
        return caller.scope(self._held(caller))


ReadScope = Annotated[Scope, Depends(ScopeGuard((Permission.READ,)))]
WriteScope = Annotated[Scope, Depends(ScopeGuard((Permission.WRITE,)))]
ApproveScope = Annotated[Scope, Depends(ScopeGuard((Permission.APPROVE,)))]
AdminScope = Annotated[Scope, Depends(ScopeGuard((Permission.ADMIN,)))]
WriteOrReadScope = Annotated[Scope, Depends(ScopeGuard((Permission.WRITE, Permission.READ)))]
ReadOrAdminScope = Annotated[Scope, Depends(ScopeGuard((Permission.READ, Permission.ADMIN)))]
Reader = Annotated[Caller, Depends(CallerGuard((Permission.READ,)))]
Writer = Annotated[Caller, Depends(CallerGuard((Permission.WRITE,)))]
Administrator = Annotated[Caller, Depends(CallerGuard((Permission.ADMIN,), takes_group=False))]
AnyCaller = Annotated[Caller, Depends(CallerGuard((), takes_group=False))]


def guarded_routes(app: FastAPI, prefix: str = "/v1/") -> list[tuple[RouteContext, Guard]]:
    """Return the routes under a prefix with their guards. Raise for one that has not exactly one."""
    guarded = []
    for route in iter_route_contexts(app.routes):
        if (route.path or "").startswith(prefix) and route.path not in PUBLIC_PATHS:
            guards = [item.call for item in route.dependant.dependencies if isinstance(item.call, Guard)]
            if len(guards) != 1:
                raise TypeError(f"{route.path} must have exactly one guard")
            guarded.append((route, guards[0]))
    return guarded
