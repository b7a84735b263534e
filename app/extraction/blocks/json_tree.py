"""This module parses JSON and keeps each value's offsets, which the usual parsers do not report."""

import json
import re
from dataclasses import dataclass, field

import orjson

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s,:\[\]{}"]++')


@dataclass(slots=True)
class Node:
    key: str  # Of an array's item, the array's key.
    start: int  # Of the key, if it has its own.
    end: int = 0
    text: str | None = None  # Of a scalar: a string's value, or any other as written.
    is_string: bool = False
    is_object: bool = False
    children: list["Node"] = field(default_factory=list)


def parse_json(content: str, start: int, end: int) -> Node | None:
    """Return the object or array at `content[start:end]`, if it is one. Nothing here recurses."""
    try:
        if not isinstance(orjson.loads(content[start:end]), dict | list):
            return None
    except orjson.JSONDecodeError:
        return None
    stack = [Node("", 0)]
    key: re.Match[str] | None = None
    for match in _TOKEN.finditer(content, start, end):
        token, parent = match[0], stack[-1]
        if token in "]}":
            stack.pop().end = match.end()
        elif parent.is_object and key is None:
            key = match
        else:
            node = Node(json.loads(key[0]) if key else parent.key, (key or match).start(), match.end())
            parent.children.append(node)
            key = None
            if token in "[{":
                node.is_object = token == "{"
                stack.append(node)
            else:
                node.is_string = token.startswith('"')
                node.text = json.loads(token) if node.is_string else token
    return stack[0].children[0]
