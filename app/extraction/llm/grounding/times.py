"""These rules tell whether a passage names the times that a model gave."""

import re
from datetime import datetime, timedelta

from app.extraction.llm.grounding.lexicon import ENDINGS
from app.extraction.llm.grounding.words import words_of
from app.text.dates import named_times

_CLOCK = re.compile(r"(?<![\d:])(\d{1,2})(?::(\d\d)|(?= ?[ap]\.?m\b))", re.IGNORECASE)
_DEADLINE_LEAD = re.compile(r"\b(?:until|till|to|through|by|before) (?:the end of )?\Z", re.IGNORECASE)


def grounded_start(moment: datetime, text: str, reference_time: datetime) -> datetime | None:
    """The start of the named period that holds the moment: "in March" does not say 17 March."""
    for time in named_times(text, reference_time):
        start, end = time.period
        if start <= moment < end and not _DEADLINE_LEAD.search(text, 0, time.start):
            return moment if _names_clock_time(text, moment) else start
    return None


def grounded_end(moment: datetime, text: str, reference_time: datetime) -> datetime | None:
    """The nearer edge of the named period that holds the moment, if the text speaks of an end at all."""
    if ENDINGS.isdisjoint(word.key for word in words_of(text)):
        return None
    for time in named_times(text, reference_time):
        start, end = time.period
        if start <= moment <= end and _is_end(text, time.start):
            if _names_clock_time(text, moment):
                return moment
            return start if moment - start < end - moment else end
    return None


def _is_end(text: str, position: int) -> bool:
    """A word such as "to" marks an end only just before the time: "moved to Rome in May" names none."""
    lead = [word.key for word in words_of(text[:position])]
    linking = {"to", "and", "-", "–"}
    return not linking.isdisjoint(lead[-1:]) or not (ENDINGS - linking).isdisjoint(lead)


def _names_clock_time(text: str, moment: datetime) -> bool:
    return any(
        timedelta(hours=int(hour) % 12, minutes=int(minute or 0))
        == timedelta(hours=moment.hour % 12, minutes=moment.minute)
        for hour, minute in _CLOCK.findall(text)
    )
