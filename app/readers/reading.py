"""What every reader takes and gives."""

import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from enum import StrEnum
from typing import Any

from app.domain.model.authority import Source

# Begins the `external_id` of every episode that came from a file.
ID_PREFIX = "ingest:"
_QUOTED_CHARS = 60


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    CHAT = "chat"
    TABLE = "table"
    JSON = "json"


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


class DateSystem(StrEnum):
    """The year from which a spreadsheet counts days."""

    USUAL = "1900"
    OLD_MAC = "1904"


@dataclass(frozen=True, slots=True, kw_only=True)
class Choices:
    """The flags that say how to read a file and what to store with it."""

    format: Format | None = None
    encoding: str | None = None
    date_order: DateOrder | None = None
    date_system: DateSystem | None = None
    timezone: tzinfo = UTC
    # A field's name, to the header of its column. An empty header leaves the field unread.
    columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    source: Source | None = None
    tags: tuple[str, ...] = ()
    session_id: str | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    """One episode, in the API's fields."""

    place: str
    episode: dict[str, Any]
    # Tells apart entries that are equal but happened twice, such as two turns that say "Yes".
    context: tuple[str, ...] = ()
    # The conversation's number in its file, when it has no id of its own.
    conversation: int | None = None


@dataclass(slots=True)
class Reading:
    entries: list[Entry] = field(default_factory=list)
    # What was left out or assumed, for the user to see.
    notes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Document:
    """A file that was read whole, or not at all."""

    label: str
    origin: str
    episodes: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str | None = None


class Unreadable(Exception):
    """The message names the place, the cause and what settles it."""


@contextmanager
def at(place: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise Unreadable(f"{place}: {error}") from None


def with_fact_fields(episode: dict[str, Any]) -> dict[str, Any]:
    """An episode's fields together with those of its one fact, which a table's row has."""
    fact: dict[str, Any] = episode.get("external_facts", [{}])[0]
    return episode | fact


def quoted(value: object) -> str:
    text = str(value)
    return f'"{text[:_QUOTED_CHARS]}..."' if len(text) > _QUOTED_CHARS else f'"{text}"'


def word_key(text: str) -> str:
    """Equal for `Valid At`, `valid_at` and `validAt`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
