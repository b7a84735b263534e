"""Which language model to call, and within which limits."""

from dataclasses import dataclass, field
from typing import Literal

type LlmProvider = Literal["openai", "anthropic", "gemini"]


@dataclass(frozen=True, slots=True, kw_only=True)
class LlmConfig:
    provider: LlmProvider = "openai"
    model: str
    # None means the provider's own service, which needs a key.
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    # For each attempt, not counting the wait for a free slot.
    timeout_seconds: float = 120.0
    max_concurrency: int = 4
    max_attempts: int = 3
    max_output_tokens: int = 4096
