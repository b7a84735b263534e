"""A chat that remembers without tools: `python -m examples.chat_loop`, then one message to a line.

Each turn recalls into the system prompt, asks the model, and stores what the user said.
No history is sent, so whatever the model knows of earlier turns comes from memory.
"""

import sys

import httpx

from examples.chat_model import ChatModel
from examples.connect import connect

USER = "Robin"


def turn(model: ChatModel, memory: httpx.Client, said: str) -> str:
    recalled = memory.post("/v1/recall", json={"query": said, "token_budget": 600}).raise_for_status().json()
    system = f"You are talking to {USER}.\n\n{recalled['system_prompt']}"
    reply = model.reply([{"role": "system", "content": system}, {"role": "user", "content": said}])
    episode = {"content": said, "kind": "message", "speaker": USER}
    memory.post("/v1/episodes?wait=true", json=episode).raise_for_status()
    return str(reply["content"])


def main() -> None:
    model = ChatModel()
    with connect("demo-chat") as memory:
        print("Type a message. Ctrl-D ends the chat.", file=sys.stderr)
        for said in filter(None, map(str.strip, sys.stdin)):
            print(turn(model, memory, said))


if __name__ == "__main__":
    main()
