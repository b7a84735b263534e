"""This module finds the proper names in a rule or a query by their spelling alone.

The extractor reads names better, but is too slow for every search.
"""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from app.text.lexicon import listed_tag, verb_base
from app.text.listings import words
from app.text.spellings import HONORIFICS, LEGAL_SUFFIXES
from app.text.terms import STOP_WORDS, word_sequence

MAX_NAME_WORDS = 6  # Longer names are compared by their beginning.
_CAPITALISED = r"\p{Lu}[\w&+#-]*"
_NAME = regex.compile(
    rf"(?<![\w$€£¥#.,-])(?:(?P<id>\#?(?:\p{{L}}+-?\d{{3}}|\d{{5}})[\w-]*)(?![.,]\d)"
    rf"|(?P<run>{_CAPITALISED}(?: (?:& )?(?!\p{{L}}+-?\d{{3}}){_CAPITALISED})*))"
)
# A name after one of these says whom a rule is for, unlike the name in "Use Workday for expenses".
_BEFORE_ADDRESSEES = words("from to with for at of on the all pay give bill ship send contact call name")
_BEFORE_AMOUNTS = STOP_WORDS | words("above below exceed exceeds exceeding least")
CALENDAR_WORDS = words(
    """monday tuesday wednesday thursday friday saturday sunday january february march april may june july
    august september october november december"""
)
_FOR_A_NUMBERED = regex.compile(r"\b(?:for|from|of) (?:\w+ )?$")
_FUNCTION_TAGS = ("DT", "RB", "IN", "CD")
_ENGLISH = regex.compile(r"\b(?:the|and|of|to|for|is|are|be|must|not|needs?|on|by|with|from|what|who|how)\b")


class ProperName(NamedTuple):
    words: tuple[str, ...]  # As `word_sequence` gives them, without a title or a legal suffix.
    is_distinct: bool  # It is neither an acronym nor made of ordinary words, as "CEO" and "Sales" are.
    is_addressee: bool  # As in "Globex invoices need" and "Invoices from Globex need".

    @property
    def short_forms(self) -> list[str]:
        """Return the first and the last word, if they can stand for the name on their own."""
        return [
            word
            for word in dict.fromkeys((self.words[0], self.words[-1]))
            if word.isalpha() and not is_common(word)
        ]


def proper_names(text: str) -> Iterator[ProperName]:
    # In other languages the dictionary knows no word, and German gives every noun a capital.
    is_english = bool(_ENGLISH.search(text.lower())) or len(text.split()) < 5
    for match in _NAME.finditer(text):
        start, parts = match.start(), match.group().split()
        before = text[max(0, start - 24) : start]
        previous = before.lower().split()[-1:]
        if match.lastgroup == "id":
            if not (match.group().isdigit() and _BEFORE_AMOUNTS.intersection(previous)):
                yield ProperName(
                    word_sequence(match.group()),
                    True,
                    start < len(text) / 2 or bool(_FOR_A_NUMBERED.search(before)),
                )
        else:
            opens_sentence = before.rstrip(' "“(#*-')[-1:] in ".?!:\n"
            if opens_sentence and (_is_only_capitalised(parts) or not is_english):
                previous = [parts.pop(0).lower()]
            name = _trimmed(word_sequence(" ".join(parts)))
            if name and (is_english or len(name) > 1):
                is_distinct = not parts[0].isupper() and not all(map(is_common, name))
                is_placed = opens_sentence or previous[0] in _BEFORE_ADDRESSEES
                yield ProperName(name, is_distinct, is_distinct and is_placed and start < len(text) / 2)


def runs_of(sequence: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Return each run of words that could be a name."""
    starts = range(len(sequence))
    return list(
        dict.fromkeys(sequence[at : at + size] for at in starts for size in range(1, MAX_NAME_WORDS + 1))
    )


def is_common(word: str) -> bool:
    """Return whether a lower-case word is an ordinary word of English."""
    stems = (word, word + "s", word.removesuffix("s"), word.replace("is", "iz"), word.replace("our", "or"))
    return len(word) < 3 or any(map(listed_tag, stems)) or verb_base(word) is not None


def _is_only_capitalised(parts: list[str]) -> bool:
    """Return whether a sentence's first word is an ordinary one, as in "Invoices" or "Use Workday"."""
    first = parts[0].lower()
    is_alone = len(parts) == 1 and not parts[0].isupper()
    return (
        first in STOP_WORDS
        or listed_tag(first) in _FUNCTION_TAGS
        or verb_base(first) == first
        or (is_alone and all(map(is_common, word_sequence(first))))
    )


def _trimmed(name: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(
        word
        for word in name
        if word != "i"
        and word.removesuffix("s") not in CALENDAR_WORDS
        and word not in HONORIFICS
        and word not in LEGAL_SUFFIXES
    )
