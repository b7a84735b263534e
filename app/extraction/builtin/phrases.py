"""A sentence is read in phrases: names, noun phrases, verb groups and the words between them."""

from dataclasses import dataclass
from enum import Enum, auto

from app.extraction.builtin.verbs import Verb
from app.text.dates import NamedTime

MAX_PHRASE_CHARS = 200


class Kind(Enum):
    NAME = auto()
    NOUN = auto()
    PRONOUN = auto()
    QUANTITY = auto()
    TIME = auto()
    VERB = auto()
    ADJECTIVE = auto()
    PREPOSITION = auto()
    POSSESSIVE = auto()  # "my", "whose"
    APOSTROPHE = auto()  # The 's of a possessive.
    AND = auto()
    COMMA = auto()
    RELATIVE = auto()  # "who", "which", "where"
    OPEN = auto()
    CLOSE = auto()
    BREAK = auto()  # A semicolon, a dash, "because".
    GREETING = auto()
    EDGE = auto()  # Before the first phrase and after the last.


@dataclass(slots=True, eq=False)
class Phrase:
    kind: Kind
    text: str = ""
    start: int = 0
    end: int = 0
    determiner: str = ""
    verb: Verb | None = None
    time: NamedTime | None = None
    known: bool = False  # Whether the group's ontology has this name.
    # Set when the phrase stands for something of the named thing's: "budget" in "Acme's budget".
    role: str = ""
    # What kind of thing the text calls it: "vendor" in "the vendor Acme".
    described_as: str = ""

    @property
    def lower(self) -> str:
        return self.text.lower()

    @property
    def head(self) -> str:
        return head_of(self.text)


EDGE = Phrase(Kind.EDGE)
THINGS = (Kind.NAME, Kind.NOUN, Kind.PRONOUN, Kind.QUANTITY)


def at(phrases: list[Phrase], index: int) -> Phrase:
    return phrases[index] if 0 <= index < len(phrases) else EDGE


def from_end(phrases: list[Phrase], count: int) -> Phrase:
    """Return the last phrase for 1, and the one before it for 2."""
    return at(phrases, len(phrases) - count)


def head_of(noun_phrase: str) -> str:
    return noun_phrase.lower().rpartition(" ")[2]
