"""This module names the unnamed types of the OpenAPI document.

A generator names each after the place where it stands, which gives seven incompatible tag modes
and a `RecallInputScopeType0`.
"""

from typing import Any

type _Schema = dict[str, Any]

_SHAPE_KEYS = ("type", "enum", "additionalProperties")


def name_inline_types(document: dict[str, Any]) -> None:
    """Moves enums and maps to the components."""
    schemas = document["components"]["schemas"]
    for owner, schema in list(schemas.items()):
        for field, definition in schema.get("properties", {}).items():
            _name(definition, owner.removesuffix("Input"), field, schemas)
    for operation in (operation for path in document["paths"].values() for operation in path.values()):
        for parameter in operation.get("parameters", ()):
            _name(parameter["schema"], _pascal_case(operation["operationId"]), parameter["name"], schemas)


def _name(definition: _Schema, owner: str, field: str, schemas: dict[str, _Schema]) -> None:
    for part in (definition, *definition.get("anyOf", ())):
        if "enum" not in part and not isinstance(part.get("additionalProperties"), dict):
            continue
        shape = {key: part.pop(key) for key in _SHAPE_KEYS if key in part}
        # One word, such as `kind`, says too little without its owner. So does a name that is taken.
        name = _pascal_case(field)
        if "_" not in field or schemas.get(name, shape) != shape:
            name = owner + name
        if schemas.setdefault(name, shape) != shape:
            raise TypeError(f"Two types would be named {name}. Give one an enum class of its own.")
        part.pop("title", None)
        part["$ref"] = f"#/components/schemas/{name}"


def _pascal_case(words: str) -> str:
    return words.title().replace("_", "")
