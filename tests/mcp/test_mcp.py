import json
import socket
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from mcp import Client, MCPError, StdioServerParameters

from app.mcp.catalog import TOOLS
from app.mcp.guide import AGENT_GUIDE
from app.mcp.schemas import input_schema
from benchmarks.service import ADMIN_KEY
from tests.support.mcp_client import offered, over_http, problem, reply
from tests.support.memory import ok, refused, triple

PROJECT = Path(__file__).parents[2]
ROUTES = {
    "search_longterm_memory": "/v1/search",
    "expand_longterm_memory_graph": "/v1/expand",
    "search_longterm_memory_structure": "/v1/structure",
    "analyze_longterm_memory_subgraph": "/v1/subgraph",
    "open_longterm_memory_evidence": "/v1/evidence",
    "search_memory": "/v1/facts/search",
}
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def over_stdio(url, key=ADMIN_KEY, group_id=None, mode="auto"):
    arguments = ["-m", "app", "mcp", "--url", url, *(["--group", group_id] if group_id else [])]
    command = StdioServerParameters(
        command=sys.executable, args=arguments, env={"MEMORY_KEY": key}, cwd=PROJECT
    )
    return Client(command, mode=mode)


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("connect", [over_http, over_stdio])
async def test_the_tools_answer_as_rest_does_without_nulls(service, memory, connect, mode):
    async with connect(service.url, group_id=memory.group_id, mode=mode) as client:
        tools = await offered(client)
        assert set(tools) >= {*ROUTES, "create_longterm_memory"}
        job = await reply(client, "create_longterm_memory", content="Zoë Adler manages Northwind Freight.")
        assert job["status"] == "done"
        seeds = {"seed_uuids": [job["nodes"][0]["uuid"]]}
        calls = [
            {"queries": ["Northwind Freight"], "include_profiles": True},
            seeds,
            {"rankings": [{"metric": "relation_count"}]},
            seeds,
            {"edge_uuids": [job["edges"][0]["uuid"]]},
            {"query": "Who manages Northwind Freight?"},
        ]
        for (name, path), arguments in zip(ROUTES.items(), calls, strict=True):
            jsonschema.validate(arguments, tools[name].input_schema)
            found = await reply(client, name, **arguments)
            assert found == without_nulls(memory.post(path, **arguments))
            assert "Northwind Freight" in str(found)
        bad_depth = await problem(client, "expand_longterm_memory_graph", **seeds, depth=3)
        assert bad_depth["code"] == "invalid_request" and "depth" in bad_depth["detail"]
        (prompt,) = (await client.list_prompts()).prompts
        assert (await client.get_prompt(prompt.name)).messages[0].content.text == AGENT_GUIDE
        assert prompt.name in client.instructions
        with pytest.raises(MCPError, match=prompt.name):
            await client.get_prompt("unknown")


async def test_a_caller_is_offered_and_allowed_only_what_its_scopes_permit(service, memory):
    reader, writer = (service.new_key([memory.group_id], [scope]) for scope in ("read", "write"))
    async with over_http(service.url, reader) as client:
        tools = await offered(client)
        assert set(ROUTES) <= set(tools) and "create_longterm_memory" not in tools
        assert all(tools[name].annotations.read_only_hint for name in ROUTES)
        assert (await problem(client, "create_longterm_memory", content="x"))["code"] == "forbidden"
        assert (await problem(client, "search_memory", query="x", group_ids=["other"]))["code"] == "forbidden"
    async with over_http(service.url, writer) as client:
        assert list(await offered(client)) == [tool.name for tool in TOOLS if tool.permission == "write"]
        assert (await problem(client, "search_memory", query="x"))["code"] == "forbidden"
        rule = await problem(client, "create_longterm_memory", content="Pay by card.", source="approved_rule")
        assert rule["code"] == "forbidden"
        job = await reply(client, "create_longterm_memory", content="Dana manages Acme.")
        assert (job["status"], job["edges"]) == ("done", [])


async def test_groups_are_named_by_the_header_or_by_the_model(service, memory):
    memory.add_fact(triple("Dana", "MANAGES", "Acme"))
    async with over_http(service.url) as client:
        assert "group_ids" in (await offered(client))["search_memory"].input_schema["properties"]
        assert (await problem(client, "search_memory", query="Dana"))["code"] == "missing_group_context"
        assert (await reply(client, "search_memory", query="Dana", group_ids=[memory.group_id]))["facts"]
    async with over_http(service.url, group_id=memory.group_id) as client:
        assert "group_ids" not in (await offered(client))["search_memory"].input_schema["properties"]
        assert (await problem(client, "forget_everything"))["code"] == "not_found"
        edited = await problem(client, "expand_longterm_memory_graph", seed_uuids=["a"], cursor="edited")
        assert edited["code"] == "invalid_cursor"


