"""This module defines what every reader takes and returns."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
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
    HTML = "html"
    MAIL = "mail"


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


class DateSystem(StrEnum):
    """Names the year from which a spreadsheet counts days."""

    USUAL = "1900"
    OLD_MAC = "1904"


@dataclass(frozen=True, slots=True, kw_only=True)
class Choices:
    """Choices are the options that say how to read a file and what to store with it."""

    format: Format | None = None
    encoding: str | None = None
    date_order: DateOrder | None = None
    date_system: DateSystem | None = None
    timezone: tzinfo = UTC
    # Maps a field to the header of its column. An empty header leaves the field unread.
    columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    source: Source | None = None
    tags: tuple[str, ...] = ()
    session_id: str | None = None
    user_id: str | None = None
    # The time of whatever has none of its own, and the start of a recording.
    reference_time: datetime | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    """An entry holds one episode in the API's fields, and where in its file it was found."""

    place: str
    episode: dict[str, Any]
    # Tells apart entries that are equal but happened twice, such as two turns that say "Yes".
    context: tuple[str, ...] = ()
    # The conversation's number in its file, when it has no id of its own.
    conversation: int | None = None
    # Fields that follow from the others, and so are no part of the episode's id.
    derived: dict[str, Any] = field(default_factory=dict)
    # The name of the archive's member or the mail's attachment that holds it.
    member: str | None = None


@dataclass(slots=True)
class Contents:
    """Contents are what a reader found in a file, and what it has to tell the user."""

    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Counts what was left out, by a plural that describes it.
    left_out: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Contents", place: str) -> None:
        """Add what was found in a part of the file, such as a sheet or an attachment."""
        self.entries += [replace(entry, place=f"{place}: {entry.place}") for entry in other.entries]
        self.notes += [f"{place}: {note}" for note in other.notes]
        self.left_out += other.left_out

    def all_notes(self) -> list[str]:
        return [*self.notes, *(f"left out {what}: {count}" for what, count in self.left_out.items() if count)]


@dataclass(slots=True)
class Document:
    """A document holds the episodes of a file that was read whole, or the reason why it was not read."""

    label: str
    origin: str
    episodes: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str | None = None


class Unreadable(Exception):
    """A file cannot be read. The message names the place, the cause and what settles it."""


class NothingToStore(Unreadable):
    """The file is sound, but holds no text."""


class OverLimit(Unreadable):
    """The file, or what it expands to, is too large."""


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put the place in front of the message of a fault that is found inside."""
    try:
        yield
    except Unreadable as error:
        raise type(error)(f"{place}: {error}") from None


def with_fact_fields(episode: dict[str, Any]) -> dict[str, Any]:
    """Return an episode's fields together with those of its one fact, which a table's row has."""
    fact: dict[str, Any] = episode.get("external_facts", [{}])[0]
    return episode | fact


def quoted(value: object) -> str:
    text = str(value)
    return f'"{text[:_QUOTED_CHARS]}..."' if len(text) > _QUOTED_CHARS else f'"{text}"'


def word_key(text: str) -> str:
    """Return a key that is equal for `Valid At`, `valid_at` and `validAt`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
