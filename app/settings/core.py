"""The store, access, models and limits."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, SecretStr, StringConstraints, model_validator

from app.settings.data_folder import DEFAULT_DATA_DIR

WebUrl = Annotated[str, StringConstraints(pattern=r"^https?://[^/\s]+\S*$")]
_STORE_SCHEMES = (
    "redis://",
    "rediss://",
    "falkor://",
    "falkors://",
    "unix://",
    "redis+sentinel://",
    "rediss+sentinel://",
)


class CoreSettings(BaseModel):
    graphiti_enabled: bool = False
    data_dir: Path = DEFAULT_DATA_DIR
    falkordb_url: SecretStr | None = None
    store_read_timeout_seconds: float = Field(10, gt=0)
    store_write_timeout_seconds: float = Field(120, gt=0)
    store_max_memory_bytes: int | None = Field(None, ge=0)
    store_min_free_disk_bytes: int = Field(64 * 2**20, ge=0)
    log_rewrite_interval_seconds: float = Field(30, gt=0)
    index_max_bytes: int = Field(512 * 2**20, ge=1)
    index_idle_seconds: float = Field(3600, gt=0)

    admin_key: SecretStr | None = None
    jwt_secret: SecretStr | None = Field(None, min_length=32)
    jwt_jwks_url: WebUrl | None = None
    jwt_issuer: str | None = None
    jwt_audience: str | None = None
    jwt_audience_claim: str = "aud"
    jwt_groups_claim: str = "groups"
    jwt_read_groups_claim: str = "read_groups"
    jwt_group_prefix: str = ""
    jwt_scopes_claim: str = "scopes,scope"
    jwt_scope_prefix: str = ""
    jwt_leeway_seconds: float = Field(60, ge=0, le=3600)
    public_url: WebUrl | None = None

    rate_limit_per_minute: int = Field(60_000, ge=0)
    max_body_bytes: int = Field(64 * 2**20, ge=1)
    max_pending_jobs: int = Field(200_000, ge=1)
    mcp_wait_seconds: float = Field(4, ge=0, le=60)
    mcp_detail: Literal["full", "compact"] = "full"
    worker_concurrency: int = Field(4, ge=1, le=256)
    shutdown_grace_seconds: float = Field(20, ge=0)
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"

    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    embedding_model_dir: Path | None = None
    embedding_model_file: str = "onnx/model_quantized.onnx"
    embedding_query_prefix: str = ""
    embedding_passage_prefix: str = ""
    embedding_base_url: WebUrl | None = None
    embedding_api_key: SecretStr | None = None
    embedding_timeout_seconds: float = Field(30, gt=0)

    llm_provider: Literal["openai", "anthropic", "gemini"] = "openai"
    llm_model: str | None = None
    llm_base_url: WebUrl | None = None
    llm_api_key: SecretStr | None = None
    llm_mode: Literal["graphiti", "compact"] = "graphiti"
    llm_timeout_seconds: float = Field(120, gt=0)
    llm_max_concurrency: int = Field(4, ge=1)
    llm_max_attempts: int = Field(3, ge=1)
    llm_max_output_tokens: int = Field(4096, ge=1)

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.falkordb_url and not self.falkordb_url.get_secret_value().startswith(_STORE_SCHEMES):
            raise ValueError(f"MEMORY_FALKORDB_URL must begin with one of {', '.join(_STORE_SCHEMES)}")
        if (self.jwt_secret or self.jwt_jwks_url) and not (self.jwt_issuer and self.jwt_audience):
            raise ValueError("JWTs need MEMORY_JWT_ISSUER and MEMORY_JWT_AUDIENCE")
        if self.llm_base_url and not self.llm_model:
            raise ValueError("MEMORY_LLM_BASE_URL needs MEMORY_LLM_MODEL")
        if self.embedding_base_url and "embedding_model" not in self.model_fields_set:
            raise ValueError("MEMORY_EMBEDDING_BASE_URL needs MEMORY_EMBEDDING_MODEL")
        return self
