"""The MCP server offers the tools that a caller may use, and the agent guide."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from typing import Any

import structlog
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import ValidationError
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
from app.mcp.compact.fitting import as_text
from app.mcp.compact.replies import ReplyOptions, compact_reply
from app.mcp.guide import AGENT_GUIDE, GUIDE_NAME, INSTRUCTIONS, SERVER_NAME
from app.mcp.schemas import input_schema, plain_schema
from app.mcp.tool import Tool, ToolSettings
from app.telemetry.logs import describe

log = structlog.get_logger()

type _Context = ServerRequestContext[Any]

_GUIDE_SUMMARY = "When to consult long-term memory, how to investigate it, and how to read what it returns."


@asynccontextmanager
async def http_endpoint(services: Services, settings: ToolSettings) -> AsyncIterator[ASGIApp]:
    """Serve streamable HTTP."""
    manager = StreamableHTTPSessionManager(
        _create_server(services, settings),
        stateless=True,  # Any replica can answer any request.
        json_response=True,
        # A page that rebinds its name to this host has no bearer credential, so any Host may be served.
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        max_request_body_size=sys.maxsize,  # The auth middleware applies the service's own limit.
    )
    async with manager.run():
        yield StreamableHTTPASGIApp(manager)


def _create_server(services: Services, settings: ToolSettings) -> Server[Any]:
    toolbox = _Toolbox(services, settings)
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
    def __init__(self, services: Services, settings: ToolSettings) -> None:
        self._settings = settings
        self._services = services
        self._tools = {tool.name: tool for tool in TOOLS}
        self._schemas = {tool.name: tool.arguments.model_json_schema() for tool in TOOLS}
        self._options_schema = ReplyOptions.model_json_schema()
        self._offers = [(tool.permission, _offer(tool)) for tool in TOOLS]

    async def list_tools(self, context: _Context, _params: object) -> types.ListToolsResult:
        caller = _caller(context)
        allowed = (offer for permission, offer in self._offers if caller.holds(permission))
        return types.ListToolsResult(tools=[_with_groups_of(caller, offer) for offer in allowed])

    async def call_tool(self, context: _Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            return results.success(await self._run(_caller(context), params.name, params.arguments or {}))
        except ServiceError as error:
            return results.failure_of(error)
        except Exception as error:  # The SDK would send its text, which may quote a query or a tenant.
            log.error("tool_crashed", tool=params.name, **describe(error))
            return results.failure_of(ServiceError("An internal error. The service's log has it."))

    async def _run(self, caller: Caller, name: str, arguments: dict[str, Any]) -> str:
        """Run a tool, and return its reply as JSON."""
        if (tool := self._tools.get(name)) is None:
            raise NotFound("There is no such tool. Call one of those that are listed.")
        caller.require(tool.permission)
        own = dict(arguments)
        shared = {field: own.pop(field) for field in ReplyOptions.model_fields if field in own}
        try:
            options = ReplyOptions.model_validate(normalised(shared, self._options_schema))
            body = tool.arguments.model_validate(normalised(own, self._schemas[name]))
        except ValidationError as error:
            raise invalid_request(error.errors()) from None
        call = partial(tool.call, self._services, caller)
        with waiting_at_most(self._settings.wait_seconds):
            if options.is_compact(self._settings.detail):
                return as_text(await compact_reply(call, body, options.max_chars))
            return (await call(body)).model_dump_json(exclude_none=True)


def _caller(context: _Context) -> Caller:
    """The auth middleware has left it on the HTTP request."""
    request: Any = context.request
    caller: Caller = request.state.caller
    return caller


def _with_groups_of(caller: Caller, offer: types.Tool) -> types.Tool:
    """Fit a tool's `group_ids` to the caller, since a model can neither drop a header nor guess a group."""
    fields = dict(offer.input_schema["properties"])
    if "group_ids" in fields and caller.credential.read_groups:
        names = dict.fromkeys(filter(None, [caller.default_group_id, *caller.credential.read_groups]))
        description = f"Groups to read together. Your groups: {', '.join(names)}."
        fields["group_ids"] = fields["group_ids"] | {"description": description}
    elif caller.header_group_id is not None:
        fields.pop("group_ids", None)
    return offer.model_copy(update={"input_schema": offer.input_schema | {"properties": fields}})


def _offer(tool: Tool[Any]) -> types.Tool:
    schema = input_schema(tool)
    schema["properties"] |= plain_schema(ReplyOptions)["properties"]
    hints = types.ToolAnnotations(read_only_hint=tool.permission is Permission.READ, open_world_hint=False)
    return types.Tool(name=tool.name, description=tool.description, input_schema=schema, annotations=hints)


async def _list_prompts(_context: _Context, _params: object) -> types.ListPromptsResult:
    return types.ListPromptsResult(prompts=[types.Prompt(name=GUIDE_NAME, description=_GUIDE_SUMMARY)])


async def _get_prompt(_context: _Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    if params.name != GUIDE_NAME:
        raise MCPError(types.INVALID_PARAMS, f"The only prompt is `{GUIDE_NAME}`.")
    message = types.PromptMessage(role="user", content=types.TextContent(text=AGENT_GUIDE))
    return types.GetPromptResult(description=_GUIDE_SUMMARY, messages=[message])
