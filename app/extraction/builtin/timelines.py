"""When a link held, and what it does to earlier states. When unsure, it does nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from app.domain.model.records import Change
from app.extraction.builtin.links import Link
from app.extraction.builtin.phrases import Kind, Phrase
from app.extraction.builtin.phrasing import Sentence
from app.extraction.builtin.relations import relation_from
from app.extraction.builtin.verbs import Verb
from app.extraction.builtin.wordlists import ORGANIZATION_WORDS, SITING_VERBS
from app.text.dates import NamedTime
from app.text.lexicon import listed_tag, third_person
from app.text.listings import words

# Ways to say one state share a timeline, so that "moved to" can end "is based in".
_TIMELINES = {
    **dict.fromkeys(("live in", "reside in", "base in", "locate in", "headquarter in"), "LIVES_IN"),
    **dict.fromkeys(("work at", "work for", "employ by", "employ at"), "WORKS_AT"),
    "report to": "REPORTS_TO",
}
_CHANGES = {
    **dict.fromkeys(("move to", "relocate to", "emigrate to"), ("LIVES_IN", Change.REPLACES)),
    **dict.fromkeys(("switch to", "migrate to"), ("USES", Change.REPLACES)),
    **dict.fromkeys(("switch from", "migrate from"), ("USES", Change.NEGATES)),
    **dict.fromkeys(("leave", "quit", "resign from", "retire from"), ("WORKS_AT", Change.NEGATES)),
}
# "Now" replaces only where a subject has one object at a time: "now likes tea" ends no other liking.
_ONE_AT_A_TIME = words(
    "LIVES_IN WORKS_AT REPORTS_TO USES COSTS OWNED_BY MANAGED_BY LED_BY ASSIGNED_TO RUNS_ON"
)
_STATIVE_VERBS = words(
    """be have use own like love hate prefer enjoy manage lead run head need require depend rely belong work
    live supply serve support cost contain include sell offer provide maintain host play study teach drive
    speak eat drink attend operate handle pay rent subscribe partner store accept ship"""
)
_DOUBTS = words(
    """if unless whether suppose supposing imagine assuming maybe perhaps probably possibly apparently
    reportedly allegedly supposedly rumor rumour rumors rumours rumored rumoured heard hear think thinks
    thought believe believes guess said says say claims claimed told wish wishes hope hopes hopefully
    doubt doubts denied denies false untrue wonder wonders almost nearly seems according
    dreamed dreamt pretend"""
)
_NOW = words("now nowadays")
_BRIEFLY = words("temporarily briefly early")
# People also "move to" tools and departments, which says nothing of where they live.
_NOT_PLACES = ORGANIZATION_WORDS | words(
    """marketing sales engineering finance support operations product design legal security management
    enterprise pro premium postgres kubernetes docker linux windows android azure slack teams zoom jira
    python rust java go redis kafka salesforce stripe notion google microsoft amazon apple oracle cloud"""
)
_SHORT_PLACES = words("US USA UK UAE NYC LA SF DC U.S. U.K.")


@dataclass(frozen=True, slots=True)
class Timing:
    valid_at: datetime | None = None
    invalid_at: datetime | None = None
    state: str | None = None
    change: Change = Change.NONE


class Timelines:
    """Judges the links of one sentence."""

    def __init__(self, sentence: Sentence, links: Sequence[Link], reference_time: datetime) -> None:
        self._words = {token.lower for token in sentence.tokens}
        self._links = links
        self._said_at = reference_time.astimezone(UTC)
        self._now = reference_time.replace(tzinfo=UTC)  # The sender's clock, comparable with calendar days.
        self._doubtful = sentence.is_question or not self._words.isdisjoint(_DOUBTS)

    def timing(self, link: Link, relation: str, times: Sequence[tuple[str, NamedTime]]) -> Timing:
        verb = link.verb
        if verb is None or self._doubtful:
            return Timing()
        valid_at, invalid_at = self._bounds(verb, times)
        is_ahead = any(time.period[0] > self._now for word, time in times if word not in ("until", "till"))
        if is_ahead or verb.modal or (verb.lead and not (verb.stops or verb.starts)):
            return Timing(valid_at, invalid_at)
        state, change = self._state(link, verb, relation)
        if link.widens and change is not Change.NONE:
            return Timing(valid_at, invalid_at)
        if change is Change.REPLACES and (invalid_at or self._only_adds(link)):
            change = Change.NONE
        return Timing(valid_at, invalid_at, state, change)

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

    def _state(self, link: Link, verb: Verb, relation: str) -> tuple[str | None, Change]:
        if link.object.kind is Kind.TIME or (link.subject.role and not link.equates):
            return None, Change.NONE
        key = " ".join([verb.base, *link.words[len(verb.relation_words()) :]])
        key = key.replace(" back ", " ").replace(" over ", " ")
        if key in _CHANGES:
            return self._change(link, verb, key)
        has_ceased = verb.negated and not self._words.isdisjoint(("anymore", "longer"))
        if has_ceased or (verb.stops and verb.past and not verb.negated):
            return _affirmed_state(link, verb, key), Change.NEGATES
        is_present = (
            not verb.past or (key in _TIMELINES and verb.starts) or (verb.bare and verb.base in SITING_VERBS)
        )
        if verb.negated or verb.stops or not is_present or link.indirect:
            return None, Change.NONE
        if key not in _TIMELINES and verb.base not in _STATIVE_VERBS and not verb.passive:
            return None, Change.NONE
        state = relation if link.object.role else _TIMELINES.get(key, relation)
        is_single = state in _ONE_AT_A_TIME or bool(link.subject.role)
        return state, Change.REPLACES if is_single and self._says_now(verb) else Change.NONE

    def _says_now(self, verb: Verb) -> bool:
        has_one_clause = len({link.clause for link in self._links if link.verb}) == 1
        return not _NOW.isdisjoint(self._words if has_one_clause else verb.adverbs)

    def _change(self, link: Link, verb: Verb, key: str) -> tuple[str | None, Change]:
        state, change = _CHANGES[key]
        is_done = verb.past and not (verb.negated or verb.passive or verb.lead)
        if not is_done or link.indirect or link.object.role or not self._words.isdisjoint(_BRIEFLY):
            return None, Change.NONE
        if state == "LIVES_IN" and not _may_be_place(link.object):
            return None, Change.NONE
        if state == "USES" and any(other.preposition == "from" for other in self._siblings(link)):
            return state, Change.NONE  # The text says which one ended; other things stay in use.
        return state, change

    def _siblings(self, link: Link) -> list[Link]:
        return [
            other
            for other in self._links
            if other.object.start != link.object.start
            and other.clause == link.clause
            and other.subject.start == link.subject.start
        ]

    def _only_adds(self, link: Link) -> bool:
        """Two new objects would end each other, and "also" keeps the old one."""
        is_listed = any(other.words == link.words and not other.widens for other in self._siblings(link))
        return is_listed or not self._words.isdisjoint(("also", "too", "additionally"))


def _affirmed_state(link: Link, verb: Verb, key: str) -> str:
    """The state that the affirmed sentence would have had."""
    if link.subject.role:
        return relation_from(f"has {link.subject.role.lower()}")
    rest = key.split()[1:]
    if link.object.role:
        rest += [link.object.role.lower(), "of"]
    elif key in _TIMELINES:
        return _TIMELINES[key]
    elif link.equates and link.object.determiner in ("a", "an"):
        rest.append("a")
    return relation_from(" ".join([verb.word if verb.passive else third_person(verb.base), *rest]))


def _may_be_place(phrase: Phrase) -> bool:
    if phrase.kind is Kind.NOUN:  # A name typed in lower case.
        return (
            not listed_tag(phrase.text)
            and listed_tag(phrase.text.title()) == "NNP"
            and phrase.text not in _NOT_PLACES
        )
    if phrase.kind is not Kind.NAME or phrase.described_as in ("team", "plan", "tier", "platform", "project"):
        return False
    if phrase.text in _SHORT_PLACES:
        return True
    first = phrase.text.split()[0]
    is_plain = first.istitle() and not any(char.isdigit() for char in phrase.text)
    return is_plain and _NOT_PLACES.isdisjoint(phrase.lower.replace(".", "").split())
