"""This module cuts a reply to its bound."""

from bisect import bisect_right
from collections.abc import Callable

import orjson

from app.mcp.compact.records import Form, Json


def as_text(reply: Json) -> str:
    return orjson.dumps(reply).decode()


def count_that_fits(shape: Callable[[int], Json], total: int, form: Form) -> int:
    """Return how many of `total` items `shape` can be given. One always is, so that paging gets on."""

    def size(count: int) -> int:
        return len(as_text(shape(count)))

    if total <= 1 or size(total) <= form.max_chars:
        return total
    return max(1, bisect_right(range(1, total), form.max_chars, key=size))


def fitted(shape: Callable[[int], Json], total: int, form: Form, advice: str) -> Json:
    """Return `shape` of as many items as fit. A reply that was cut says so, with `advice` on getting more."""

    def noted(count: int) -> Json:
        return shape(count) | ({"truncated": True, "more": advice} if count < total else {})

    return noted(count_that_fits(noted, total, form))
