"""This module parses JSON and JSON Lines, and takes values of an expected type from them."""

import json
import re
from collections import Counter
from typing import Any

from app.readers.decoding import tidy
from app.readers.reading import Contents, Unreadable, quoted

_SPACE = re.compile(r"\s*")
_METADATA_KEYS, _METADATA_CHARS = 32, 2_000


def json_values(text: str) -> list[tuple[int, Any]]:
    """Return each top-level value, with the line on which it begins."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    values, line, start, end = [], 1, 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise Unreadable(
                f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}) "
                f"at {quoted(text[error.pos : error.pos + 20].partition('\n')[0])}"
            ) from None
        except (RecursionError, ValueError):
            raise Unreadable(f"line {line}: the JSON is nested too deeply, or a number is too long") from None
        except Unreadable as error:
            raise Unreadable(f"line {line}: {error}") from None
        values.append((line, value))
    return values


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise Unreadable(f"an object has the key {quoted(key)} twice. Remove one")
    return members


def text_in(value: object) -> str | None:
    """Return a string or a whole number as tidy text, and None for a blank or for any other value."""
    if not isinstance(value, str | int):
        return None
    return tidy(str(value)).strip() or None


def object_in(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects_in(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def metadata_of(value: object, contents: Contents) -> dict[str, Any]:
    """Return the members that an episode's metadata can hold, and note the others."""
    kept: dict[str, Any] = {}
    unfit = []
    for key, member in object_in(value).items():
        if member in (None, "", []):
            continue
        is_list = isinstance(member, list) and len(member) <= _METADATA_KEYS
        is_flat = isinstance(member, str | int | float) or (
            is_list and all(isinstance(m, str) for m in member)
        )
        if (
            is_flat
            and len(kept) < _METADATA_KEYS
            and len(json.dumps(kept | {key: member})) <= _METADATA_CHARS
        ):
            kept[key] = member
        else:
            unfit.append(key)
    contents.left_out.update(f"values of {quoted(key)}, which do not fit into metadata" for key in unfit)
    return kept
