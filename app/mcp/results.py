"""This module turns replies and errors into tool results."""

import json

from mcp import types

from app.domain.model.errors import ServiceError


def success(text: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=json.loads(text))


def failure(code: str, detail: str, retry_after_seconds: int | None = None) -> types.CallToolResult:
    """Return a result and not a protocol error, so that the model reads it and can correct its call."""
    problem: dict[str, object] = {"code": code, "detail": detail}
    if retry_after_seconds is not None:
        problem["retry_after_seconds"] = retry_after_seconds
    return types.CallToolResult(content=[types.TextContent(text=json.dumps(problem))], is_error=True)


def failure_of(error: ServiceError) -> types.CallToolResult:
    return failure(error.code, error.detail, error.retry_after_seconds)
