"""This module turns text into words that can be compared."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import Stemmer

from app.extraction.llm.grounding.lexicon import FUNCTION_WORDS, NEGATIONS
from app.text.names import collapse_spacing, name_key
from app.text.tokens import piece_spans

_QUOTES = '"“”'
_SPELLED_OUT = {
    "n't": "not",
    "'m": "is",
    "am": "is",
    "'re": "are",
    "'ve": "has",
    "have": "has",
    "'ll": "will",
    "wo": "will",
    "'d": "would",
}


@dataclass(frozen=True, slots=True)
class Word:
    """A word, number or mark at `[start:end]`. Scripts without spaces give one per character."""

    text: str
    key: str
    start: int
    end: int

    @property
    def is_content(self) -> bool:
        # "IT" and "US" are names.
        is_function_word = self.key in FUNCTION_WORDS and not (len(self.text) > 1 and self.text.isupper())
        return self.key[:1].isalnum() and not is_function_word

    @property
    def is_capitalised(self) -> bool:
        return self.is_content and self.text[0].isupper()

    @property
    def is_number(self) -> bool:
        return any(character.isdigit() for character in self.key)


def words_of(text: str) -> list[Word]:
    pieces = ((text[start:end], start, end) for start, end in piece_spans(text))
    return [Word(piece, _key(piece), start, end) for piece, start, end in pieces if piece not in _QUOTES]


@lru_cache(maxsize=8192)
def stem(key: str) -> str:
    return str(Stemmer.Stemmer("english", 0).stemWord(key))  # A stemmer cannot be shared between threads.


def content_stems(words: Iterable[Word]) -> set[str]:
    return {stem(word.key) for word in words if word.is_content}


def printable(text: str) -> str:
    return "".join(character for character in collapse_spacing(text) if character.isprintable())


def is_negated(words: Iterable[Word]) -> bool:
    return any(word.key in NEGATIONS for word in words)


@lru_cache(maxsize=8192)
def _key(token: str) -> str:
    key = name_key(token).replace("’", "'")
    return _SPELLED_OUT.get(key, key)
