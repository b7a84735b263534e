"""Serves the tools at /mcp, and the metadata that tells their clients where to sign in."""

import sys
from contextlib import AsyncExitStack
from functools import partial

from fastapi import FastAPI
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from app.access.protected_resource import METADATA_PATH, RESOURCE_PATHS, ProtectedResource
from app.api.services import Services
from app.mcp.server import create_server


class _ObservedRoute(Route):
    """Names itself to the request log and metrics, as FastAPI's routes do."""

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["route"] = self
        await super().handle(scope, receive, send)


async def mount_mcp(app: FastAPI, services: Services, stack: AsyncExitStack) -> None:
    """Called only while memory is enabled."""
    manager = StreamableHTTPSessionManager(
        create_server(services),
        stateless=True,  # Any replica can answer any request.
        json_response=True,
        # A page that rebinds its name to this host has no bearer credential, so any Host may be served.
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        max_request_body_size=sys.maxsize,  # The auth middleware applies the service's own limit.
    )
    await stack.enter_async_context(manager.run())
    app.router.routes.append(_ObservedRoute("/mcp", StreamableHTTPASGIApp(manager), methods=["POST"]))
    if ProtectedResource in services:
        for path in RESOURCE_PATHS:
            describe = partial(_describe, services[ProtectedResource], path)
            app.router.routes.append(_ObservedRoute(METADATA_PATH + path, describe, methods=["GET"]))


async def _describe(resource: ProtectedResource, path: str, request: Request) -> JSONResponse:
    return JSONResponse(resource.metadata(str(request.base_url), path))
