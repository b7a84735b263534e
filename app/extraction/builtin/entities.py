"""This module turns an episode's names into entities, by what the whole episode says about each."""

from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto

from app.domain.model.proposal import ProposedEntity
from app.extraction.builtin.links import Link
from app.extraction.builtin.phrases import MAX_PHRASE_CHARS, Kind, Phrase, head_of
from app.extraction.builtin.wordlists import KIND_NOUNS
from app.extraction.names.labels import (
    ORGANIZATION,
    PERSON,
    PLACE,
    label_by_spelling,
    label_of_noun,
    likely_label,
)
from app.extraction.names.short_forms import short_forms
from app.extraction.names.wordlists import JOB_TITLES, PRIVATE_NOUNS
from app.text.listings import words
from app.text.names import collapse_spacing
from app.text.spellings import spelling_key

_PERSONAL_VERBS = words("live marry born die graduate study retire resign feel sleep eat drink wake")
_VERBS_OF_THINGS = words("use join leave quit own found acquire buy run attend visit play write")
_VERBS_DONE_TO_THINGS = words("found locate headquarter establish build make manufacture acquire own")
_SAID_OF_STAFF = ("work at", "work for", "report to")
_LEADING_TO_THINGS = words("move relocate fly travel drive go return")
_LEADING_TO_PLACES = words("live reside base locate headquarter born die situate")
_GENDERS = {"he": "he", "him": "he", "she": "she", "her": "she"}
_NEARBY_PHRASES = 20


class Nature(Enum):
    """Whether "she" or "it" can stand for an entity."""

    PERSON = auto()
    THING = auto()
    UNKNOWN = auto()


def clean_name(text: str) -> str:
    """Return the text cut to a name's length and without control characters. It may be empty."""
    start = text.lstrip()[: 2 * MAX_PHRASE_CHARS]
    if not start.isprintable():
        start = "".join(char if char.isprintable() else " " for char in start)
    return collapse_spacing(start)[:MAX_PHRASE_CHARS].rstrip()


def speaker_entity(speaker: str) -> ProposedEntity | None:
    """Return the person whom "I" means, or None if the speaker has no printable name."""
    name = clean_name(speaker)
    return ProposedEntity(name, (PERSON,), short_forms=short_forms(name, PERSON)) if name else None


