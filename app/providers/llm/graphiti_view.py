"""Our language model in the shape that Graphiti's steps call."""

from typing import Any, Protocol

from graphiti_core.llm_client.client import LLMClient, get_extraction_language_instruction
from graphiti_core.llm_client.config import LLMConfig
from graphiti_core.prompts.models import Message
from pydantic import BaseModel


class Ask(Protocol):
    async def __call__(
        self, system: str, user: str, schema: type[BaseModel], *, max_tokens: int | None
    ) -> BaseModel: ...


class GraphitiView(LLMClient):
    """Replaces Graphiti's own retries, which wait up to two minutes and ignore `Retry-After`."""

    def __init__(self, ask: Ask, model: str, max_tokens: int, system_note: str) -> None:
        super().__init__(LLMConfig(model=model, max_tokens=max_tokens))
        self._ask = ask
        self._system_note = system_note

    async def generate_response(
        self,
        messages: list[Message],
        response_model: type[BaseModel] | None = None,
        max_tokens: int | None = None,
        *_args: Any,
        **_options: Any,
    ) -> dict[str, Any]:
        if response_model is None:
            raise TypeError("Every call needs a response model, because every reply is validated.")
        system = "\n\n".join(message.content for message in messages if message.role == "system")
        user = "\n\n".join(message.content for message in messages if message.role != "system")
        system += f"{get_extraction_language_instruction()}\n\n{self._system_note}".rstrip()
        reply = await self._ask(system, user, response_model, max_tokens=max_tokens)
        return reply.model_dump()

    _generate_response = generate_response
