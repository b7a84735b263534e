"""This module turns a list's user, speaker and metadata into the lookup tokens of facts."""

from collections.abc import Iterator
from contextlib import suppress

import orjson

from app.domain.model.filters import MetadataScalar
from app.domain.model.selection import Selection
from app.store.graph import filter_tokens


def alternatives(selection: Selection) -> Iterator[list[str]]:
    """Yield, for each condition, the tokens of which a fact must have one."""
    if selection.user_id is not None:
        yield [filter_tokens.user(selection.user_id)]
    if selection.speaker is not None:
        yield [filter_tokens.speaker(selection.speaker)]
    for key, text in selection.metadata:
        yield [filter_tokens.metadata(key, value) for value in _readings(text)]


def _readings(text: str) -> Iterator[MetadataScalar]:
    """Return what a value may mean.

    A query string has no types, so `42` also stands for the number and `true` for the boolean.
    """
    yield text
    with suppress(orjson.JSONDecodeError):
        if isinstance(value := orjson.loads(text), bool | int | float):
            yield value
