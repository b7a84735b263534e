"""This module tells when a link held, and whether it is a lasting state or an event.

What a statement does to earlier ones is decided in `app.extraction.changes`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from app.extraction.builtin.links import Link
from app.extraction.builtin.phrases import Kind
from app.extraction.builtin.phrasing import Sentence
from app.extraction.builtin.verbs import Verb
from app.extraction.builtin.wordlists import SITING_VERBS
from app.extraction.changes.cues import DOUBTS
from app.text.dates import NamedTime
from app.text.listings import words

# Ways to say one state share a timeline, so that a caller's exclusive LIVES_IN can end "is based in".
_TIMELINES = {
    **dict.fromkeys(("live in", "reside in", "base in", "locate in", "headquarter in"), "LIVES_IN"),
    **dict.fromkeys(("work at", "work for", "employ by", "employ at"), "WORKS_AT"),
    "report to": "REPORTS_TO",
}
_STATIVE_VERBS = words(
    """be have use own like love hate prefer enjoy manage lead run head need require depend rely belong work
    live supply serve support cost contain include sell offer provide maintain host play study teach drive
    speak eat drink attend operate handle pay rent subscribe partner store accept ship"""
)


@dataclass(frozen=True, slots=True)
class Timing:
    valid_at: datetime | None = None
    invalid_at: datetime | None = None
    state: str | None = None


class Timelines:
    """This class judges the links of one sentence."""

    def __init__(self, sentence: Sentence, reference_time: datetime) -> None:
        self._said_at = reference_time.astimezone(UTC)
        self._now = reference_time.replace(tzinfo=UTC)  # The sender's clock, comparable with calendar days.
        self._doubtful = sentence.is_question or any(token.lower in DOUBTS for token in sentence.tokens)

    def timing(self, link: Link, relation: str, times: Sequence[tuple[str, NamedTime]]) -> Timing:
        verb = link.verb
        if verb is None or self._doubtful:
            return Timing()
        valid_at, invalid_at = self._bounds(verb, times)
        is_ahead = any(time.period[0] > self._now for word, time in times if word not in ("until", "till"))
        if is_ahead or verb.modal or (verb.lead and not verb.starts):
            return Timing(valid_at, invalid_at)
        return Timing(valid_at, invalid_at, _state(link, verb, relation))

    def _bounds(
        self, verb: Verb, times: Sequence[tuple[str, NamedTime]]
    ) -> tuple[datetime | None, datetime | None]:
        valid_at = invalid_at = None
        for preposition, time in times:
            start, end = time.period
            closes_range = preposition == "to" and valid_at is not None and verb.past
            if closes_range or preposition in ("until", "till", "through"):
                # "From 2019 to 2021" stopped during 2021, and "until Friday" still holds on Friday.
                is_inclusive = (
                    not closes_range or end - start == timedelta(days=1) or start <= self._now < end
                )
                invalid_at = None if verb.negated else end if is_inclusive else start
            elif valid_at is None and not verb.modal and start <= self._now:
                # "Today" began before things that were said earlier today, so it keeps the episode's time.
                happened = verb.past and end <= self._now and preposition in ("", "in", "on", "at", "during")
                valid_at = min(start, self._said_at) if happened or preposition in ("since", "from") else None
        if valid_at and invalid_at and invalid_at <= valid_at:
            return valid_at, None
        return valid_at, invalid_at


def _state(link: Link, verb: Verb, relation: str) -> str | None:
    """Return the timeline of a link that states how things are, or None for an event or a denial."""
    if link.object.kind is Kind.TIME or (link.subject.role and not link.equates):
        return None
    key = " ".join([verb.base, *link.words[len(verb.relation_words()) :]])
    is_sited = verb.bare and verb.base in SITING_VERBS
    is_present = not verb.past or (key in _TIMELINES and verb.starts) or is_sited
    if verb.negated or not is_present or link.indirect:
        return None
    if key not in _TIMELINES and verb.base not in _STATIVE_VERBS and not verb.passive:
        return None
    return relation if link.object.role else _TIMELINES.get(key, relation)
