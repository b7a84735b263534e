"""This module reads tool arguments as models and clients really send them."""

import json
from contextlib import suppress
from typing import Any

from app.mcp.schemas import Schema

_EMPTY: tuple[object, ...] = ("", [], {})


def normalised(arguments: dict[str, Any], schema: Schema) -> Any:
    """Drop empty optional arguments, and decode lists and objects that were sent as JSON strings.

    `schema` is pydantic's for the arguments. Whatever does not fit it is left for validation to name.
    """
    return _normalised(arguments, schema, schema.get("$defs", {}))


def _normalised(value: Any, schema: Schema, definitions: Schema) -> Any:
    schema = next(choice for choice in schema.get("anyOf", [schema]) if choice.get("type") != "null")
    if reference := schema.get("$ref"):
        return _normalised(value, definitions[reference.rpartition("/")[2]], definitions)
    if isinstance(value, str) and schema.get("type") in ("array", "object"):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, list) and "items" in schema:
        return [_normalised(item, schema["items"], definitions) for item in value]
    if isinstance(value, dict) and "properties" in schema:
        return _normalised_fields(value, schema, definitions)
    return value


def _normalised_fields(given: dict[str, Any], schema: Schema, definitions: Schema) -> dict[str, Any]:
    fields = dict(given)
    for name, field in schema["properties"].items():
        if name in fields:
            fields[name] = _normalised(fields[name], field, definitions)
            if name not in schema.get("required", ()) and _is_absent(fields[name], field):
                del fields[name]
    return fields


def _is_absent(value: Any, field: Schema) -> bool:
    if value is None:  # Where null is allowed, it may differ from the default.
        return {"type": "null"} not in field.get("anyOf", ())
    return value in _EMPTY
