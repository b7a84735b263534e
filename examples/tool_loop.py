"""An agent that consults memory by function calling: `python -m examples.tool_loop [QUESTION]`.

`--definitions` prints the function definitions, for an agent in another language, and needs no model.
"""

import argparse
import json

import httpx

from app.mcp.catalog import TOOLS
from app.mcp.guide import AGENT_GUIDE
from app.mcp.schemas import input_schema
from examples.chat_model import ChatModel
from examples.connect import Json, connect
from examples.incident import episodes

MAX_ROUNDS = 12
ROUTES = {
    "search_longterm_memory": "/v1/search",
    "expand_longterm_memory_graph": "/v1/expand",
    "search_longterm_memory_structure": "/v1/structure",
    "analyze_longterm_memory_subgraph": "/v1/subgraph",
    "open_longterm_memory_evidence": "/v1/evidence",
    "search_memory": "/v1/facts/search",
    "create_longterm_memory": "/v1/episodes",
}
# Each schema is that of the route's own request model.
DEFINITIONS = [
    {
        "type": "function",
        "function": {"name": tool.name, "description": tool.description, "parameters": input_schema(tool)},
    }
    for tool in TOOLS
    if tool.name in ROUTES
]


def call_tool(memory: httpx.Client, name: str, arguments: str) -> str:
    """A mistake goes back to the model as the result, so that it can correct its call."""
    try:
        route, body = ROUTES[name], dict(json.loads(arguments))
    except (KeyError, TypeError, ValueError):
        return json.dumps({"detail": f"Call one of {', '.join(ROUTES)}, with a JSON object."})
    params = {"wait": body.pop("wait", True)} if name == "create_longterm_memory" else None
    return memory.post(route, json=body, params=params).text


def answer(model: ChatModel, memory: httpx.Client, question: str) -> str:
    messages: list[Json] = [{"role": "system", "content": AGENT_GUIDE}, {"role": "user", "content": question}]
    for _ in range(MAX_ROUNDS):
        messages.append(reply := model.reply(messages, tools=DEFINITIONS))
        if not reply.get("tool_calls"):
            return str(reply["content"])
        for call in reply["tool_calls"]:
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            print(f"-> {name} {arguments}")
            result = call_tool(memory, name, arguments)
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return f"The model gave no answer in {MAX_ROUNDS} rounds."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", nargs="?", default="Why does checkout keep failing?")
    parser.add_argument("--definitions", action="store_true")
    options = parser.parse_args()
    if options.definitions:
        print(json.dumps(DEFINITIONS, indent=2))
        return
    model = ChatModel()
    # A real agent gets a key with `read` and `write` only, so that it cannot approve what it writes.
    with connect("demo-tool-loop") as memory:
        memory.post("/v1/episodes/bulk?wait=true", json={"episodes": episodes()}).raise_for_status()
        print(answer(model, memory, options.question))


if __name__ == "__main__":
    main()
