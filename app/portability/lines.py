"""An export's lines as bytes, and back."""

import base64
import math
from collections.abc import Iterator
from dataclasses import is_dataclass
from datetime import datetime
from typing import Annotated

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from app.domain.export_format import Line
from app.domain.model.errors import InvalidRequest
from app.domain.model.vectors import Vector

_LINE: TypeAdapter[Line] = TypeAdapter(Annotated[Line, Field(discriminator="type")])
_FOLLOWS_FROM_EVIDENCE = {"record": {"fact_uuids"}}
_LITTLE_ENDIAN_FLOAT = "<f4"
_LARGEST_INTEGER = 2**63 - 1
_SHOWN_PATH_CHARS = 120


def refusal(number: int, cause: str) -> InvalidRequest:
    return InvalidRequest(f"Line {number}: {cause}. Nothing was imported.")


def dump(line: Line) -> bytes:
    left_out = _FOLLOWS_FROM_EVIDENCE if line.type == "episode" else None
    return _LINE.dump_json(line, exclude=left_out) + b"\n"


def load(number: int, text: bytes) -> Line:
    try:
        line = _LINE.validate_json(text, strict=True, extra="forbid")
    except ValidationError as error:
        raise refusal(number, _cause(error)) from None
    if fault := next(_unstorable(line, "the line"), None):
        raise refusal(number, fault)
    return line


def _cause(error: ValidationError) -> str:
    first = error.errors(include_input=False)[0]
    match first["type"]:
        case "json_invalid":
            return "this is not a whole JSON object in UTF-8, so the file is damaged or cut off"
        case "union_tag_invalid" | "union_tag_not_found" | "dict_type" | "model_attributes_type":
            return "this is not an object with a `type` that an export has"
    path = ".".join(map(str, first["loc"][1:]))[:_SHOWN_PATH_CHARS]
    return f"`{path}`: {'unknown field' if first['type'].startswith('unexpected') else first['msg']}"


def _unstorable(value: object, name: str) -> Iterator[str]:
    """Walks every field, so that one which a record gains later is checked too."""
    if value is None:
        return
    if isinstance(value, str):
        if "\0" in value:
            yield f"`{name}` holds the NUL character"
    elif isinstance(value, datetime):
        if value.tzinfo is None or value.utcoffset():
            yield f"`{name}` is not in UTC, such as 2025-03-04T09:30:00Z"
    elif isinstance(value, int | float):
        if abs(value) > _LARGEST_INTEGER if isinstance(value, int) else not math.isfinite(value):
            yield f"`{name}` is out of range"
    elif isinstance(value, tuple | list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _unstorable(item, name)
    elif is_dataclass(value):
        for field in value.__dataclass_fields__:
            yield from _unstorable(getattr(value, field), field)


def dump_vector(vector: Vector) -> str:
    return base64.b64encode(vector.astype(_LITTLE_ENDIAN_FLOAT).tobytes()).decode()


def load_vector(number: int, text: str, dimension: int) -> Vector:
    """FalkorDB would leave a vector of another size out of its index without a word."""
    try:
        vector = np.frombuffer(base64.b64decode(text, validate=True), _LITTLE_ENDIAN_FLOAT)
    except ValueError:
        raise refusal(number, "`vector` is not 32-bit floats in base64") from None
    if len(vector) != dimension or not (np.abs(vector) <= 1.01).all() or abs(vector @ vector - 1) > 0.05:
        raise refusal(number, f"`vector` is not a unit vector of {dimension} numbers")
    return vector
