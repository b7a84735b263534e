"""The examples, as a user starts them, with a scripted model."""

import io
import json

import pytest

from benchmarks.service import ADMIN_KEY
from examples import chat_loop, tool_loop
from tests.support.scripted_llm import Fault, ScriptedLlm


@pytest.fixture
def llm(service, monkeypatch):
    with ScriptedLlm() as scripted:
        variables = {
            "URL": service.url,
            "KEY": ADMIN_KEY,
            "LLM_BASE_URL": scripted.base_url,
            "LLM_MODEL": "m",
        }
        for name, value in variables.items():
            monkeypatch.setenv(f"MEMORY_{name}", value)
        monkeypatch.setattr("sys.argv", ["example"])
        yield scripted


def says(**message):
    return Fault(body=json.dumps({"choices": [{"message": {"role": "assistant", "content": "", **message}}]}))


def calls(name, **arguments):
    return says(tool_calls=[{"id": name, "function": {"name": name, "arguments": json.dumps(arguments)}}])


def investigate(request):
    """Each step is built from the result of the one before, so the answer can only come from memory."""
    last = request.body["messages"][-1]
    result = json.loads(last["content"]) if last["role"] == "tool" else {}
    match last.get("tool_call_id"), result.get("code"):
        case None, _:
            return calls("guess_longterm_memory")
        case "guess_longterm_memory", _:
            return calls("search_longterm_memory", query="Session Cache")
        case "search_longterm_memory", "invalid_request":
            return calls("search_longterm_memory", queries=["Session Cache"])
        case "search_longterm_memory", _:
            entity = next(match for match in result["results"][0]["matches"] if match["kind"] == "entity")
            return calls(
                "expand_longterm_memory_graph", seed_uuids=[entity["uuid"]], edge_types=["TRACED_TO"]
            )
        case "expand_longterm_memory_graph", _:
            return calls(
                "open_longterm_memory_evidence", edge_uuids=[edge["uuid"] for edge in result["edges"]]
            )
    return says(content=" ".join(item["episodes"][0]["excerpt"] for item in result["evidence"]))


def test_the_tool_loop_recovers_from_wrong_calls_and_reaches_the_evidence(llm, capsys):
    llm.reply(None, investigate)
    tool_loop.main()
    assert "Nobody has raised that limit since February." in capsys.readouterr().out
    assert {tool["function"]["name"] for tool in llm.requests[0].body["tools"]} == tool_loop.ROUTES.keys()
    assert len(llm.requests) == 6


def test_each_definition_has_the_fields_of_its_route(service):
    with service.client() as http:
        document = http.get("/openapi.json").json()
    functions = {tool["function"]["name"]: tool["function"] for tool in tool_loop.DEFINITIONS}
    for name, route in tool_loop.ROUTES.items():
        reference = document["paths"][route]["post"]["requestBody"]["content"]["application/json"]["schema"]
        schema = document["components"]["schemas"][reference["$ref"].rpartition("/")[2]]
        assert functions[name]["parameters"]["properties"].keys() - {"wait"} == schema["properties"].keys()


def test_a_model_can_write_with_the_tool(memory):
    arguments = json.dumps({"content": "Dana manages Acme.", "wait": True})
    assert (
        json.loads(tool_loop.call_tool(memory.http, "create_longterm_memory", arguments))["status"] == "done"
    )


def test_the_chat_loop_puts_an_earlier_turn_in_the_prompt(llm, monkeypatch):
    llm.reply(None, says(content="I see."))
    monkeypatch.setattr("sys.stdin", io.StringIO("I live in Oslo.\n\nWhere does Robin live?\n"))
    chat_loop.main()
    assert ["Oslo" in request.body["messages"][0]["content"] for request in llm.requests] == [False, True]
