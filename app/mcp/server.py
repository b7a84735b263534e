"""The MCP server: the tools that a caller may use, and the agent guide."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

import structlog
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import BaseModel, ValidationError
from starlette.types import ASGIApp

from app.access.scopes import Caller
from app.api.problems import invalid_request
from app.api.services import Services
from app.domain.model.errors import NotFound, ServiceError
from app.domain.model.scope import Permission
from app.ingest.job_status import waiting_at_most
from app.mcp import results
from app.mcp.arguments import normalised
from app.mcp.catalog import TOOLS
from app.mcp.guide import AGENT_GUIDE, GUIDE_NAME, INSTRUCTIONS, SERVER_NAME
from app.mcp.schemas import input_schema
from app.mcp.tool import Tool
from app.telemetry.logs import describe

log = structlog.get_logger()

type _Context = ServerRequestContext[Any]

_GUIDE_SUMMARY = "When to consult long-term memory, how to investigate it, and how to read what it returns."


@asynccontextmanager
async def http_endpoint(services: Services, wait_seconds: float) -> AsyncIterator[ASGIApp]:
    """Serve streamable HTTP. A write that is not done after `wait_seconds` is answered with its job."""
    manager = StreamableHTTPSessionManager(
        _create_server(services, wait_seconds),
        stateless=True,  # Any replica can answer any request.
        json_response=True,
        # A page that rebinds its name to this host has no bearer credential, so any Host may be served.
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        max_request_body_size=sys.maxsize,  # The auth middleware applies the service's own limit.
    )
    async with manager.run():
        yield StreamableHTTPASGIApp(manager)


def _create_server(services: Services, wait_seconds: float) -> Server[Any]:
    toolbox = _Toolbox(services, wait_seconds)
    server: Server[Any] = Server(
        SERVER_NAME,
        version=version("memory-sidecar"),
        instructions=INSTRUCTIONS,
        on_list_tools=toolbox.list_tools,
        on_call_tool=toolbox.call_tool,
        on_list_prompts=_list_prompts,
        on_get_prompt=_get_prompt,
    )
    server.middleware.clear()  # The SDK's own spans can quote requests.
    return server


class _Toolbox:
    def __init__(self, services: Services, wait_seconds: float) -> None:
        self._wait_seconds = wait_seconds
        self._services = services
        self._tools = {tool.name: tool for tool in TOOLS}
        self._schemas = {tool.name: tool.arguments.model_json_schema() for tool in TOOLS}
        self._offers = {
            (tool.name, group_is_fixed): _offer(tool, group_is_fixed)
            for tool in TOOLS
            for group_is_fixed in (False, True)
        }

    async def list_tools(self, context: _Context, _params: object) -> types.ListToolsResult:
        caller = _caller(context)
        allowed = (tool for tool in TOOLS if tool.permission in caller.credential.scopes)
        group_is_fixed = caller.header_group_id is not None
        return types.ListToolsResult(tools=[self._offers[tool.name, group_is_fixed] for tool in allowed])

    async def call_tool(self, context: _Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            return results.success(await self._run(_caller(context), params.name, params.arguments or {}))
        except ServiceError as error:
            return results.failure_of(error)
        except Exception as error:  # The SDK would send its text, which may quote a query or a tenant.
            log.error("tool_crashed", tool=params.name, **describe(error))
            return results.failure_of(ServiceError("An internal error. The service's log has it."))

    async def _run(self, caller: Caller, name: str, arguments: dict[str, Any]) -> BaseModel:
        if (tool := self._tools.get(name)) is None:
            raise NotFound("There is no such tool. Call one of those that are listed.")
        caller.require(tool.permission)
        try:
            body = tool.arguments.model_validate(normalised(arguments, self._schemas[name]))
        except ValidationError as error:
            raise invalid_request(error.errors()) from None
        with waiting_at_most(self._wait_seconds):
            return await tool.call(self._services, caller, body)


def _caller(context: _Context) -> Caller:
    """The auth middleware has left it on the HTTP request."""
    request: Any = context.request
    caller: Caller = request.state.caller
    return caller


def _offer(tool: Tool[Any], group_is_fixed: bool) -> types.Tool:
    schema = input_schema(tool)
    if group_is_fixed:  # A model cannot drop the header, and sending both is refused.
        schema["properties"].pop("group_ids", None)
    hints = types.ToolAnnotations(read_only_hint=tool.permission is Permission.READ, open_world_hint=False)
    return types.Tool(name=tool.name, description=tool.description, input_schema=schema, annotations=hints)


async def _list_prompts(_context: _Context, _params: object) -> types.ListPromptsResult:
    return types.ListPromptsResult(prompts=[types.Prompt(name=GUIDE_NAME, description=_GUIDE_SUMMARY)])


async def _get_prompt(_context: _Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    if params.name != GUIDE_NAME:
        raise MCPError(types.INVALID_PARAMS, f"The only prompt is `{GUIDE_NAME}`.")
    message = types.PromptMessage(role="user", content=types.TextContent(text=AGENT_GUIDE))
    return types.GetPromptResult(description=_GUIDE_SUMMARY, messages=[message])
