"""The moment at which the extraction tests speak, and episodes said at it."""

from datetime import UTC, datetime

from app.domain.model.records import Episode, new_uuid

WEDNESDAY = datetime(2024, 6, 12, 15, 30, tzinfo=UTC)


def day(year, month, number=1, hour=0):
    return datetime(year, month, number, hour, tzinfo=UTC)


def episode(content, **fields):
    return Episode(
        uuid=new_uuid(),
        group_id="a-b",
        content=content,
        reference_time=WEDNESDAY,
        created_at=WEDNESDAY,
        **fields,
    )