class Names:
    """What a whole episode shows about the names in it."""

    def __init__(self, phrases: Iterable[Phrase], links: Iterable[Link]) -> None:
        self._labels: dict[str, str | None] = {}  # Those that the spelling or the text gives.
        self._things: set[str] = set()
        self._nouns: dict[str, set[str]] = defaultdict(set)
        # "In Paris" and "my daughter Paris" are not short for Paris Okafor.
        self._complete: set[str] = set()
        self._pronouns: dict[Phrase, int] = {}
        for position, phrase in enumerate(phrases):
            self._note_phrase(phrase)
            if phrase.kind is Kind.PRONOUN and phrase.lower in _GENDERS:
                self._pronouns[phrase] = position
        self._genders = {position: _GENDERS[phrase.lower] for phrase, position in self._pronouns.items()}
        for link in links:
            self._note_phrase(link.subject)
            self._note_phrase(link.object)
            self._note_subject(link)
            self._note_object(link)
        self._full_names: dict[str, dict[str, str]] = defaultdict(dict)  # By short form and spelling key.
        self._gather_full_names()

    def nature(self, name: str) -> Nature:
        label = self._label(name)
        if label == PERSON:
            return Nature.PERSON
        return Nature.THING if label or name in self._things else Nature.UNKNOWN

    def is_called(self, name: str, noun: str) -> bool:
        """Return whether a noun is in the name, or the episode describes the name by it."""
        return noun in name.lower().split() or noun in self._nouns.get(name, ())

    def has_both_genders_near(self, pronoun: Phrase) -> bool:
        """Return whether "he" and "she" both occur around a pronoun, so that two people are meant."""
        if (position := self._pronouns.get(pronoun)) is None:
            return False
        nearby = range(position - _NEARBY_PHRASES, position + _NEARBY_PHRASES)
        return {"he", "she"} <= set(map(self._genders.get, nearby))

    def entity(self, phrase: Phrase) -> ProposedEntity:
        if phrase.known:
            return ProposedEntity(phrase.text)
        if phrase.kind is Kind.NOUN:
            return ProposedEntity(phrase.text, _as_labels(label_by_spelling(phrase.text)), may_vary=True)
        if phrase.time:
            start, end = phrase.time.period
            # However a day is written, it is one entity.
            day = start.date().isoformat()
            return ProposedEntity(day if (end - start).days == 1 else phrase.text, ("Date",))
        if phrase.kind is Kind.QUANTITY:
            return ProposedEntity(phrase.text, ("Quantity",))
        name = phrase.text
        may_be_short = name not in self._complete
        full_names = self._full_names.get(name, {})
        if may_be_short and len(full_names) == 1:
            (name,) = full_names.values()
        forms, label = self._short_forms(name), self._label(name)
        is_open = may_be_short and not full_names and not forms and label != PLACE
        return ProposedEntity(name, _as_labels(label), short_forms=forms, may_be_short=is_open, may_vary=True)

    def _gather_full_names(self) -> None:
        """Note the names that each short form may mean. Variants of one name count once."""
        forms = {name: self._short_forms(name) for name in self._labels}
        parts = {spelling_key(short) for name in forms if len(forms[name]) > 2 for short in forms[name]}
        for name, shorts in forms.items():
            if spelling_key(name) not in parts:  # "Dr Lund" is no rival to Peter Lund.
                for short in shorts:
                    self._full_names[short].setdefault(spelling_key(name), name)

    def _label(self, name: str) -> str | None:
        label = self._labels.get(name) or likely_label(name)
        return None if label == PERSON and name in self._things and not self._labels.get(name) else label

    def _short_forms(self, name: str) -> tuple[str, ...]:
        return short_forms(name, self._label(name), is_thing=name in self._things)

    def _note(self, phrase: Phrase, label: str | None) -> None:
        if phrase.kind is Kind.NAME and not self._labels.get(phrase.text):
            self._labels[phrase.text] = label_by_spelling(phrase.text) or label

    def _describe(self, phrase: Phrase, noun: str) -> None:
        self._nouns[phrase.text].add(noun)
        label = label_of_noun(noun)
        # A customer or a client may be a person as well as a company.
        is_person = noun in ("customer", "client") and likely_label(phrase.text) == PERSON
        self._note(phrase, PERSON if is_person else label)
        if noun in PRIVATE_NOUNS:
            self._complete.add(phrase.text)
        if (noun in KIND_NOUNS or noun in PRIVATE_NOUNS) and label != PERSON:
            self._things.add(phrase.text)

    def _note_phrase(self, phrase: Phrase) -> None:
        if phrase.kind is not Kind.NAME:
            return
        self._note(phrase, None)
        if phrase.described_as:
            self._describe(phrase, phrase.described_as)
        is_code = phrase.text.rpartition(" ")[2].isupper() and not phrase.text.endswith(("I", "V", "."))
        if is_code or any(map(str.isdigit, phrase.text)) or (phrase.determiner == "the" and not phrase.role):
            self._things.add(phrase.text)
        if phrase.role.lower() in JOB_TITLES - {"manager"}:
            self._things.add(phrase.text)

    def _note_subject(self, link: Link) -> None:
        subject, verb = link.subject, link.verb
        if verb is None or subject.kind is not Kind.NAME or subject.role:
            return
        if link.equates and (link.object.role or link.object.kind is Kind.NOUN) and not verb.negated:
            self._describe(subject, head_of(link.object.role or link.object.text))
        if f"{verb.base} {link.preposition}" in _SAID_OF_STAFF or verb.base in _PERSONAL_VERBS:
            self._note(subject, None if subject.text in self._things else PERSON)
        elif verb.passive and verb.base in _VERBS_DONE_TO_THINGS:
            self._things.add(subject.text)
            self._note(subject, ORGANIZATION if verb.base in ("headquarter", "acquire") else None)

    def _note_object(self, link: Link) -> None:
        target, preposition = link.object, link.preposition
        if target.kind is not Kind.NAME or target.role:
            return
        verb = link.verb.base if link.verb else ""
        if link.equates and link.subject.role:
            self._describe(target, head_of(link.subject.role))
        is_destination = preposition in ("to", "from") and verb in _LEADING_TO_THINGS
        if preposition in ("in", "near") or is_destination or link.widens:
            self._complete.add(target.text)
        is_acted_on = verb in _VERBS_OF_THINGS - {"visit"} and not preposition
        if preposition in ("in", "at", "on") or is_destination or is_acted_on:
            self._things.add(target.text)
        if verb in _LEADING_TO_PLACES and preposition in ("in", "near"):
            self._note(target, PLACE)
        elif verb == "work" and preposition in ("at", "for") and likely_label(target.text) is None:
            self._note(target, ORGANIZATION)


def _as_labels(label: str | None) -> tuple[str, ...]:
    return (label,) if label else ()
