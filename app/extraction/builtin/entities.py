"""The entities behind an episode's names: their labels, and which short names mean which full ones."""

from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto

from app.domain.model.proposal import ProposedEntity
from app.extraction.builtin.links import Link
from app.extraction.builtin.phrases import MAX_PHRASE_CHARS, Kind, Phrase, head_of
from app.extraction.builtin.wordlists import (
    GIVEN_NAMES,
    HONORIFICS,
    JOB_TITLES,
    KIND_NOUNS,
    LEGAL_SUFFIXES,
    ORGANIZATION_WORDS,
    PERSON_NOUNS,
    PLACE_WORDS,
)
from app.text.lexicon import listed_tag
from app.text.listings import words
from app.text.names import collapse_spacing

_PERSONAL_VERBS = words("live marry born die graduate study retire resign")
_VERBS_OF_THINGS = words("use join leave quit own found acquire buy run attend visit play write")
_VERBS_DONE_TO_THINGS = words("found locate headquarter establish build make manufacture acquire own")
_SAID_OF_STAFF = ("work at", "work for", "report to")
_LEADING_TO_THINGS = ("work for", "move to", "relocate to")


class Nature(Enum):
    PERSON = auto()
    THING = auto()
    UNKNOWN = auto()


def clean_name(text: str) -> str:
    """Short enough, and with no control characters. May be empty."""
    start = text.lstrip()[: 2 * MAX_PHRASE_CHARS]
    if not start.isprintable():
        start = "".join(char if char.isprintable() else " " for char in start)
    return collapse_spacing(start)[:MAX_PHRASE_CHARS].rstrip()


def speaker_entity(speaker: str) -> ProposedEntity | None:
    name = clean_name(speaker)
    if not name:
        return None
    return ProposedEntity(name, ("Person",), short_forms=_short_forms(name, Nature.PERSON))


def _parts(name: str) -> list[str]:
    return name.lower().replace(".", "").replace(",", "").split() or [""]


def _nature_by_spelling(name: str) -> Nature:
    parts = _parts(name)
    if parts[0] in HONORIFICS:
        return Nature.PERSON
    has_thing_word = len(parts) > 1 and any(
        part in ORGANIZATION_WORDS or part in PLACE_WORDS for part in parts
    )
    is_code = name.split()[-1].isupper() or any(char.isdigit() or char == "@" for char in name)
    if has_thing_word or is_code or len(parts) > 4:
        return Nature.THING
    return Nature.PERSON if parts[0] in GIVEN_NAMES else Nature.UNKNOWN


def _short_forms(name: str, nature: Nature) -> tuple[str, ...]:
    written, parts = name.split(), _parts(name)
    if len(written) < 2:
        return ()
    if parts[-1] in LEGAL_SUFFIXES:
        return (" ".join(written[:-1]).rstrip(", &"),)
    if parts[0] in HONORIFICS:
        written = written[1:]
    if nature is Nature.THING or len(written) > 3 or not all(part[0].isupper() for part in written):
        return ()
    # "Google Cloud" is no Mr Cloud: an ordinary word needs other evidence of a person.
    if nature is Nature.UNKNOWN and listed_tag(written[-1].lower()) not in (None, "NNP"):
        return ()
    if nature is Nature.UNKNOWN and listed_tag(written[0].lower()) and listed_tag(written[0]) != "NNP":
        return ()
    return tuple(part for part in dict.fromkeys((written[0], written[-1])) if not part.endswith("."))


class Names:
    """What a whole episode shows about the names in it."""

    def __init__(self, phrases: Iterable[Phrase], links: Iterable[Link]) -> None:
        self._natures: dict[str, Nature] = {}
        self._places: set[str] = set()
        self._full_names: dict[str, set[str]] = defaultdict(set)
        for phrase in phrases:
            self._note_phrase(phrase)
        for link in links:
            self._note_phrase(link.subject)
            self._note_phrase(link.object)
            self._note_link(link)
        for name, nature in self._natures.items():
            for short in _short_forms(name, nature):
                self._full_names[short].add(name)

    def _note(self, phrase: Phrase, nature: Nature) -> None:
        if phrase.kind is Kind.NAME and self._natures.get(phrase.text, Nature.UNKNOWN) is Nature.UNKNOWN:
            self._natures[phrase.text] = nature

    def _note_phrase(self, phrase: Phrase) -> None:
        if phrase.kind is not Kind.NAME:
            return
        if phrase.described_as in PERSON_NOUNS and "@" not in phrase.text:
            self._note(phrase, Nature.PERSON)
        elif phrase.described_as in KIND_NOUNS or (phrase.determiner == "the" and not phrase.role):
            self._note(phrase, Nature.THING)
        else:
            self._note(phrase, _nature_by_spelling(phrase.text))

    def _note_link(self, link: Link) -> None:
        subject, verb, target = link.subject, link.verb, link.object
        if link.preposition == "in" and target.kind is Kind.NAME:
            self._places.add(target.text)
        if link.preposition in ("in", "at", "on") or target.role.lower() in JOB_TITLES:
            self._note(target, Nature.THING)
        if verb is None or subject.role:
            return
        noun = head_of(target.role or target.text)
        phrasal = f"{verb.base} {link.preposition}"
        if (
            phrasal in _SAID_OF_STAFF
            or verb.base in _PERSONAL_VERBS
            or (verb.is_copula and noun in PERSON_NOUNS)
        ):
            self._note(subject, Nature.PERSON)
        elif (verb.passive and verb.base in _VERBS_DONE_TO_THINGS) or (verb.is_copula and noun in KIND_NOUNS):
            self._note(subject, Nature.THING)
        if (verb.base in _VERBS_OF_THINGS and not link.preposition) or phrasal in _LEADING_TO_THINGS:
            self._note(target, Nature.THING)

    def nature(self, name: str) -> Nature:
        return self._natures.get(name, Nature.UNKNOWN)

    def entity(self, phrase: Phrase) -> ProposedEntity:
        if phrase.kind is Kind.NOUN or phrase.known:
            return ProposedEntity(phrase.text)
        if phrase.time:
            start, end = phrase.time.period
            # However a day is written, it is one entity.
            return ProposedEntity(
                start.date().isoformat() if (end - start).days == 1 else phrase.text, ("Date",)
            )
        if phrase.kind is Kind.QUANTITY:
            return ProposedEntity(phrase.text, ("Quantity",))
        name = phrase.text
        may_be_short = name not in self._places  # "In Paris" is not short for Paris Okafor.
        full_names = self._full_names.get(name, ())
        if may_be_short and len(full_names) == 1:
            (name,) = full_names
        short_forms = _short_forms(name, self.nature(name))
        is_open = may_be_short and not full_names and not short_forms
        return ProposedEntity(name, self._labels(name), short_forms=short_forms, may_be_short=is_open)

    def _labels(self, name: str) -> tuple[str, ...]:
        parts = _parts(name)
        if len(parts) > 1 and (
            parts[-1] in ORGANIZATION_WORDS or (parts[0] in ORGANIZATION_WORDS and parts[1] == "of")
        ):
            return ("Organization",)
        return ("Person",) if self.nature(name) is Nature.PERSON else ()
