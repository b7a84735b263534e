from tests.answers.company import COMPANY, TWO_HOPS, ask
from tests.support.memory import ok


def call(memory, name, **arguments):
    request = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": name, "arguments": arguments},
    }
    headers = {"Accept": "application/json, text/event-stream"}
    return ok(memory.http.post("/mcp", json=request, headers=headers))["result"]


def test_the_tools_reply_as_the_routes_do(memory):
    memory.add_facts(*COMPANY)
    recalled = call(memory, "recall_longterm_memory", query="Where does Dana work?")["structuredContent"]
    assert "Dana works in Lisbon." in recalled["system_prompt"]
    assert (
        recalled["system_prompt"] == memory.post("/v1/recall", query="Where does Dana work?")["system_prompt"]
    )
    answered = call(memory, "answer_from_longterm_memory", query=TWO_HOPS, session_id="tool")
    assert answered["structuredContent"] == ask(memory, TWO_HOPS, session_id=None)
    assert memory.get("/v1/sessions/tool")["turns"][0]["query"] == TWO_HOPS


def test_the_answer_tool_cannot_name_another_user(memory):
    result = call(
        memory.as_agent("read", user_id="ann"), "answer_from_longterm_memory", query="x", user_id="bob"
    )
    assert result["isError"]
    assert "forbidden" in result["content"][0]["text"]
