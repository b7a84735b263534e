from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.text.dates import named_period
from tests.extraction.samples import WEDNESDAY


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("yesterday", "2024-06-11", "2024-06-12"),
        ("the day before yesterday", "2024-06-10", "2024-06-11"),
        ("last night", "2024-06-11", "2024-06-12"),
        ("last week", "2024-06-03", "2024-06-10"),
        ("last weekend", "2024-06-08", "2024-06-10"),
        ("last Friday", "2024-06-07", "2024-06-08"),
        ("last Wednesday", "2024-06-05", "2024-06-06"),
        ("we signed on Friday", "2024-06-07", "2024-06-08"),
        ("we will sign on Friday", "2024-06-14", "2024-06-15"),
        ("two years ago", "2022-01-01", "2023-01-01"),
        ("a few days ago", "2024-06-07", "2024-06-11"),
        ("next month", "2024-07-01", "2024-08-01"),
        ("last quarter", "2024-01-01", "2024-04-01"),
        ("last summer", "2023-06-01", "2023-09-01"),
        ("over the past two weeks", "2024-05-29", "2024-06-13"),
        ("it is due in 3 days", "2024-06-15", "2024-06-16"),
        ("in May 2023", "2023-05-01", "2023-06-01"),
        ("What happened in October?", "2023-10-01", "2023-11-01"),
        ("on 8 May, 2023", "2023-05-08", "2023-05-09"),
        ("Monday, May 8, 2023", "2023-05-08", "2023-05-09"),
        ("May 8th", "2024-05-08", "2024-05-09"),
        ("on February 29", "2024-02-29", "2024-03-01"),
        ("in March last year", "2023-03-01", "2023-04-01"),
        ("in 2022", "2022-01-01", "2023-01-01"),
        ("from 2019 to 2021", "2019-01-01", "2022-01-01"),
        ("Q3 2023", "2023-07-01", "2023-10-01"),
        ("at 2023-12-31T10:00:00Z", "2023-12-31", "2024-01-01"),
    ],
)
def test_finds_the_period(text, start, end):
    expected = tuple(datetime.fromisoformat(day).replace(tzinfo=UTC) for day in (start, end))
    assert named_period(text, WEDNESDAY) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Who approves invoices?",
        "due 03/04/2025",
        "We may march on.",
        "this may help",
        "Option 2 may fail",
        "May I come in?",
        "Invoice INV-2024-0042",
        "a batch of 2000 units",
        "built in two weeks",
        "2023-02-31",
        "every Monday",
    ],
)
def test_finds_nothing_where_no_time_is_certain(text):
    assert named_period(text, WEDNESDAY) is None


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(["last", "next", "in", "999", "31", "years", "ago", "Feb", "2024", "laſt", "week"])
    ),
    st.sampled_from([WEDNESDAY, datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)]),
)
def test_never_raises_and_periods_run_forward(words, reference):
    period = named_period(" ".join(words), reference)
    assert period is None or period[0] < period[1]


@pytest.mark.parametrize("said_at", ["2026-04-22T22:30-04:00", "2026-04-22T01:30+09:00"])
def test_yesterday_follows_the_senders_offset(said_at):
    start, _ = named_period("I moved yesterday.", datetime.fromisoformat(said_at))
    assert start == datetime(2026, 4, 21, tzinfo=UTC)


@pytest.mark.parametrize(
    ("question", "year"), [("Any news from March 18?", 2026), ("What is on March 18?", 2027)]
)
def test_a_question_looks_back_unless_its_verb_says_otherwise(question, year):
    start, _ = named_period(question, datetime(2026, 12, 20, tzinfo=UTC), asked=True)
    assert start == datetime(year, 3, 18, tzinfo=UTC)
