"""This module reads JSON that is no transcript, to store it as it is."""

import json

from app.readers.json_values import json_values
from app.readers.reading import Contents, Entry


def read_json(text: str) -> Contents:
    """Return each value, or each item of a list, as an episode of the kind `json`."""
    entries = []
    for line, value in json_values(text):
        for number, item in enumerate(value if isinstance(value, list) else [value], 1):
            content = json.dumps(item, ensure_ascii=False, sort_keys=True)
            place = f"item {number}" if isinstance(value, list) else f"line {line}"
            entries.append(Entry(place, {"content": content, "kind": "json"}))
    return Contents(entries)
