"""This module parses the options that the command line and the upload route share.

Each raises `ValueError`.
"""

from collections.abc import Sequence
from datetime import MAXYEAR, MINYEAR, UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from app.readers.tables.columns import FIELDS


def encoding_named(name: str) -> str:
    try:
        " ".encode(name)
    except (LookupError, ValueError):
        raise ValueError("There is no such text encoding.") from None
    return name


def zone_named(name: str) -> tzinfo:
    try:
        return UTC if name.upper() == "UTC" else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("Name a zone such as Europe/Paris.") from None


def columns_named(pairs: Sequence[str]) -> dict[str, str]:
    split = [pair.partition("=") for pair in pairs]
    if any(field not in FIELDS or not sign for field, sign, _ in split):
        raise ValueError(f"Write FIELD=HEADER, where FIELD is one of {', '.join(FIELDS)}.")
    return {field: header for field, _, header in split}


def time_named(text: str) -> datetime:
    """Parse an ISO 8601 time. One without a zone stays so, for the chosen time zone to apply."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = None
    if moment is None or not MINYEAR < moment.year < MAXYEAR:
        raise ValueError("Write a time such as 2025-03-04 or 2025-03-04T09:30+01:00.")
    return moment
