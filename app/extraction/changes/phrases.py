"""This module cuts a clause's words into phrases, and gives each phrase the type of its value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from app.extraction.changes import cues
from app.extraction.changes.tagging import CLOCK, NEW, NUMBER, Word
from app.text.dates import WEEKDAYS
from app.text.listings import words
from app.text.terms import text_terms


class Kind(Enum):
    """The type of a value. Only values of one type can replace each other."""

    MONEY = auto()
    PERCENT = auto()
    CLOCK = auto()
    DATE = auto()
    DURATION = auto()
    FREQUENCY = auto()
    MEASURE = auto()
    NUMBER = auto()
    CODE = auto()  # An id, an address, a version: "B12", "bed 14", "9 King Street".
    NAME = auto()
    WORD = auto()

    @property
    def is_amount(self) -> bool:
        return self not in _NOT_AMOUNTS


_NOT_AMOUNTS = (Kind.CODE, Kind.NAME, Kind.WORD)
_UNITS = {
    **dict.fromkeys(words("dollar euro pound cent pence p usd eur gbp chf sek nok cad aud yen"), Kind.MONEY),
    **dict.fromkeys(words("percent %"), Kind.PERCENT),
    **dict.fromkeys(words("am pm a.m p.m o'clock"), Kind.CLOCK),
    **dict.fromkeys(words("ms s sec second min minute h hr hour day night week month year"), Kind.DURATION),
    **dict.fromkeys(words("time x"), Kind.FREQUENCY),
    **dict.fromkeys(
        words(
            """mcg mg g gram kg kilo lb tonne ton ml l litre liter gallon mm cm m km metre meter mile ft
            feet inch kb mb gb tb mi gi degree unit"""
        ),
        Kind.MEASURE,
    ),
}
_FREQUENCIES = words("hourly daily nightly weekly fortnightly monthly quarterly annually yearly once twice")
_NO_KEYS: frozenset[str] = frozenset()
FIRST_PERSON = words("i me my mine myself")
FIRST_PERSON_PLURAL = words("we us our ours ourselves")
PRONOUNS = words("he him his she her it its they them their")
_FILLERS = words(
    """just really very only still already finally officially currently please also too now then so quite
    much even yet there here forward super pretty around about roughly approximately mr mrs ms dr prof inc
    ltd llc plc gmbh"""
)


@dataclass(frozen=True, slots=True)
class Phrase:
    """A run of words that name one thing, with the preposition (`lead`) and determiner before it."""

    words: tuple[Word, ...]
    keys: frozenset[str]
    kind: Kind
    lead: str = ""
    determiner: str = ""
    is_new: bool = False  # The word "new" describes it.

    @property
    def is_indefinite(self) -> bool:
        return self.determiner in ("a", "an")

    @property
    def is_definite(self) -> bool:
        return self.determiner == "the" or self.is_possessed

    @property
    def is_possessed(self) -> bool:
        return any(word.tag in ("POS", "PRP$") for word in self.words)

    @property
    def is_near_day(self) -> bool:
        """Tell whether it is a time such as "yesterday" or "last week"."""
        return self.kind is Kind.DATE and any(word.tag == "NEAR" for word in self.words)

    @property
    def has_figure(self) -> bool:
        return self.kind.is_amount or any(word.tag == "CD" for word in self.words)

    @property
    def is_bare_name(self) -> bool:
        """Tell whether it is a name and no more: "Truro", but not "the Truro office"."""
        return self.kind is Kind.NAME and self.words[-1].is_name

    @property
    def is_weekday(self) -> bool:
        return not self.is_near_day and self.words[-1].lower.removesuffix("s") in WEEKDAYS

    @property
    def is_recurring(self) -> bool:
        """Tell whether it is a time such as "Sundays"."""
        return self.kind is Kind.DATE and self.words[-1].lower.endswith(("days", "weekends"))

    @property
    def owners(self) -> frozenset[str]:
        """Return the stems of the words that stand before a possessive "'s"."""
        return frozenset(word.stem for word, after in pairwise(self.words) if after.tag == "POS")

    @property
    def head(self) -> str:
        """Return the stem of the word that says what kind of thing it is: "plan", or "gate" in "gate B12"."""
        plain = [word for word in self.words if word.tag != "CD" and word.text.isalpha()]
        return plain[-1].stem if plain else ""

    @property
    def is_description(self) -> bool:
        """Tell whether it ends in an adjective or the like, and so names no thing."""
        return self.kind is Kind.WORD and not self.words[-1].tag.startswith("NN")

    @property
    def nouns(self) -> frozenset[str]:
        """Return the keys that are neither names nor numbers."""
        plain = (word for word in self.words if word.tag[:2] in ("NN", "JJ", "VB") and not word.is_name)
        return frozenset(key for word in plain for key in _keys(word)) & self.keys


@dataclass(frozen=True, slots=True)
class Voice:
    """A voice holds the keys that "I" and "we" stand for, and "her" or "their" if the label says."""

    singular: frozenset[str]
    plural: frozenset[str]
    third: frozenset[str] = frozenset()


def phrases_of(run: Sequence[Word], voice: Voice) -> list[Phrase]:
    """Cut a run of words that holds no main verb into phrases."""
    if not run:
        return []
    phrases: list[Phrase] = []
    lead = determiner = ""
    described_as_new = {id(after) for word, after in pairwise(run) if word.lower in NEW and word.is_new}
    for part in _parts(run):
        first = part[0]
        if _is_content(first.lower, first.tag) or first.tag in ("PRP", "PRP$"):
            if determiner in ("a", "an") and phrases and not lead and _is_counted(phrases[-1]):
                lead, determiner = "per", ""
            keys = _NO_KEYS.union(*[_voiced_keys(word, voice) for word in part])
            kind = _kind(part)
            if determiner in ("a", "an") and _UNITS.get(first.lower) is Kind.DURATION and len(part) == 1:
                kind, keys, determiner = Kind.DURATION, keys | {"1"}, ""  # "An hour."
            if determiner == "every" and (kind is Kind.DURATION or _UNITS.get(first.lower) is Kind.DURATION):
                kind = Kind.FREQUENCY
            is_new = not described_as_new.isdisjoint(map(id, part))
            phrases.append(Phrase(tuple(part), keys, kind, lead, determiner, is_new))
            lead = determiner = ""
        elif first.tag == "DT":
            determiner = first.lower
        elif first.tag in ("IN", "TO", "CC", "NOT", "SUB", "WP", ",", "(") and lead not in ("off", "out"):
            lead = first.lower
    return phrases


def _is_counted(phrase: Phrase) -> bool:
    return phrase.kind.is_amount or phrase.lead == "of"


@lru_cache(maxsize=20_000)
def _is_content(lower: str, tag: str) -> bool:
    if lower.rstrip(".") in _FILLERS or lower in cues.NOW or lower in cues.CEASED:
        return False
    if tag == "RB":
        return lower in _FREQUENCIES or not (lower.endswith("ly") or lower in ("back", "by_the_way"))
    is_open_class = tag[:2] in ("NN", "JJ", "VB", "CD", "FW") or tag in ("DATE", "NEAR")
    return is_open_class and not Word(lower, lower, lower, tag).is_new


def _parts(run: Sequence[Word]) -> Iterator[list[Word]]:
    """Yield each run of content words, and each other word alone. An amount or a date begins a new run."""
    part: list[Word] = []
    for index, word in enumerate(run):
        if word.lower in NEW and word.is_new:
            continue
        joins = _is_content(word.lower, word.tag) or word.tag == "POS" or (word.text == "&" and bool(part))
        if part and (not joins or _begins_value(run, index) or _ends_value(part, word)):
            yield part
            part = []
        if joins or word.tag == "PRP$":
            part.append(word)
        else:
            yield [word]
    if part:
        yield part


def _begins_value(run: Sequence[Word], index: int) -> bool:
    before, word = run[index - 1], run[index]
    if before.tag in ("CD", "DATE", "POS", "PRP$") or before.lower in _UNITS:
        return word.tag == "NEAR" and word.lower != "ago"
    if word.tag == "CD":
        return _kind(run[index : index + 2]) not in (Kind.NUMBER, Kind.CODE)
    return word.tag in ("DATE", "NEAR") and before.tag != "NEAR" and word.lower != "ago"


def _ends_value(part: Sequence[Word], word: Word) -> bool:
    last = part[-1]
    if last.tag == "NEAR":
        return word.tag not in ("NEAR", "POS")
    return word.lower in _FREQUENCIES and last.tag not in ("POS", "PRP$")


def _kind(part: Sequence[Word]) -> Kind:
    tags = [word.tag for word in part]
    if "DATE" in tags or "NEAR" in tags:
        return Kind.DATE
    first = part[0]
    if first.tag == "CD" or (len(part) > 1 and part[1].tag == "CD" and _UNITS.get(first.lower) is Kind.MONEY):
        return _amount_kind(part)
    if first.lower in _FREQUENCIES and len(part) == 1:
        return Kind.FREQUENCY
    if "CD" in tags:
        return Kind.CODE
    if "NNP" not in tags:
        return Kind.WORD
    return Kind.CODE if any(map(_is_code, part)) else Kind.NAME


def _is_code(word: Word) -> bool:
    return word.is_name and len(word.lower) > 1 and not word.lower.replace("-", "").strip("'.&s").isalpha()


def _amount_kind(part: Sequence[Word]) -> Kind:
    number = NUMBER.fullmatch(part[0].lower)
    if CLOCK.fullmatch(part[0].lower):
        return Kind.CLOCK
    if number and number["money"]:
        return Kind.MONEY
    for unit in (number["unit"] if number else "", *(word.lower for word in part[:3])):
        if unit and (kind := _UNITS.get(unit) or _UNITS.get(unit.removesuffix("s"))):
            return kind
    return Kind.CODE if len(part) > 1 and part[1].is_name else Kind.NUMBER


def _voiced_keys(word: Word, voice: Voice) -> frozenset[str]:
    if word.lower in cues.RELATIVES:
        return _keys(word) | voice.singular
    if word.is_name:
        return _keys(word)
    if word.lower in PRONOUNS:
        return voice.third
    if word.lower in FIRST_PERSON:
        return voice.singular
    return voice.plural if word.lower in FIRST_PERSON_PLURAL else _keys(word)


def _keys(word: Word) -> frozenset[str]:
    """Return what the word is compared by. "On-call" equals "on call", and "5mg" equals "5 mg"."""
    if word.tag in ("POS", "PRP", "PRP$") or word.text == "&":
        return frozenset()
    if word.tag == "CD" and (number := NUMBER.fullmatch(word.lower)):
        unit = number["unit"] or ""
        digits = word.lower.removesuffix(unit).lstrip("$€£¥").replace(",", "")
        return frozenset((digits, unit) if unit in _UNITS and unit != "%" else (digits + unit.strip("%"),))
    if "-" in word.lower and word.lower.replace("-", "").isalpha():
        return frozenset(text_terms(word.lower.replace("-", " ")))
    return frozenset((word.stem,))
