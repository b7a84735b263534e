from zoneinfo import ZoneInfo

import pytest

from app.readers.reading import DateOrder, DateSystem


def table(*dates):
    return "fact;date\n" + "".join(f"Acme signed.;{date}\n" for date in dates)


def moments(read, *dates, **choices):
    return [fact["valid_at"] for fact in read.facts("a.csv", table(*dates), **choices)]


@pytest.mark.parametrize(
    "spelling",
    [
        *["2025-03-24", "2025/3/24", "20250324", "24.03.2025", "3/24/2025", "24-Mar-25", "24 March 2025"],
        *["March 24th, 2025", "Mon, 24 Mar 2025 00:00:00 GMT", "2025年3月24日", "２０２５-０３-２４"],
        *[
            "2025-03-24T05:30:00+05:30",
            "2025-03-23 20:00 -0400",
            "3/24/2025 12:00 AM",
            "2025-03-24T00:00:00.000Z",
        ],
        *["3/24/2025 1:00 am GMT+1", "1742774400", "1742774400000"],
    ],
)
def test_spellings_of_one_moment(read, spelling):
    assert moments(read, spelling) == ["2025-03-24T00:00:00Z"]


def test_an_ambiguous_date_names_the_row_the_cause_and_the_flag(read):
    assert read.error("a.csv", table("2025-01-01", "03/04/2025")) == (
        'row 3, column "date": day and month are ambiguous in "03/04/2025". Pass --date-order dmy or mdy'
    )
    assert moments(read, "03/04/2025", date_order=DateOrder.DMY) == ["2025-04-03T00:00:00Z"]
    assert moments(read, "03/04/2025", date_order=DateOrder.MDY) == ["2025-03-04T00:00:00Z"]


def test_one_clear_date_settles_the_order_of_the_file(read):
    assert moments(read, "03/04/2025", "13/04/2025")[0] == "2025-04-03T00:00:00Z"
    assert moments(read, "03/04/2025", "04/13/2025")[0] == "2025-03-04T00:00:00Z"
    assert "some put the day first" in read.error("a.csv", table("13/04/2025", "04/13/2025"))
    assert "--date-order mdy" in read.error("a.csv", table("13/04/2025"), date_order=DateOrder.MDY)


def test_short_years_and_day_numbers_need_their_flags(read):
    assert "--date-order" in read.error("a.csv", table("24/03/25"))
    assert moments(read, "24/03/25", date_order=DateOrder.YMD) == ["2024-03-25T00:00:00Z"]
    assert "--date-system" in read.error("a.csv", table("45720"))
    assert moments(read, "45720,5", date_system=DateSystem.USUAL) == ["2025-03-04T12:00:00Z"]
    assert moments(read, "44258", date_system=DateSystem.OLD_MAC) == ["2025-03-04T00:00:00Z"]


def test_the_zone_applies_only_to_times_without_one(read):
    assert moments(read, "2025-07-01 2:00 PM", "2025-07-01 14:00Z", timezone=ZoneInfo("Europe/Paris")) == [
        "2025-07-01T12:00:00Z",
        "2025-07-01T14:00:00Z",
    ]


@pytest.mark.parametrize("text", ["2025-02-30", "March 2025", "2025", "soon", "2025-03-04 09:00 CST"])
def test_a_partial_or_impossible_date_is_never_completed(read, text):
    assert read.error("a.csv", table(text)).startswith(f'row 2, column "date": "{text}" is not')
