"""This module writes parameters into a query, and reads FalkorDB's compact reply into rows."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson
from falkordb.helpers import quote_string

type Params = Mapping[str, object]
type Row = list[Any]

_BOOLEAN, _DOUBLE, _ARRAY, _MAP, _VECTOR = 4, 5, 6, 10, 12
# A unit vector's cosines move by under 1e-4 at this precision, and its text is a third shorter.
VECTOR_DECIMALS = 5


def with_params(query: str, params: Params) -> str:
    if not params:
        return query
    return f"CYPHER {' '.join(f'{name}={_literal(value)}' for name, value in params.items())} {query}"


def _literal(value: object) -> str:
    """Return a value as Cypher. Refuse an unknown type, which falkordb's client would paste in unquoted."""
    match value:
        case str():
            if "\0" in value:
                raise ValueError("FalkorDB cannot take NUL in a parameter")
            return str(quote_string(value)) if '"' in value or "\\" in value else f'"{value}"'
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case int():
            return str(value)
        case float() if math.isfinite(value):
            return repr(value)
        case list() | tuple():
            return f"[{','.join(map(_literal, value))}]"
        case dict():
            return f"{{{','.join(f'{_key(key)}:{_literal(item)}' for key, item in value.items())}}}"
        case np.ndarray():
            rounded = value.astype(np.float64).round(VECTOR_DECIMALS)
            return orjson.dumps(rounded, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    raise TypeError(f"{type(value).__name__} is not a Cypher parameter")


def _key(key: str) -> str:
    if not key.isidentifier():
        raise ValueError("A map key must be an identifier")
    return key


def rows_of(reply: list[Any]) -> list[Row]:
    return (
        [[cell[1] if cell[0] < _BOOLEAN else _value(cell) for cell in row] for row in reply[1]]
        if len(reply) == 3
        else []
    )


def columns_of(reply: list[Any]) -> list[str]:
    return [name for _, name in reply[0]] if len(reply) == 3 else []


def _value(cell: list[Any]) -> Any:
    """Decode one cell. Our queries return properties, never whole nodes or edges."""
    kind, value = cell
    if kind < _BOOLEAN:
        return value
    if kind == _DOUBLE:
        return float(value)
    if kind == _ARRAY:
        return [_value(item) for item in value]
    if kind == _BOOLEAN:
        return value == "true"
    if kind == _MAP:
        return {key: _value(item) for key, item in zip(value[::2], value[1::2], strict=True)}
    if kind == _VECTOR:
        return [float(item) for item in value]
    raise TypeError(f"Unsupported FalkorDB value type {kind}")
