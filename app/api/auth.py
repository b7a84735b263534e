"""The gate in front of every route: nothing but the public paths passes without a credential."""

from contextlib import nullcontext

import structlog
from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from app.access.authenticator import Authenticator
from app.access.protected_resource import METADATA_PATH, RESOURCE_PATHS, ProtectedResource
from app.access.rate_limiter import RateLimiter
from app.access.scopes import Caller
from app.api.body_limit import limited
from app.api.problems import problem_response
from app.api.services import Services
from app.domain.model.errors import InvalidGroupId, MemoryDisabled, ServiceError, Unauthenticated
from app.store.keyspace.request_counts import RequestCounts
from app.store.redis.capacity import using_reserve

PUBLIC_PATHS = frozenset(
    {"/", "/healthz", "/readyz", "/metrics", "/openapi.json", "/console", "/graphiti/healthcheck"}
) | {METADATA_PATH + path for path in RESOURCE_PATHS}
_PUBLIC_FOLDER = "/console/"
# These read their body as a stream, and bound each record instead.
_STREAMED_PATHS = frozenset({"/v1/import"})


class AuthMiddleware:
    def __init__(self, app: ASGIApp, services: Services, max_body_bytes: int) -> None:
        self._app = app
        self._services = services
        self._max_body_bytes = max_body_bytes
        self._too_large = f"The body is over the limit of {max_body_bytes} bytes. Send it in parts."

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (
            scope["type"] == "lifespan"
            or scope["path"] in PUBLIC_PATHS
            or scope["path"].startswith(_PUBLIC_FOLDER)
        ):
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        try:
            caller = await self._admit(headers)
            has_limits = caller.credential.rate_bucket is not None  # The admin key has none.
            if has_limits and scope["path"] not in _STREAMED_PATHS:
                receive = limited(headers, receive, self._max_body_bytes, self._too_large)
        except ServiceError as error:
            return await problem_response(error, self._challenge(scope, error))(scope, receive, send)
        scope.setdefault("state", {})["caller"] = caller
        erases = scope["method"] == "DELETE" or scope["path"] == "/v1/forget"
        with using_reserve() if erases else nullcontext():
            await self._app(scope, receive, send)
        self._services[RequestCounts].count(caller.used)

    def _challenge(self, scope: Scope, error: ServiceError) -> dict[str, str]:
        if not isinstance(error, Unauthenticated) or ProtectedResource not in self._services:
            return {}
        origin = str(HTTPConnection(scope).base_url)
        return {"WWW-Authenticate": self._services[ProtectedResource].challenge(origin, scope["path"])}

    async def _admit(self, headers: Headers) -> Caller:
        if Authenticator not in self._services:
            raise MemoryDisabled("Memory is off in this deployment. Set MEMORY_GRAPHITI_ENABLED=true.")
        credential = await self._services[Authenticator].authenticate(headers.get("authorization"))
        structlog.contextvars.bind_contextvars(agent_id=credential.agent_id)
        await self._services[RateLimiter].admit(credential)
        named = set(headers.getlist("x-group-id"))
        if len(named) > 1:
            raise InvalidGroupId("Send one X-Group-Id header.")
        caller = Caller(credential, next(iter(named), None))
        structlog.contextvars.bind_contextvars(group_id=caller.default_group_id)
        return caller
