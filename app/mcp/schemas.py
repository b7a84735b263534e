"""This module writes tool arguments as JSON Schema without `$ref` or null, which many clients reject."""

from typing import Any

from pydantic import BaseModel

from app.mcp.tool import Tool

type Schema = dict[str, Any]

_NULL = {"type": "null"}
_WASTED_TOKENS = frozenset({"$defs", "title", "examples"})


def input_schema(tool: Tool[Any]) -> Schema:
    """Return the arguments that a tool shares with its REST route, as a fresh and self-contained schema."""
    return plain_schema(tool.arguments)


def plain_schema(arguments: type[BaseModel]) -> Schema:
    schema = arguments.model_json_schema()
    schema.pop("description", None)  # The tool has its own.
    return _plain(schema, schema.get("$defs", {}))


def _plain(schema: Schema, definitions: Schema) -> Schema:
    own = {key: value for key, value in schema.items() if key not in _WASTED_TOKENS and value is not None}
    if reference := own.pop("$ref", None):
        return _plain(definitions[reference.rpartition("/")[2]] | own, definitions)
    if choices := own.pop("anyOf", None):
        choices = [choice for choice in choices if choice != _NULL]
        if len(choices) == 1:
            return _plain(choices[0] | own, definitions)
        own["anyOf"] = [_plain(choice, definitions) for choice in choices]
    if "properties" in own:
        own["properties"] = {name: _plain(field, definitions) for name, field in own["properties"].items()}
    for part in ("items", "additionalProperties"):
        if isinstance(own.get(part), dict):
            own[part] = _plain(own[part], definitions)
    return own
