"""Tool arguments as plain JSON Schema. Many models and clients cannot follow `$ref` or a union with null."""

from typing import Any

from app.mcp.tool import Tool

type Schema = dict[str, Any]

_NULL = {"type": "null"}
_WASTED_TOKENS = frozenset({"$defs", "title", "examples"})


def input_schema(tool: Tool[Any]) -> Schema:
    """Self-contained, and a fresh copy each time."""
    schema = tool.arguments.model_json_schema()
    schema.pop("description", None)  # The tool has its own.
    return _plain(schema, schema.get("$defs", {}))


def _plain(schema: Schema, definitions: Schema) -> Schema:
    own = {key: value for key, value in schema.items() if key not in _WASTED_TOKENS and value is not None}
    if reference := own.pop("$ref", None):
        return _plain(definitions[reference.rpartition("/")[2]] | own, definitions)
    if choices := own.pop("anyOf", None):
        (choice,) = (choice for choice in choices if choice != _NULL)  # The only unions are with null.
        return _plain(choice | own, definitions)
    if "properties" in own:
        own["properties"] = {name: _plain(field, definitions) for name, field in own["properties"].items()}
    if "items" in own:
        own["items"] = _plain(own["items"], definitions)
    return own
