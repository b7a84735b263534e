"""This module serves the tools at /mcp, and the metadata that tells their clients where to sign in."""

import asyncio
from contextlib import AsyncExitStack
from functools import partial
from importlib import import_module

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from app.access.protected_resource import METADATA_PATH, RESOURCE_PATHS, ProtectedResource
from app.api.services import Services
from app.mcp.tool import ToolSettings


class _ObservedRoute(Route):
    """Names itself to the request log and metrics, as FastAPI's routes do."""

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["route"] = self
        await super().handle(scope, receive, send)


class _LazyEndpoint:
    """It loads the MCP SDK at the first request, since that import takes a quarter of a start."""

    def __init__(self, services: Services, settings: ToolSettings) -> None:
        self._services = services
        self._settings = settings
        self._wanted = asyncio.Event()
        self._app: asyncio.Future[ASGIApp] = asyncio.get_running_loop().create_future()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._wanted.set()
        app = await asyncio.shield(self._app)
        await app(scope, receive, send)

    async def run(self) -> None:
        """Hold the SDK's task group until cancelled. One task must both enter and leave it."""
        await self._wanted.wait()
        try:
            await asyncio.to_thread(import_module, "app.mcp.server")
            from app.mcp.server import http_endpoint

            async with http_endpoint(self._services, self._settings) as app:
                self._app.set_result(app)
                await asyncio.Event().wait()
        except Exception as error:  # The requests that wait must not hang.
            self._app.set_exception(error)


def mount_mcp(app: FastAPI, services: Services, stack: AsyncExitStack, settings: ToolSettings) -> None:
    """Add the routes. This is called only while memory is enabled."""
    endpoint = _LazyEndpoint(services, settings)
    stack.callback(asyncio.create_task(endpoint.run()).cancel)
    app.router.routes.append(_ObservedRoute("/mcp", endpoint, methods=["POST"]))
    if ProtectedResource in services:
        for path in RESOURCE_PATHS:
            describe = partial(_describe, services[ProtectedResource], path)
            app.router.routes.append(_ObservedRoute(METADATA_PATH + path, describe, methods=["GET"]))


async def _describe(resource: ProtectedResource, path: str, request: Request) -> JSONResponse:
    return JSONResponse(resource.metadata(str(request.base_url), path))
