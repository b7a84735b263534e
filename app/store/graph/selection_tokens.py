"""This module turns a list's user, speaker and metadata into a query over the lookup tokens of facts."""

from collections.abc import Iterator
from contextlib import suppress

import orjson

from app.domain.model.filters import MetadataScalar
from app.domain.model.selection import Selection
from app.store.graph import filter_tokens, lookup_tokens


def fact_query(selection: Selection) -> str:
    tokens = [] if selection.user_id is None else [filter_tokens.user(selection.user_id)]
    if selection.speaker is not None:
        tokens.append(filter_tokens.speaker(selection.speaker))
    values = (
        lookup_tokens.any_of(filter_tokens.metadata(key, value) for value in _readings(text))
        for key, text in selection.metadata
    )
    return lookup_tokens.both(lookup_tokens.all_of(tokens), *values)


def _readings(text: str) -> Iterator[MetadataScalar]:
    """Return what a value may mean.

    A query string has no types, so `42` also stands for the number and `true` for the boolean.
    """
    yield text
    with suppress(orjson.JSONDecodeError):
        if isinstance(value := orjson.loads(text), bool | int | float):
            yield value
