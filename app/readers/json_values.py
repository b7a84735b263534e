"""JSON and JSON Lines, whichever the file turns out to be."""

import json
import re
from collections import Counter
from typing import Any

from app.readers.reading import Unreadable, quoted

_SPACE = re.compile(r"\s*")


def json_values(text: str) -> list[tuple[int, Any]]:
    """Each top-level value, with the line on which it begins."""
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
