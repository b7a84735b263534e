"""These lookup tokens and numbers find a fact by who said it, and by its metadata."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime

import orjson

from app.domain.model.filters import MetadataScalar
from app.domain.model.records import Evidence
from app.store.graph import lookup_tokens
from app.store.graph.rank_features import name_id
from app.text.names import name_key

NUMBERS_PROPERTY = "memory_numbers"


def speaker(name: str) -> str:
    return lookup_tokens.term(f"speaker:{name_key(name)}")


def user(user_id: str) -> str:
    return lookup_tokens.term(f"user:{user_id}")


def metadata(key: str, value: MetadataScalar) -> str:
    """Return the token of a metadata value. 2 and 2.0 are equal, but 1, "1" and true are not."""
    is_whole = isinstance(value, float) and value.is_integer()
    return lookup_tokens.term(f"metadata:{[key, int(value) if is_whole else value]!r}")


def number_id(key: str, *, is_time: bool) -> int:
    """Return what stands for a metadata key among the numbers. Times never compare with plain numbers."""
    return name_id(metadata(key, is_time))


def tokens_of(vouched: Sequence[Evidence]) -> Iterator[str]:
    for item in vouched:
        if item.speaker is not None:
            yield speaker(item.speaker)
        if item.user_id is not None:
            yield user(item.user_id)
    yield from (metadata(key, value) for key, value in _entries(vouched))


def dump_numbers(vouched: Sequence[Evidence]) -> str | None:
    """Return the metadata values that a range can select: numbers, and ISO 8601 times as seconds."""
    numbers: dict[tuple[int, float], None] = {}
    for key, value in _entries(vouched):
        if isinstance(value, str):
            with suppress(ValueError):
                moment = datetime.fromisoformat(value)
                numbers[
                    number_id(key, is_time=True), moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
                ] = None
        elif not isinstance(value, bool):
            numbers[number_id(key, is_time=False), value] = None
    return orjson.dumps(list(numbers)).decode() if numbers else None


def _entries(vouched: Sequence[Evidence]) -> Iterator[tuple[str, MetadataScalar]]:
    for item in vouched:
        for key, value in item.metadata.items():
            yield from ((key, each) for each in (value if isinstance(value, list) else [value]))
