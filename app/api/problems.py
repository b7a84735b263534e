"""Every error as one shape: RFC 9457 problem details."""

import json
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from app.domain.model.errors import InvalidRequest, NotFound, ServiceError, Unauthenticated

PROBLEM_JSON = "application/problem+json"
_SHOWN_ERRORS = 5
_SHOWN_NAME_CHARS = 80


class Problem(BaseModel):
    """An error. Programs read `code`, which is stable; people read `detail`."""

    type: str = Field(examples=["about:blank"])
    title: str = Field(examples=["Forbidden"])
    status: int = Field(examples=[403])
    code: str = Field(examples=["forbidden"])
    detail: str = Field(examples=["This credential lacks the `write` scope."])


class MethodNotAllowed(ServiceError):
    status, code = 405, "method_not_allowed"


def problem_response(error: ServiceError, headers: Mapping[str, str] | None = None) -> Response:
    all_headers = dict(headers or {})
    if error.retry_after_seconds is not None:
        all_headers["Retry-After"] = str(error.retry_after_seconds)
    if isinstance(error, Unauthenticated):
        all_headers.setdefault("WWW-Authenticate", "Bearer")
    body = {
        "type": "about:blank",
        "title": HTTPStatus(error.status).phrase,
        "status": error.status,
        "code": error.code,
        "detail": error.detail,
    }
    # `json` escapes a lone surrogate that the detail may quote, where stricter encoders fail.
    return Response(json.dumps(body), error.status, all_headers, PROBLEM_JSON)


def invalid_request(errors: Sequence[Mapping[str, Any]]) -> InvalidRequest:
    """From pydantic's errors. It names each field, and never repeats a value."""
    described = [_describe(error) for error in errors[:_SHOWN_ERRORS]]
    more = f" ({len(errors) - _SHOWN_ERRORS} more)" if len(errors) > _SHOWN_ERRORS else ""
    return InvalidRequest("; ".join(described) + more)


def _describe(error: Mapping[str, Any]) -> str:
    location = list(error["loc"])
    if error["type"] == "json_invalid":
        return f"The body is not valid JSON at character {location[-1]}: {error['ctx']['error']}"
    if location == ["body"] and isinstance(error.get("input"), bytes):
        return "Send the body as JSON, with `Content-Type: application/json`"
    if len(location) > 1 and location[0] in ("body", "query", "path"):
        del location[0]
    field = "".join(
        f"[{part}]" if isinstance(part, int) else f".{part[:_SHOWN_NAME_CHARS]}" for part in location
    )
    message = (
        "unknown field" if error["type"] == "extra_forbidden" else error["msg"].removeprefix("Value error, ")
    )
    return f"{field.lstrip('.') or 'request'}: {message}"


def install_problem_handlers(app: FastAPI) -> None:
    @app.exception_handler(ServiceError)
    async def service_error(_request: Request, error: ServiceError) -> Response:
        return problem_response(error)

    @app.exception_handler(RequestValidationError)
    async def validation_error(_request: Request, error: RequestValidationError) -> Response:
        return problem_response(invalid_request(error.errors()))

    @app.exception_handler(HTTPException)
    async def framework_error(_request: Request, error: HTTPException) -> Response:
        if isinstance(error.__cause__, ServiceError):  # Raised while FastAPI read the body.
            return problem_response(error.__cause__)
        if error.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
            return problem_response(MethodNotAllowed("This route does not take that method."), error.headers)
        if error.status_code == HTTPStatus.NOT_FOUND:
            return problem_response(NotFound("There is no such route. /openapi.json lists them."))
        return problem_response(InvalidRequest("The body could not be read. Send JSON in UTF-8."))
