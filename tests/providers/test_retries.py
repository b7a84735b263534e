from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from app.providers.retries import retry_after_seconds


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("2", 2),
        ("86400", 3600),
        ("-1", 0),
        ("Mon, 01 Jan 2001 00:00:00 GMT", 0),
        ("soon", None),
        ("nan", None),
    ],
)
def test_retry_after_is_read_and_capped(header, seconds):
    assert retry_after_seconds(header) == seconds


def test_retry_after_may_be_a_date():
    header = format_datetime(datetime.now(UTC) + timedelta(seconds=30), usegmt=True)
    assert retry_after_seconds(header) == pytest.approx(30, abs=2)
