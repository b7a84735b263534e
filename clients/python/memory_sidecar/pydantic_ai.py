"""This capability gives a Pydantic AI agent long-term memory. It needs the extra `pydantic-ai`."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic_ai import AgentRunResult, FunctionToolset, RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelMessage, TextContent, TextPart, UserPromptPart

from memory_sidecar.agents import AgentMemory, Conversation
from memory_sidecar.inputs import ChatMessage


@dataclass
class MemoryCapability(AbstractCapability[Any]):
    """Adds context to each model call, stores each finished run, and offers the tools.

    The user and the session are the run's `user_id` and `conversation_id`.
    """

    memory: AgentMemory = field(default_factory=AgentMemory)

    def get_instructions(self) -> Callable[[RunContext[Any]], str]:
        # Pydantic AI runs plain functions in a thread.
        def context(run: RunContext[Any]) -> str:
            said = _text(run.prompt) if run.prompt else _last_prompt(run.messages)
            return self._conversation(run).context(said)

        return context

    def get_toolset(self) -> Callable[[RunContext[Any]], FunctionToolset[Any]]:
        return lambda run: FunctionToolset(self._conversation(run).tools)

    async def after_run(self, ctx: RunContext[Any], *, result: AgentRunResult[Any]) -> AgentRunResult[Any]:
        await asyncio.to_thread(self._conversation(ctx).store, list(_chat_messages(result.new_messages())))
        return result

    def _conversation(self, run: RunContext[Any]) -> Conversation:
        return self.memory.conversation(run.user_id, run.conversation_id)


def _text(content: str | Sequence[object]) -> str:
    parts = [content] if isinstance(content, str) else content
    texts = (part.content if isinstance(part, TextContent) else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str))


def _chat_messages(messages: Sequence[ModelMessage]) -> Iterator[ChatMessage]:
    for message in messages:
        # A tool can return content in the user's name, which travels in the request with its result.
        answers_tool = any(part.part_kind == "tool-return" for part in message.parts)
        for part in message.parts:
            if isinstance(part, UserPromptPart) and not answers_tool:
                yield {"role": "user", "content": _text(part.content)}
            elif isinstance(part, TextPart):
                yield {"role": "assistant", "content": part.content}


def _last_prompt(messages: Sequence[ModelMessage]) -> str:
    prompts = [message["content"] for message in _chat_messages(messages) if message["role"] == "user"]
    return str(prompts[-1]) if prompts else ""
