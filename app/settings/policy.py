"""These settings are the policy of a group that sets none of its own."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field
from pydantic_settings import NoDecode

from app.domain.model.policy import MAX_RETENTION_DAYS, Redaction


def _words(value: object) -> object:
    return value.lower().replace(",", " ").split() if isinstance(value, str) else value


class PolicySettings(BaseModel):
    max_facts: int | None = Field(None, ge=1)
    retention_days: float | None = Field(None, gt=0, le=MAX_RETENTION_DAYS)
    redact: Annotated[tuple[Redaction, ...], NoDecode, BeforeValidator(_words)] = ()
    expiry_interval_seconds: float = Field(2, gt=0)
