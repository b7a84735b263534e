"""This module reads dates as people and programs write them."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from app.readers.reading import Choices, DateOrder, DateSystem, Unreadable, quoted

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_CLOCK = re.compile(
    r"(?:(?<=\d)t|,? (?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<part>\d+))?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<utc>z|utc|gmt)? ?"
    r"(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>[0-5]\d)?)?$"
)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)[.日]?|(\d{4})(\d\d)(\d\d)")
_NUMBERS = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)")
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})", r"(?P<year>\d{4}|\d\d)"
_NAMED = [
    re.compile(r"[-/., ]+(?:of )?".join(parts))
    for parts in ((_DAY, _MONTH, _YEAR), (_MONTH, _DAY, _YEAR), (r"(?P<year>\d{4})", _MONTH, _DAY))
]
_UNIX_TIME = re.compile(r"(\d{9,10}(?:\.\d+)?)|(\d{12,13})(?:\.0)?")
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
_DAY_ZERO = {DateSystem.USUAL: date(1899, 12, 30), DateSystem.OLD_MAC: date(1904, 1, 1)}
_CENTURY_PIVOT = 69  # As in POSIX.


class Dates:
    """This class reads the dates of one file, where one such as 31/01/2025 settles the order for the rest."""

    def __init__(self, values: Iterable[object], choices: Choices) -> None:
        self._zone = choices.timezone
        self._chosen = choices.date_order
        self._system = choices.date_system
        self._shown = {order for value in values if (order := _order_shown(_spelling(value)))}

    def read(self, value: object) -> str:
        """Return the time in RFC 3339, in UTC."""
        return self._moment(value).astimezone(UTC).isoformat().replace("+00:00", "Z")

    def read_local(self, value: object) -> str:
        """Return the time in RFC 3339, with the offset that it was written in."""
        moment = self._moment(value)
        has_odd_offset = (moment.utcoffset() or timedelta()) % timedelta(minutes=1)  # Before standard time.
        return self.read(moment) if has_odd_offset else moment.isoformat().replace("+00:00", "Z")

    def _moment(self, value: object) -> datetime:
        try:
            moment = value if isinstance(value, datetime) else self._parse(_spelling(value))
            if moment is None:
                raise Unreadable(
                    f"{quoted(value)} is not a whole date in a known form. Write it as 2025-03-04"
                )
            moment = moment.replace(tzinfo=moment.tzinfo or self._zone)
            moment.astimezone(UTC)  # It overflows at either end of the calendar.
        except (ValueError, OverflowError):
            order = f" with --date-order {self._chosen}" if self._chosen else ""
            raise Unreadable(f"{quoted(value)} is not a date that exists{order}") from None
        return moment

    def _parse(self, text: str) -> datetime | None:
        if unix := _UNIX_TIME.fullmatch(text):
            return datetime.fromtimestamp(float(unix[1]) if unix[1] else int(unix[2]) / 1000, self._zone)
        if _SERIAL.fullmatch(text):
            return self._from_serial(text)
        clock = _CLOCK.search(text)
        day = self._day(text[: clock.start()] if clock else text)
        if day is None:
            return None
        return datetime.combine(date(*day), _time(clock) if clock else time())

    def _from_serial(self, text: str) -> datetime:
        if self._system is None:
            raise Unreadable(
                f"{quoted(text)} looks like a spreadsheet's day number. "
                "Pass --date-system 1900, or 1904 if it comes from an old Mac workbook"
            )
        seconds = round(float(text.replace(",", ".")) * 86_400)
        return datetime.combine(_DAY_ZERO[self._system], time()) + timedelta(seconds=seconds)

    def _day(self, text: str) -> tuple[int, int, int] | None:
        if match := _YEAR_FIRST.fullmatch(text):
            year, month, day = (int(part) for part in match.groups() if part)
            return year, month, day
        if match := _NUMBERS.fullmatch(text):
            parts = dict(zip(self._order(match), match.groups(), strict=True))
            return _year(parts["y"]), int(parts["m"]), int(parts["d"])
        for match in filter(None, (form.fullmatch(text) for form in _NAMED)):
            for month, name in enumerate(_MONTHS.split(), 1):
                if name.startswith(match["month"]):
                    return _year(match["year"]), month, int(match["day"])
        return None

    def _order(self, numbers: re.Match[str]) -> DateOrder:
        has_century = len(numbers[3]) > 2
        if self._chosen and not (has_century and self._chosen is DateOrder.YMD):
            return self._chosen
        if not has_century:
            raise Unreadable(
                f"{quoted(numbers[0])} does not show which part is the year. "
                "Pass --date-order dmy, mdy or ymd"
            )
        if len(self._shown) > 1:
            raise Unreadable(
                f"{quoted(numbers[0])} is among dates of which some put the day first and some the month. "
                "Write them as 2025-03-04"
            )
        if not self._shown and int(numbers[1]) != int(numbers[2]):
            raise Unreadable(
                f"day and month are ambiguous in {quoted(numbers[0])}. Pass --date-order dmy or mdy"
            )
        return next(iter(self._shown), DateOrder.DMY)


def _spelling(value: object) -> str:
    return _WEEKDAY.sub("", " ".join(unicodedata.normalize("NFKC", str(value)).lower().split()))


def _order_shown(text: str) -> DateOrder | None:
    match = _NUMBERS.match(text)
    if match is None or len(match[3]) == 2 or (int(match[1]) > 12) == (int(match[2]) > 12):
        return None
    return DateOrder.DMY if int(match[1]) > 12 else DateOrder.MDY


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) > 2 else year + (1900 if year >= _CENTURY_PIVOT else 2000)


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        if hour > 12:
            raise ValueError(hour)
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    microseconds = int((clock["part"] or "").ljust(6, "0")[:6])
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), microseconds, _zone(clock))


def _zone(clock: re.Match[str]) -> tzinfo | None:
    if not clock["sign"]:
        return UTC if clock["utc"] else None
    offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
    return timezone(-offset if clock["sign"] == "-" else offset)
