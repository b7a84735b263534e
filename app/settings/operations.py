"""These settings cover traces, the audit trail, the change feed and webhooks."""

import re
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field
from pydantic_settings import NoDecode

from app.settings.core import WebUrl

_HOST = re.compile(r"([\w-]+(\.[\w-]+)*|\[[0-9a-f:]+\])(:\d{1,5})?", re.ASCII)


def _hosts(value: object) -> object:
    if not isinstance(value, str):
        return value
    hosts = value.lower().replace(",", " ").split()
    if not all(map(_HOST.fullmatch, hosts)):
        raise ValueError("must list hosts such as hooks.example.com,10.0.0.5:8080, with no scheme, path or *")
    return hosts


class OperationsSettings(BaseModel):
    otlp_endpoint: WebUrl | None = None
    trace_sample_ratio: float = Field(1, ge=0, le=1)
    audit_max_events: int = Field(100_000, ge=1)
    audit_retention_days: float = Field(365, gt=0, le=10_000)
    changes_max_events: int = Field(100_000, ge=1)
    webhook_hosts: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_hosts)] = ()
    webhook_retry_seconds: float = Field(2, gt=0, le=3_600)
