"""What `LanguageModel` needs from a provider: one try at one question."""

import json
from dataclasses import dataclass
from typing import Any, Protocol

from pydantic import BaseModel

from app.providers.retries import AttemptFailed, invalid_reply


@dataclass(frozen=True, slots=True)
class Question:
    system: str
    user: str
    schema: type[BaseModel]
    max_tokens: int

    @property
    def system_with_schema(self) -> str:
        """Spell the schema out, since some servers take one in the request and never show the model."""
        schema = json.dumps(self.schema.model_json_schema())
        return f"{self.system}\n\nReply with one JSON object that fits this schema:\n{schema}"


@dataclass(slots=True)
class Tokens:
    """Filled in as soon as a reply arrives, because an unusable reply is paid for too."""

    input: int = 0
    output: int = 0

    def record(self, input_tokens: object, output_tokens: object) -> None:
        self.input = input_tokens if isinstance(input_tokens, int) and input_tokens > 0 else 0
        self.output = output_tokens if isinstance(output_tokens, int) and output_tokens > 0 else 0


class Backend(Protocol):
    async def complete(self, question: Question, tokens: Tokens) -> Any:
        """The reply as decoded JSON, not yet validated. Raises `AttemptFailed` and never retries."""

    async def close(self) -> None: ...


def cut_off() -> AttemptFailed:
    return AttemptFailed("cut_off", "its reply was cut off at the output token limit")


def declined() -> AttemptFailed:
    return AttemptFailed("refused", "it declined to answer", retryable=False)


def json_object_in(text: str) -> Any:
    """Decode a reply's object. Local models wrap it in code fences, or think aloud before it."""
    if text.lstrip().startswith("<think>"):
        text = text.partition("</think>")[2]
    try:
        return json.loads(text[text.index("{") : text.rindex("}") + 1])
    except (ValueError, RecursionError):
        raise invalid_reply() from None
