"""This module refuses a body that cannot be valid for its route, while it arrives and before parsing."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from pydantic import TypeAdapter
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.body_limit import limited
from app.api.json_shape import MAX_FIELDS, JsonShape
from app.api.problems import problem_response
from app.api.schemas.files import FileUpload
from app.api.uploads.reader import MAX_FILE_BYTES
from app.domain.model.errors import TooLarge

# One character may be written as two \uXXXX escapes.
_BYTES_PER_CHAR = 12
# Room for a value's indentation and punctuation, and for a number, a time or a choice.
_BYTES_PER_VALUE = 512
_SPARE_BYTES = 2**16
_FORM_FIELD_BYTES = 2**20
# A field takes at least five bytes, as in `"":0,`.
_UNCHECKED_BYTES = 5 * MAX_FIELDS


class RouteLimits:
    """This middleware bounds each body by its route's schema, and bounds the width of JSON objects.

    pydantic reports every unknown field, which for a million of them takes seconds on the event loop.
    """

    def __init__(self, app: ASGIApp, api: FastAPI) -> None:
        self._app = app
        self._routes = [
            (route.methods or (), route.path_regex, route.body_field.field_info.annotation)
            for route in iter_route_contexts(api.routes)
            if getattr(route, "body_field", None)
        ]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["method"] != "GET":
            try:
                receive = self._guarded(scope, receive)
            except TooLarge as error:
                return await problem_response(error)(scope, receive, send)
        await self._app(scope, receive, send)

    def _guarded(self, scope: Scope, receive: Receive) -> Receive:
        headers, path = Headers(scope=scope), scope["path"]
        declared = headers.get("content-length", "")
        if declared.isdecimal() and int(declared) <= _UNCHECKED_BYTES:
            return receive
        for methods, pattern, model in self._routes:
            if scope["method"] in methods and pattern.match(path):
                if (limit := largest_body(model)) is not None:
                    detail = (
                        f"The body is over this route's limit of {limit} bytes, which any valid request fits."
                    )
                    receive = limited(headers, receive, limit, detail)
                return receive if model is FileUpload else _shape_checked(receive)
        return _shape_checked(receive) if path.rstrip("/") == "/mcp" else receive


@cache
def largest_body(model: Any) -> int | None:
    """Return the most bytes that a valid body can have, or None if its schema sets no bound."""
    if model is FileUpload:
        return MAX_FILE_BYTES + _FORM_FIELD_BYTES
    schema = TypeAdapter(model).json_schema()
    largest = _largest(schema, schema.get("$defs", {}))
    return None if math.isinf(largest) else int(largest) + _SPARE_BYTES


def _largest(schema: Mapping[str, Any] | bool, definitions: Mapping[str, Any]) -> float:
    if isinstance(schema, bool):
        return math.inf
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        # A model that contains itself has no bound.
        return _largest(definitions[name], {**definitions, name: True})
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return max(_largest(option, definitions) for option in options)
    if schema.keys() & {"enum", "const", "format"} or schema.get("type") in (
        "integer",
        "number",
        "boolean",
        "null",
    ):
        return _BYTES_PER_VALUE
    inside: float = math.inf
    match schema.get("type"):
        case "string":
            inside = schema.get("maxLength", math.inf) * _BYTES_PER_CHAR
        case "array":
            inside = schema.get("maxItems", math.inf) * _largest(schema.get("items", True), definitions)
        case "object":
            inside = sum(_largest(member, definitions) for member in schema.get("properties", {}).values())
            if (other := schema.get("additionalProperties", True)) is not False:
                key = _largest({"type": "string"} | schema.get("propertyNames", {}), definitions)
                inside += schema.get("maxProperties", math.inf) * (key + _largest(other, definitions))
    return _BYTES_PER_VALUE + inside


def _shape_checked(receive: Receive) -> Receive:
    shape = JsonShape()

    async def checking() -> Message:
        message = await receive()
        shape.feed(message.get("body", b""))
        return message

    return checking
