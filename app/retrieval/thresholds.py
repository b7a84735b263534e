"""This module compares the amounts in a query with the thresholds that a rule states."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from app.text.listings import ordered_words

_MONEY, _TIME = "money", "time"
_HOURS = {"minute": 1 / 60, "min": 1 / 60, "hour": 1, "day": 24, "week": 168, "month": 730, "year": 8_760}
_SMALL_NUMBERS = ordered_words("one two three four five six seven eight nine ten eleven twelve")
_MULTIPLES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6}
_CURRENCY = r"[$€£¥₹]|\b(?:usd|eur|gbp|chf|cad|aud|jpy|inr|dollars?|euros?|pounds?)\b"
_AMOUNT = regex.compile(
    rf"""(?<![\w.,/-])(?<!\d:)(?P<currency>(?:{_CURRENCY})\ ?)?
    (?P<number>\d{{1,3}}(?:[,.]\d{{3}})+(?:[.,]\d\d)?|\d+(?:[.,]\d\d?)?|{"|".join(_SMALL_NUMBERS)})
    (?:\ ?(?P<multiple>k|m|thousand|million))?\b(?![:/]\d|-\d)
    (?:[ -]?(?:(?P<currency>{_CURRENCY})|(?P<unit>%)
        |(?:(?:working|business|calendar)\ )?(?P<unit>\p{{L}}+)))?""",
    regex.VERBOSE | regex.IGNORECASE,
)
_ABOVE = regex.compile(
    r"(?:\b(?:over|above|exceed\w*|(?:more|greater|higher|longer|larger|older) than"
    r"|at least|after|beyond)|[>≥]=?) ?$"
)
_BELOW = regex.compile(r"(?:\b(?:under|below|(?:less|fewer|lower|shorter) than)|[<≤]=?) ?$")
_LIMIT = regex.compile(r"\b(?:up to|within|at most|capped at|limited to|maximum of|limit (?:is|of)) $")
_OR_MORE = regex.compile(
    r"\b(?:or|and) (?:(?P<above>more|over|above|higher|longer)|less|under|below|fewer)\b"
)
_GROUPED = regex.compile(r"[,.](?=\d{3})")
_MAX_AMOUNTS = 50


class Amount(NamedTuple):
    value: float
    unit: str  # Empty for a bare number.


class Threshold(NamedTuple):
    """A rule applies to the amounts from `low` to `high`."""

    low: float
    high: float
    unit: str


def amounts_in(text: str) -> list[Amount]:
    return [amount for amount, _ in _amounts(text)][:_MAX_AMOUNTS]


def thresholds_in(text: str) -> list[Threshold]:
    found = []
    for (value, unit), match in _amounts(text):
        before = text[max(0, match.start() - 20) : match.start()].lower()
        following = _OR_MORE.search(text[match.end("number") : match.end() + 12].lower())
        if _ABOVE.search(before) or (following and following["above"]):
            found.append(Threshold(value, float("inf"), unit))
        elif _BELOW.search(before) or following:
            found.append(Threshold(0, value, unit))
        elif _LIMIT.search(before):  # A limit matters on both of its sides.
            found.append(Threshold(0, float("inf"), unit))
    return found


def verdict(amounts: Sequence[Amount], thresholds: Sequence[Threshold]) -> int:
    """Return 1 if an amount is within a threshold of its unit, -1 if all are outside, and else 0."""
    within = [
        threshold.low <= amount.value <= threshold.high
        for threshold in thresholds
        for amount in amounts
        if amount.unit and amount.unit == threshold.unit
    ]
    return (1 if any(within) else -1) if within else 0


def _amounts(text: str) -> Iterator[tuple[Amount, regex.Match[str]]]:
    for match in _AMOUNT.finditer(text):
        number, unit = match["number"].lower(), (match["unit"] or "").lower().removesuffix("s")
        is_written = number in _SMALL_NUMBERS
        value = (
            _SMALL_NUMBERS.index(number) + 1
            if is_written
            else float(_GROUPED.sub("", number).replace(",", "."))
        )
        value *= _MULTIPLES.get((match["multiple"] or "").lower(), 1)
        if unit in _HOURS and not match["currency"]:
            yield Amount(value * _HOURS[unit], _TIME), match
        # People often leave the currency out of a sum, but they still group its digits or give its cents.
        elif match["currency"] or (
            unit != "%" and (match["multiple"] or not (is_written or number.isdigit()))
        ):
            yield Amount(value, _MONEY), match
        else:
            yield Amount(value, unit), match
