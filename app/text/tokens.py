"""This is the one tokenizer, which keyword terms, the built-in extractor and grounding all read."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import regex

from app.text.sentences import TITLES

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_RUN = rf"[[\p{{L}}\p{{N}}_]--[{UNSPACED}]][[\p{{L}}\p{{M}}\p{{N}}_]--[{UNSPACED}]]*"
_CLITIC = r"(?i:s|m|re|ve|ll|d|t)\b"
_JOINER = rf"[-./&@]|(?<=\d)[,:–](?=\d)|['’](?!{_CLITIC})"
_ABBREVIATIONS = "|".join([*sorted(title.title() for title in TITLES), "Inc|Ltd|Corp|Co|Jr|Bros"])
# A match's `lastgroup` is its kind. Ids, addresses, amounts and "C++" are each one word.
# The first branch and the test for a space change no match. They spare most places the slow branches.
TOKEN = regex.compile(
    rf"""
    (?P<word>[A-Za-z]++(?=\ ))
    | (?![ ])(?:
      (?P<url>https?://[^\s\p{{C}}<>"]*[\w/])
    | (?P<abbreviation>(?:\p{{Lu}}\.){{2,}}(?:\p{{Lu}}\b)?|\p{{Lu}}\.(?=\ ?\p{{L}})
        |(?:{_ABBREVIATIONS})\.(?=[ ,]))
    | (?P<contraction>[A-Za-z]{{2,6}}(?=[nN]['’][tT]\b)|[nN]['’][tT]\b|(?<=[\w.+])['’‘]{_CLITIC})
    | (?P<word>[$€£¥\#@]?{_RUN}(?:(?:{_JOINER}){_RUN})*(?:\+\+|[\#%](?!\w))?)
    | (?P<unspaced>[{UNSPACED}]+)
    | (?P<mark>[^\s\p{{C}}])
    )
    """,
    regex.VERBOSE | regex.V1,
)
# In Japanese a change of script is the best sign of a word's end.
_ONE_SCRIPT = regex.compile(r"\p{Han}+|[\p{Katakana}ー]+|\p{Hiragana}+|[^\p{Han}\p{Katakana}\p{Hiragana}ー]+")
_LETTERS = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]++"
_PIECE = regex.compile(
    rf"{_LETTERS}(?:(?:\.|(?<=\d)[-/]|-(?=\d)|(?<=\d)[,:](?=\d)){_LETTERS})*+[+\#]*+|\p{{Hangul}}+|[^_]",
    regex.V1,
)


@dataclass(slots=True)
class Token:
    """A token is a word or a punctuation mark at `[start:end]` of its text."""

    text: str
    lower: str
    start: int
    end: int
    tag: str = ""  # The part of speech, once a tagger has set it.


EDGE_TOKEN = Token("", "", 0, 0, "EDGE")


def tokens_of(text: str) -> list[Token]:
    """Return the words and marks of a text."""
    if text.isascii():
        return [Token(word := match[0], word.lower(), *match.span()) for match in TOKEN.finditer(text)]
    tokens = []
    for match in TOKEN.finditer(text):
        parts = _ONE_SCRIPT.finditer(text, *match.span()) if match.lastgroup == "unspaced" else (match,)
        tokens += [
            Token(part[0], part[0].lower().replace("’", "'").replace("‘", "'"), *part.span())
            for part in parts
        ]
    return tokens


def piece_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the smallest pieces of the tokens that mean something alone.

    "Oslo-based" and "$40" come apart, and a script without spaces gives one piece per character.
    "INV-2024-0042", "3.5" and "C++" stay whole, so that a part never passes for them.
    """
    for match in TOKEN.finditer(text):
        if match.lastgroup == "contraction":
            yield match.span()
        else:
            yield from (piece.span() for piece in _PIECE.finditer(text, *match.span()))


def with_next(tokens: list[Token]) -> Iterator[tuple[Token, Token]]:
    """Pair each token with the one after it, and the last with `EDGE_TOKEN`."""
    return pairwise([*tokens, EDGE_TOKEN])


def token_at(tokens: list[Token], index: int) -> Token:
    """Return the token at an index, or `EDGE_TOKEN` beyond either end."""
    return tokens[index] if 0 <= index < len(tokens) else EDGE_TOKEN