async def test_a_model_is_told_the_groups_that_it_may_read_and_offered_no_write_to_them(service, new_memory):
    own, shared = new_memory(), new_memory()
    shared.add_fact("Pay by card.", source="approved_rule", pinned=True)
    key = service.new_key([own.group_id], ["read", "write"], read_groups=[shared.group_id])
    async with over_http(service.url, key, own.group_id) as client:
        told = (await offered(client))["search_memory"].input_schema["properties"]["group_ids"]["description"]
        both = [own.group_id, shared.group_id]
        assert ", ".join(both) in told
        found = await reply(client, "search_memory", query="lunch", group_ids=both, detail="compact")
        assert [fact["group_id"] for fact in found["facts"]] == [shared.group_id]
    async with over_http(service.url, key, shared.group_id) as client:
        assert "create_longterm_memory" not in await offered(client)


async def test_a_retry_over_mcp_matches_the_same_episode_over_rest(service, memory):
    job = memory.add("Dana manages Acme.", external_id="note-1")
    async with over_http(service.url, group_id=memory.group_id) as client:
        body = {"content": "Dana manages Acme.", "external_id": "note-1", "wait": False}
        assert (await reply(client, "create_longterm_memory", **body))["uuid"] == job["uuid"]


async def test_empty_optional_arguments_are_absent_and_lists_may_come_as_json_strings(service, memory):
    async with over_http(service.url, group_id=memory.group_id) as client:
        stated = json.dumps([triple("Dana", "MANAGES", "Acme", valid_at="", subject_labels='["Person"]')])
        blanks = {"reference_time": "", "external_id": "", "source": None, "tags": "[]"}
        job = await reply(client, "create_longterm_memory", content="[1]", external_facts=stated, **blanks)
        await reply(client, "search_memory", query='["a text"]', as_of="", group_ids=[], tags="")
        memory.add("Dana manages Acme.")  # Jobs run in order, so the first is done too.
        assert memory.get(f"/v1/episodes/{job['episode_uuid']}")["content"] == "[1]"
        found = await reply(client, "search_longterm_memory", queries='["Dana", "Acme"]')
        assert found == without_nulls(memory.post("/v1/search", queries=["Dana", "Acme"]))
        for tool, wrong in (
            ("search_memory", {"query": ""}),
            ("search_longterm_memory", {"queries": "[Dana"}),
        ):
            assert (await problem(client, tool, **wrong))["detail"].startswith(next(iter(wrong)))

        await reply(client, "answer_from_longterm_memory", query="Who manages Acme?", session_id=None)
        assert memory.all("/v1/sessions") == []


def test_without_an_issuer_there_is_no_oauth_metadata(service):
    refused(service.client(key=None).get("/.well-known/oauth-protected-resource/mcp"), 404, "not_found")


def test_the_endpoint_needs_no_session_or_known_host(service):
    headers = {"Accept": "application/json, text/event-stream", "Host": "memory.example"}
    response = service.client().post("/mcp", json=LIST_TOOLS, headers=headers)
    assert len(ok(response)["result"]["tools"]) == len(TOOLS)
    assert "mcp-session-id" not in response.headers
    refused(service.client().get("/mcp"), 405, "method_not_allowed")
    assert 'route="/mcp"' in service.client().get("/metrics").text


async def test_the_bridge_says_why_the_service_cannot_be_used(service):
    async with over_stdio(service.url, "a-wrong-key") as client:
        assert (await problem(client, "search_memory", query="x"))["code"] == "unauthenticated"
        with pytest.raises(MCPError, match="unauthenticated"):
            await client.list_tools()
    with socket.socket() as silent:  # Bound, so nothing else can be there, and not listening.
        silent.bind(("127.0.0.1", 0))
        async with over_stdio(f"http://127.0.0.1:{silent.getsockname()[1]}") as client:
            assert (await problem(client, "search_memory", query="x"))["code"] == "backend_unavailable"


@pytest.mark.parametrize(("option", "value"), [("--url", "memory"), ("--key", "clé"), ("--group", "a b")])
def test_the_bridge_refuses_a_bad_option(service, option, value):
    command = [sys.executable, "-m", "app", "mcp", "--url", service.url, "--key", "key", option, value]
    done = subprocess.run(command, cwd=PROJECT, input="", capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (1, "") and option in done.stderr


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.name)
def test_input_schemas_are_self_contained(tool):
    schema = input_schema(tool)
    jsonschema.Draft202012Validator.check_schema(schema)
    assert set(schema["properties"]) == set(tool.arguments.model_fields)
    assert not any(word in json.dumps(schema) for word in ("$ref", "$defs", '"null"'))


def test_the_docs_hold_the_packaged_guide_and_name_every_tool():
    assert AGENT_GUIDE in (PROJECT / "docs/agent-guide.md").read_text()
    reference = (PROJECT / "docs/graph-tools.md").read_text()
    assert [tool.name for tool in TOOLS if f"`{tool.name}`" not in reference] == []
