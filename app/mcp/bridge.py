"""An MCP server on standard input and output that passes each request on to a running service."""

from importlib.metadata import version
from typing import Any

import httpx
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from app.domain.model.errors import BackendUnavailable
from app.mcp import results
from app.mcp.guide import INSTRUCTIONS, SERVER_NAME

# An answer may wait minutes for a language model.
_TIMEOUT = httpx.Timeout(300, connect=10)


class _Refused(MCPError):
    """The service was not reached, or turned the request away before any tool ran."""

    def __init__(self, problem_code: str, detail: str, retry_after_seconds: int | None = None) -> None:
        super().__init__(types.INTERNAL_ERROR, f"{problem_code}: {detail}")
        self.as_result = results.failure(problem_code, detail, retry_after_seconds)


class _Relay:
    """The service is stateless, so each request stands alone, and the bridge outlives its restarts."""

    def __init__(self, client: httpx.AsyncClient, endpoint: str) -> None:
        self._client = client
        self._endpoint = endpoint

    async def list_tools(self, _context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate(await self._ask("tools/list"))

    async def call_tool(self, _context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            result = await self._ask("tools/call", name=params.name, arguments=params.arguments or {})
        except _Refused as refusal:
            return refusal.as_result
        return types.CallToolResult.model_validate(result)

    async def list_prompts(self, _context: object, _params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult.model_validate(await self._ask("prompts/list"))

    async def get_prompt(
        self, _context: object, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        return types.GetPromptResult.model_validate(await self._ask("prompts/get", name=params.name))

    async def _ask(self, method: str, **params: object) -> object:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        try:
            response = await self._client.post(self._endpoint, json=request)
        except httpx.RequestError as error:
            detail = (
                f"The memory service did not answer ({type(error).__name__}). Check that it runs at --url."
            )
            raise _Refused(BackendUnavailable.code, detail) from None
        match _json_or_none(response):
            case {"result": result}:
                return result
            case {"error": {"code": int(code), "message": str(message)}}:
                raise MCPError(code, message)
            case {"code": str(problem_code), "detail": str(detail)}:
                wait = response.headers.get("retry-after", "")
                raise _Refused(problem_code, detail, int(wait) if wait.isdecimal() else None)
        detail = f"The reply (HTTP {response.status_code}) is not from memory-sidecar. Check --url."
        raise _Refused(BackendUnavailable.code, detail)


def _json_or_none(response: httpx.Response) -> object:
    try:
        return response.json()
    except ValueError:
        return None


async def run_bridge(url: str, key: str, group_id: str | None) -> None:
    """Returns when the client closes standard input."""
    headers = {"Authorization": f"Bearer {key}", "Accept": "application/json, text/event-stream"}
    if group_id:
        headers["X-Group-Id"] = group_id
    async with httpx.AsyncClient(headers=headers, timeout=_TIMEOUT) as client, stdio_server() as streams:
        relay = _Relay(client, url.rstrip("/").removesuffix("/mcp") + "/mcp")
        server: Server[Any] = Server(
            SERVER_NAME,
            version=version("memory-sidecar"),
            instructions=INSTRUCTIONS,
            on_list_tools=relay.list_tools,
            on_call_tool=relay.call_tool,
            on_list_prompts=relay.list_prompts,
            on_get_prompt=relay.get_prompt,
        )
        incoming, outgoing = streams
        await server.run(incoming, outgoing, server.create_initialization_options())
