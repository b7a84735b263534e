"""Times are kept in UTC, and as integers in indexes."""

from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
TICK = timedelta(microseconds=1)


def utc_now() -> datetime:
    return datetime.now(UTC)


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // TICK


def from_micros(micros: int) -> datetime:
    return _EPOCH + micros * TICK


def to_seconds(moment: datetime) -> int:
    return to_micros(moment) // 1_000_000
