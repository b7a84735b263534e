"""Recall, answers, their sessions and the reranker."""

from pydantic import BaseModel, Field, SecretStr

from app.settings.core import WebUrl


class AnswerSettings(BaseModel):
    tokenizer: str = "openai-community/gpt2"
    min_similarity: float = Field(default=0.3, ge=-1, le=1)
    recall_cache_ttl_seconds: int = Field(default=60, ge=0)
    recall_cache_entries: int = Field(default=2_000, ge=1)
    answer_prompt_tokens: int = Field(default=2_000, ge=200)

    session_ttl_seconds: int = Field(default=7 * 24 * 3600, ge=1, le=10 * 365 * 24 * 3600)
    session_max_turns: int = Field(default=50, ge=1, le=1_000)
    max_sessions_per_user: int = Field(default=1_000, ge=1)

    reranker_model: str | None = None
    reranker_model_file: str = "onnx/model.onnx"
    reranker_base_url: WebUrl | None = None
    reranker_api_key: SecretStr | None = None
    reranker_timeout_seconds: float = Field(default=30, gt=0)
