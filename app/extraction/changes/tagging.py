"""This module tags a sentence's words for the change rules, and joins each idiom into one word."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from app.extraction.builtin.tagging import tagged_tokens
from app.extraction.changes import cues
from app.text.dates import MONTHS, WEEKDAYS
from app.text.listings import words

NEW = words("new different replacement")
_NUMBER_WORDS = words(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand
    million billion dozen"""
)
_CALENDAR = frozenset([*MONTHS, *WEEKDAYS, *(day + "s" for day in WEEKDAYS), "weekdays", "weekends"])
_NEAR_DAYS = words("yesterday today tonight tomorrow noon recently lately ago")
_PERIODS = _CALENDAR | words("morning afternoon evening night week weekend month quarter year spring summer")
_VALUE_WORDS = _NUMBER_WORDS | _NEAR_DAYS | _PERIODS | {"am", "pm"}
NUMBER = regex.compile(r"(?P<money>[$€£¥])?\d[\d,.]*(?:[-–]\d{1,3})?(?P<unit>%|\p{L}{1,3})?")
_YEAR = regex.compile(r"(?:19|20)\d\d")
CLOCK = regex.compile(r"\d\d?:\d\d(?:[ap]m)?")
_ISO_DATE = regex.compile(r"\d{4}-\d\d-\d\d.*|\d\d?/\d\d?/\d{2,4}")
_CONTRACTED = regex.compile(r"\b(i(?=m\b|ve\b)|(?:don|doesn|isn|didn|can)(?=t\b))")  # "im", "dont"

_IDIOM_OPENERS = frozenset(idiom.partition("_")[0] for idiom in cues.IDIOMS)
_ADVERBS = {"by_the_way"} | cues.NOW | cues.CEASED | cues.ALSO | cues.BRIEFLY | cues.DOUBTS
_PREPOSITIONS = words("off out outside inside up down against following effective")


@dataclass(slots=True)
class Word:
    """A word, or an idiom such as "no longer". `stem` is the form by which `cues` lists it."""

    text: str
    lower: str
    stem: str
    tag: str

    @property
    def is_name(self) -> bool:
        return self.tag == "NNP"

    @property
    def is_new(self) -> bool:
        """Tell whether it is a word such as "new", which announces a value and is no part of one."""
        return self.lower in NEW and not self.is_name


_EDGE = Word("", "", "", "")


def words_of(text: str, in_chat: bool) -> list[Word]:
    """Return the text's tagged words, with each idiom joined into one."""
    if not text:
        return []
    text = _CONTRACTED.sub(r"\1'", text) if in_chat else text
    plain = [Word(t.text, t.lower, cues.stem(t.lower), t.tag) for t in tagged_tokens(text, in_chat)[0]]
    joined = _with_idioms(plain)
    _tag_values(joined)
    _mend_tags(joined)
    return joined


def _with_idioms(plain: list[Word]) -> list[Word]:
    joined, index = [], 0
    while index < len(plain):
        word, length = plain[index], 1
        for size in (3, 2) if word.stem in _IDIOM_OPENERS or word.lower in _IDIOM_OPENERS else ():
            if idiom := _idiom(plain[index : index + size]):
                word, length = idiom, size
                break
        joined.append(word)
        index += length
    return joined


def _idiom(run: Sequence[Word]) -> Word | None:
    first, rest = run[0], "".join(f"_{word.lower}" for word in run[1:])
    idiom = next((form + rest for form in (first.lower, first.stem) if form + rest in cues.IDIOMS), None)
    if idiom is None:
        return None
    if idiom.endswith(("_of", "_to")) or idiom in cues.FORMER:
        return Word(first.text, idiom, idiom, "IN")
    if idiom in _ADVERBS:
        return Word(first.text, idiom, idiom, "RB")
    return Word(first.text, first.lower, idiom, first.tag if first.tag.startswith("VB") else "VBD")


def _tag_values(sentence: list[Word]) -> None:
    """Tag numbers, dates and days such as "yesterday" (NEAR)."""
    for before, word in zip([None, *sentence], sentence, strict=False):
        if word.lower.isalpha() and word.lower not in _VALUE_WORDS:
            continue
        if before and before.lower in ("in", "since", "until") and _YEAR.fullmatch(word.lower):
            word.tag = "DATE"
        elif word.lower in _NUMBER_WORDS or NUMBER.fullmatch(word.lower) or CLOCK.fullmatch(word.lower):
            word.tag = "CD"
        elif before and before.tag == "CD" and word.lower in ("am", "pm"):
            word.lower, word.tag = f"{word.lower[0]}.m", "NN"  # Or "am" would pass for a verb.
        elif word.lower in _NEAR_DAYS:
            word.tag = "NEAR"
        elif before and before.lower in ("this", "last", "next") and word.lower in _PERIODS:
            before.tag = word.tag = "NEAR"
        elif _ISO_DATE.fullmatch(word.lower) or (word.lower in _CALENDAR and word.tag not in ("MD", "VB")):
            is_given_name = word.is_name and not (before and before.tag in ("IN", "TO", "CD"))
            word.tag = "NNP" if is_given_name and word.lower in _CALENDAR else "DATE"


def _mend_tags(sentence: list[Word]) -> None:
    """Mend the tags that would hide a clause's verb or join two of its phrases."""
    for before, word, after in zip([_EDGE, *sentence], sentence, [*sentence[1:], _EDGE], strict=False):
        is_parting = word.lower in ("left", "quit", "sold") and after.tag == "NNP"
        opens_with_object = before is _EDGE and (
            is_parting or (word.lower.endswith(("ed", "got")) and after.tag in ("DT", "PRP$"))
        )
        if opens_with_object or (before.lower in ("i", "we") and word.tag in ("NN", "JJ")):
            word.tag = "VBD" if opens_with_object or word.lower.endswith("ed") else "VBP"
        elif (
            word.lower == "meant" and before.tag[:2] in ("NN", "PR", "DT") and before.lower not in ("i", "we")
        ):
            word.lower = "mean"  # "The trip meant a lot" corrects nothing.
        elif word.lower == "the":
            word.tag = "DT"
        elif word.text in ("'", "’") and before.lower.endswith("s"):
            word.tag = "POS"
        elif word.lower == "'s" and (
            after.tag in ("IN", "DT", "NOT") or (after.tag == "CD" and not after.text.isalnum())
        ):
            word.tag = "VBZ"  # "The rate's 4.1% now."
        elif word.lower in ("starting", "beginning") and after.tag in ("DATE", "NEAR", "CD"):
            word.lower, word.tag = "as_of", "IN"
        elif word.lower in _PREPOSITIONS and before.tag not in ("DT", "PRP$"):
            word.tag = "IN"
