"""What `LanguageModel` needs from a provider: one try at one question."""

from dataclasses import dataclass
from typing import Any, Protocol

from pydantic import BaseModel

from app.providers.retries import AttemptFailed


@dataclass(frozen=True, slots=True)
class Question:
    system: str
    user: str
    schema: type[BaseModel]
    max_tokens: int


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
