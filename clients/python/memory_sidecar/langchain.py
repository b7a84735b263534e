"""This middleware gives a LangChain or LangGraph agent long-term memory. It needs the extra `langchain`."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import wraps
from typing import Any

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables import ensure_config
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.runtime import Runtime

from memory_sidecar.agents import AgentMemory, Conversation
from memory_sidecar.inputs import ChatMessage


class MemoryMiddleware(AgentMiddleware[AgentState[Any], Any, Any]):
    """Adds context to each model call, stores each finished turn, and offers the tools.

    The user and the session are `user_id` and `thread_id` in the run's `configurable`.
    """

    def __init__(self, memory: AgentMemory | None = None) -> None:
        self._memory = memory or AgentMemory()
        self.tools = [self._tool(function) for function in self._memory.conversation("anyone").tools]

    def context(self, messages: Sequence[BaseMessage]) -> str:
        """Return the context for the user's latest words. A node of your own graph may call this."""
        said = (message.text for message in _last_turn(messages) if isinstance(message, HumanMessage))
        return self._conversation().context("\n".join(said))

    def store(self, messages: Sequence[BaseMessage]) -> None:
        """Store the user's latest words and the answers to them. A node of your own graph may call this."""
        self._conversation().store([_chat_message(message) for message in _last_turn(messages)])

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._with_context(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await handler(await asyncio.to_thread(self._with_context, request))

    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        self.store(state["messages"])

    async def aafter_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        await asyncio.to_thread(self.store, state["messages"])

    def _with_context(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        if not (context := self.context(request.messages)):
            return request
        own = request.system_message or SystemMessage("")
        content: str | list[Any]
        if isinstance(own.content, str):
            content = f"{own.content}\n\n{context}".lstrip()
        else:  # Its blocks may carry cache settings.
            content = [*own.content, {"type": "text", "text": context}]
        return request.override(system_message=own.model_copy(update={"content": content}))

    def _conversation(self) -> Conversation:
        run = ensure_config().get("configurable", {})
        return self._memory.conversation(
            *(None if run.get(name) is None else str(run[name]) for name in ("user_id", "thread_id"))
        )

    def _tool(self, described: Callable[..., str]) -> BaseTool:
        @wraps(described)
        def call(**arguments: Any) -> str:
            (tool,) = (tool for tool in self._conversation().tools if tool.__name__ == described.__name__)
            return tool(**arguments)

        return StructuredTool.from_function(call, parse_docstring=True)


def _last_turn(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """Return the user's last run of messages, and the assistant's after it."""
    turn: list[BaseMessage] = []
    for message in reversed(messages):
        # Other middleware writes its summaries as the user, and marks them.
        if isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs:
            turn.append(message)
        elif turn and isinstance(turn[-1], HumanMessage):
            break
        elif isinstance(message, AIMessage):
            turn.append(message)
    return turn[::-1]


def _chat_message(message: BaseMessage) -> ChatMessage:
    is_user = isinstance(message, HumanMessage)
    return {
        "role": "user" if is_user else "assistant",
        "content": str(message.text),
        "name": message.name or None,
    }
