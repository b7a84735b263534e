"""The OpenAPI document: FastAPI's, with the security and errors that the middleware and guards add."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from app.api.guards import Guard, guarded_routes
from app.api.problems import PROBLEM_JSON, Problem
from app.api.type_names import name_inline_types
from app.domain.model.scope import GROUP_ID

_ERRORS = {
    "400": ("BadRequest", "`missing_group_context`, `invalid_group_id` or `invalid_cursor`."),
    "401": ("Unauthenticated", "`unauthenticated`: no valid key or token."),
    "403": ("Forbidden", "`forbidden`: the credential lacks the scope, the group or the authority."),
    "404": ("NotFound", "`not_found`. Another group's id looks exactly like an unknown one."),
    "409": ("Conflict", "`conflict`: the request contradicts what is stored."),
    "412": ("PreconditionFailed", "`precondition_failed`: `If-Match` does not name the current `ETag`."),
    "413": ("TooLarge", "`too_large`: the body is over the limit."),
    "422": ("InvalidRequest", "`invalid_request`. `detail` names the field."),
    "429": ("RateLimited", "`rate_limited`. Wait for `Retry-After` seconds."),
    "501": ("NotConfigured", "`not_configured`: the request needs a model that this deployment lacks."),
    "503": ("Unavailable", "`memory_disabled`, `backend_unavailable` or `provider_unavailable`."),
}
_RETRY_AFTER = {"description": "The seconds to wait, if waiting can help.", "schema": {"type": "integer"}}
_GROUP_HEADER = {
    "name": "X-Group-Id",
    "in": "header",
    "required": False,
    "description": "The group. It may be left out when the credential has exactly one.",
    "schema": {"type": "string", "pattern": f"^{GROUP_ID.pattern}$"},
    "example": "acme",
}


def build_document(app: FastAPI) -> dict[str, Any]:
    document = get_openapi(
        title=app.title,
        version=app.version,
        description=app.description,
        routes=app.routes,
        license_info={"name": "Apache-2.0", "identifier": "Apache-2.0"},
        separate_input_output_schemas=False,
    )
    for route, guard in guarded_routes(app):
        for method in route.methods or ():
            _secure(document["paths"][route.path_format][method.lower()], guard)
    components = document["components"]
    for framework_error in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(framework_error, None)
    components["schemas"]["Problem"] = Problem.model_json_schema()
    components["responses"] = {
        name: {
            "description": text,
            "content": {PROBLEM_JSON: {"schema": {"$ref": "#/components/schemas/Problem"}}},
        }
        for name, text in _ERRORS.values()
    }
    for status in ("429", "503"):
        components["responses"][_ERRORS[status][0]]["headers"] = {"Retry-After": _RETRY_AFTER}
    components["securitySchemes"] = {
        "bearer": {"type": "http", "scheme": "bearer", "description": "An API key or a JWT."}
    }
    document["paths"]["/readyz"]["get"]["responses"]["503"] = _error("503")
    name_inline_types(document)
    return document


def _secure(operation: dict[str, Any], guard: Guard) -> None:
    operation["security"] = [{"bearer": []}]
    operation["x-scopes-any-of"] = [permission.value for permission in guard.permissions]
    if guard.takes_group:
        operation.setdefault("parameters", []).append(_GROUP_HEADER)
    is_conditional = any(parameter["name"] == "If-Match" for parameter in operation.get("parameters", ()))
    operation["responses"] |= {s: _error(s) for s in _ERRORS if s != "412" or is_conditional}


def _error(status: str) -> dict[str, str]:
    return {"$ref": f"#/components/responses/{_ERRORS[status][0]}"}
