"""Traces and the audit trail."""

from pydantic import BaseModel, Field

from app.settings.core import WebUrl


class OperationsSettings(BaseModel):
    otlp_endpoint: WebUrl | None = None
    trace_sample_ratio: float = Field(1, ge=0, le=1)
    audit_max_events: int = Field(100_000, ge=1)
    audit_retention_days: float = Field(365, gt=0, le=10_000)
