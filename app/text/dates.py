"""This module finds the times that English text names.

A time is a period of whole calendar days in UTC, with its end excluded. The reference time's own UTC offset
decides which day "today" is.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import zip_longest

from app.text.listings import ordered_words

type Period = tuple[datetime, datetime]

MONTHS = ordered_words(
    "january february march april may june july august september october november december"
)
WEEKDAYS = ordered_words("monday tuesday wednesday thursday friday saturday sunday")

_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
_SEASON_STARTS = {"spring": 3, "summer": 6, "fall": 9, "autumn": 9, "winter": 12}  # Northern hemisphere.
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_SHIFTS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1, "coming": 1}
_DAY_WORDS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_NUMBER_WORDS = ordered_words("one two three four five six seven eight nine ten eleven twelve")
_COUNTS = {word: (count, count) for count, word in enumerate(_NUMBER_WORDS, 1)} | {
    "a": (1, 1),
    "an": (1, 1),
    "couple": (2, 3),
    "few": (2, 5),
    "several": (3, 7),
}

_MONTH = rf"(?:{'|'.join(MONTHS)}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?)"
_WEEKDAY = rf"(?:{'|'.join(WEEKDAYS)})"
_SEASON = rf"(?:{'|'.join(_SEASON_STARTS)})"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)"
_COUNT = rf"(?:a )?(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})(?: of)?"
_UNIT = r"(?P<unit>day|weekend|week|month|quarter|year)"
_SHIFT = rf"(?P<shift>{'|'.join(_SHIFTS)})"
_LEADS = ordered_words(
    "in on since until till by from before after during of through between early late mid year"
)
_AFTER_LEAD = "(?:" + "|".join(rf"(?<=\b{word}[ -])" for word in _LEADS) + ")"
_NO_AMOUNT = r"(?![.,/-]\d|%| (?!(?:was|is|has|as|its|his)\b)(?-i:[a-z]{2,}s)\b)"

_WORD = re.compile(r"[a-z]+|\d{4}")
_ANY_YEAR = "0000"  # The cue word that every four digits count as.
_FUTURE = re.compile(r"\b(?:will|going to|due|until|till|plans?|planning|scheduled|expires)\b|['’]ll\b", re.I)
_START_LEAD = re.compile(r"\b(?:from|effective|starting|as of)(?: on| in)? \Z", re.I)
_PRESENT = re.compile(r"\b(?:is|are|am|do|does)\b|\b(?:what|who)['’]s\b", re.I)
_PAST = re.compile(r"\b(?:since|was|were|did|had|went|[a-z]{2,20}[^e\W]ed)\b", re.I)


@dataclass(frozen=True, slots=True)
class NamedTime:
    """A named time is a `period` that `text[start:end]` names.

    It is absolute if it means the same whenever it is said.
    """

    start: int
    end: int
    period: Period
    absolute: bool


@dataclass(frozen=True, slots=True)
class _Now:
    day: datetime
    leaning: int  # Which way "on Friday" points: -1 back, 1 ahead, 0 unknown.


def named_period(text: str, reference_time: datetime, *, asked: bool = False) -> Period | None:
    """Return the period that a text talks about: the first that it names, or all of "from X to Y"."""
    times = named_times(text, reference_time, asked=asked)
    if not times:
        return None
    first = times[0]
    if len(times) > 1 and text[first.end : times[1].start].strip() in ("and", "to", "through", "-", "–"):
        return min(first.period[0], times[1].period[0]), max(first.period[1], times[1].period[1])
    return first.period


def announced_start(text: str, reference_time: datetime) -> datetime | None:
    """Return the day from which the text says that something holds, as in "effective 1 July"."""
    times = named_times(text, reference_time)
    for time, following in zip_longest(times, times[1:]):
        opens_range = following is not None and text[time.end : following.start].strip() == "to"
        if _START_LEAD.search(text, 0, time.start) and not opens_range:
            return time.period[0]
    return None


def named_times(text: str, reference_time: datetime, *, asked: bool = False) -> list[NamedTime]:
    """Return every time that the text names, in order and without overlap.

    A question to memory (`asked`) is about the past unless its verb says otherwise.
    """
    words = {_ANY_YEAR if word.isdigit() else word for word in _WORD.findall(text.lower())}
    if words.isdisjoint(_ALL_CUES):
        return []
    leaning = _leaning(text, asked)
    times: list[NamedTime] = []
    candidates = _candidates(text, words, reference_time, leaning)
    for time in sorted(candidates, key=lambda time: (time.start, -time.end)):
        if not times or time.start >= times[-1].end:
            times.append(time)
    return times


def _leaning(text: str, asked: bool) -> int:
    if _FUTURE.search(text):
        return 1
    return -1 if _PAST.search(text) or (asked and not _PRESENT.search(text)) else 0


def _candidates(text: str, words: set[str], reference: datetime, leaning: int) -> Iterator[NamedTime]:
    today = datetime(reference.year, reference.month, reference.day, tzinfo=UTC)
    for cues, pattern, resolve in _FORMS:
        if words.isdisjoint(cues):
            continue
        for match in pattern.finditer(text):
            try:
                period = resolve(match, _Now(today, leaning))
            except (ValueError, OverflowError, KeyError):
                continue  # 31 February, a year beyond the calendar, or a look-alike such as "ſ" for "s".
            if period:
                yield NamedTime(match.start(), match.end(), period, bool(match.groupdict().get("year")))


def _days(first: datetime, count: int = 1) -> Period:
    return first, first + timedelta(days=count)


def _months(year: int, month: int, count: int = 1) -> Period:
    """Return a run of months. `month` may lie outside 1–12, and then carries into the year."""
    first = year * 12 + month - 1
    start, end = (datetime(index // 12, index % 12 + 1, 1, tzinfo=UTC) for index in (first, first + count))
    return start, end


def _shifted(unit: str, shift: int, today: datetime) -> Period:
    if unit == "day":
        return _days(today + timedelta(days=shift))
    if size := _MONTHS_IN.get(unit):
        return _months(today.year, (today.month - 1) // size * size + 1 + shift * size, size)
    monday = today + timedelta(days=7 * shift - today.weekday())
    return _days(monday, 7) if unit == "week" else _days(monday + timedelta(days=5), 2)


def _recurring(periods: list[Period], shift: str | None, now: _Now) -> Period:
    """Pick among the consecutive occurrences of a weekday, month or season."""
    direction = _SHIFTS[shift.lower()] if shift else 0
    if direction < 0:
        return [period for period in periods if period[1] <= now.day][-1]
    if direction > 0:
        return next(period for period in periods if period[0] > now.day)
    if now.leaning < 0:
        return [period for period in periods if period[0] <= now.day][-1]
    if now.leaning > 0:
        return next(period for period in periods if period[1] > now.day)
    return min(periods, key=lambda period: max(period[0] - now.day, now.day - period[1]))


def _may_be_verb(match: re.Match[str]) -> bool:
    """Return true for "option 2 may fail", and false for "on 2 may" and "2nd may"."""
    if match["month"] not in ("may", "march", "mar") or re.search(r"\d(?:st|nd|rd|th)", match[0]):
        return False
    lead = match.string[max(0, match.start() - 7) : match.start()].lower().split()
    return not lead or lead[-1] not in ("in", "on", "since", "until", "during")


def _calendar(match: re.Match[str], now: _Now) -> Period | None:
    parts = match.groupdict()
    name, day, year = parts["month"], parts.get("day"), parts.get("year")
    if not year and _may_be_verb(match):
        return None
    month = int(name) if name.isdigit() else _MONTH_NUMBERS[name[:3].lower()]

    def in_year(number: int) -> Period:
        return _days(datetime(number, month, int(day), tzinfo=UTC)) if day else _months(number, month)

    if year:
        return in_year(int(year))
    if parts.get("years"):
        return in_year(now.day.year + _SHIFTS[parts["years"].lower()])
    years = range(now.day.year - 1, now.day.year + 2)
    if (month, day) == (2, "29"):
        years = range(now.day.year // 4 * 4 - 4, now.day.year + 5, 4)
    return _recurring([in_year(number) for number in years], parts.get("shift"), now)


def _season(match: re.Match[str], now: _Now) -> Period:
    parts = match.groupdict()
    month = _SEASON_STARTS[parts["season"].lower()]
    if parts.get("year"):
        return _months(int(parts["year"]), month, 3)
    return _recurring([_months(now.day.year + step, month, 3) for step in range(-2, 2)], parts["shift"], now)


def _weekday(match: re.Match[str], now: _Now) -> Period:
    offset = [name[:3] for name in WEEKDAYS].index(match["weekday"][:3].lower()) - now.day.weekday()
    days = [_days(now.day + timedelta(days=offset + step)) for step in (-7, 0, 7)]
    return _recurring(days, match.groupdict().get("shift"), now)


def _count(match: re.Match[str]) -> tuple[int, int]:
    word = (match["count"] or "one").lower()
    return (int(word), int(word)) if word.isdigit() else _COUNTS[word]


def _ago(match: re.Match[str], now: _Now) -> Period:
    least, most = _count(match)
    unit = match["unit"].lower()
    return _shifted(unit, -most, now.day)[0], _shifted(unit, -least, now.day)[1]


def _ahead(match: re.Match[str], now: _Now) -> Period | None:
    if now.leaning <= 0 and not match["anchor"]:
        return None  # "built in two weeks" is a duration.
    least, most = _count(match)
    unit = match["unit"].lower()
    return _shifted(unit, least, now.day)[0], _shifted(unit, most, now.day)[1]


def _recent(match: re.Match[str], now: _Now) -> Period:
    length = {"day": 1, "month": 31, "quarter": 92, "year": 366}.get(match["unit"].lower(), 7)
    return now.day - timedelta(days=length * _count(match)[1]), now.day + timedelta(days=1)


def _day_word(match: re.Match[str], now: _Now) -> Period:
    return _shifted("day", _DAY_WORDS[match["word"].lower()] * (2 if match["twice"] else 1), now.day)


def _relative(match: re.Match[str], now: _Now) -> Period:
    return _shifted((match["unit"] or "day").lower(), _SHIFTS[match["shift"].lower()], now.day)


def _year(match: re.Match[str], _: _Now) -> Period:
    quarter = match.groupdict().get("quarter")
    year = int(match["year"])
    return _months(year, int(quarter) * 3 - 2, 3) if quarter else _months(year, 1, 12)


type _Resolver = Callable[[re.Match[str], _Now], Period | None]


def _form(cues: str, pattern: str, resolve: _Resolver) -> tuple[frozenset[str], re.Pattern[str], _Resolver]:
    """Compile a pattern.

    It runs only on text that holds one of its cue words, which keeps plain text fast.
    """
    return frozenset(cues.split()), re.compile(rf"(?<![\w/$€£#]){pattern}(?!\w)", re.I), resolve


_MONTH_CUES = " ".join([*MONTHS, *_MONTH_NUMBERS, "sept"])
_SHIFT_CUES = " ".join(_SHIFTS)
_NAMED_MONTH = rf"(?P<month>{_MONTH})"
_WHICH_YEAR = rf"(?:(?:,? ?| of ){_YEAR}|,? (?:of )?(?P<years>last|this|next) year)"
_TIME_OF_DAY = r"(?:T[\d:.]{5,15}(?:Z|[+-][\d:]{2,5})?)?"
_SHORT_WEEKDAY = rf"(?P<weekday>{_WEEKDAY}|mon|tues?|wed|thur?s?|fri)"
_FORMS = (
    _form(_ANY_YEAR, rf"(?<!-){_YEAR}[-/](?P<month>\d\d)[-/](?P<day>\d\d){_TIME_OF_DAY}(?!-\d)", _calendar),
    _form(_ANY_YEAR, rf"{_AFTER_LEAD}{_YEAR}-(?P<month>0[1-9]|1[0-2])(?!-)", _calendar),
    _form(_MONTH_CUES, rf"{_DAY}(?: of)? {_NAMED_MONTH}{_WHICH_YEAR}?", _calendar),
    _form(_MONTH_CUES, rf"{_NAMED_MONTH},? (?:the )?{_DAY}{_WHICH_YEAR}?", _calendar),
    _form(_MONTH_CUES, rf"{_NAMED_MONTH}{_WHICH_YEAR}", _calendar),
    _form(_MONTH_CUES, rf"{_SHIFT} {_NAMED_MONTH}", _calendar),
    _form(_MONTH_CUES, rf"{_AFTER_LEAD}{_NAMED_MONTH}(?!['’]s| \d| (?-i:[A-Z][a-z]))", _calendar),
    _form(_ANY_YEAR, rf"(?P<season>{_SEASON})(?: of)? {_YEAR}", _season),
    _form(" ".join(_SEASON_STARTS), rf"{_SHIFT} (?P<season>{_SEASON})", _season),
    _form(_ANY_YEAR, rf"Q(?P<quarter>[1-4])(?: of)? {_YEAR}", _year),
    _form(_ANY_YEAR, rf"{_AFTER_LEAD}{_YEAR}{_NO_AMOUNT}", _year),
    _form(_ANY_YEAR, rf"(?:(?<=\d{{4}} to )|(?<=\d{{4}} and )){_YEAR}{_NO_AMOUNT}", _year),
    _form("last next this", rf"(?:this )?{_SHIFT} {_SHORT_WEEKDAY}", _weekday),
    _form(
        " ".join(WEEKDAYS),
        rf"(?<!every )(?<!each )(?P<weekday>{_WEEKDAY})(?!,? \w+ \d|,? \d+\w* [JFMASOND])",
        _weekday,
    ),
    _form("ago back", rf"{_COUNT} {_UNIT}s? (?:ago|back)", _ago),
    _form("days weeks months years now", rf"in {_COUNT} {_UNIT}s?(?P<anchor> from now)?", _ahead),
    _form("last past", rf"the (?:last|past)(?: {_COUNT})? {_UNIT}s?(?! of)", _recent),
    _form(
        " ".join(_DAY_WORDS),
        rf"(?P<twice>(?:the )?day (?:before|after) )?(?P<word>{'|'.join(_DAY_WORDS)})",
        _day_word,
    ),
    _form(
        _SHIFT_CUES,
        rf"(?<!the )(?:this )?{_SHIFT} (?:(?!day){_UNIT}|night|morning|afternoon|evening)(?! of)",
        _relative,
    ),
)
_ALL_CUES = frozenset().union(*(cues for cues, _, _ in _FORMS))
