"""Calls tools through the official MCP client."""

import json
from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from benchmarks.service import ADMIN_KEY


@asynccontextmanager
async def over_http(url, key=ADMIN_KEY, group_id=None, mode="auto"):
    headers = {"Authorization": f"Bearer {key}"} | ({"X-Group-Id": group_id} if group_id else {})
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


async def reply(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def problem(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return json.loads(result.content[0].text)


async def offered(client):
    return {tool.name: tool for tool in (await client.list_tools()).tools}
