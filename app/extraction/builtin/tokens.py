"""A sentence's words and marks, with their offsets."""

from dataclasses import dataclass

import regex

from app.text.sentences import TITLES

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
_LETTER = rf"[[\p{{L}}\p{{N}}_]--[{_UNSPACED}]]"
_RUN = rf"{_LETTER}[[\p{{L}}\p{{M}}\p{{N}}_]--[{_UNSPACED}]]*"
_CLITIC = r"(?i:s|m|re|ve|ll|d|t)\b"
_TOKEN = regex.compile(
    rf"""
    https?://[^\s\p{{C}}<>"]*[\w/]
    | (?:\p{{Lu}}\.){{2,}}(?:\p{{Lu}}\b)? | \p{{Lu}}\.(?=\ ?\p{{L}})
    | (?:{"|".join(sorted(title.title() for title in TITLES))}|Inc|Ltd|Corp|Co|Jr|Bros)\.(?=[ ,])
    | [A-Za-z]{{2,6}}(?=[nN]['’][tT]\b) | [nN]['’][tT]\b | (?<=[\w.+])['’‘]{_CLITIC}
    | [$€£¥\#@]?{_RUN}(?:(?:[-./&@]|(?<=\d)[,:–](?=\d)|['’](?!{_CLITIC})){_RUN})*(?:\+\+|[\#%](?!\w))?
    | [\p{{Han}}]+ | [\p{{Katakana}}ー]+ | [\p{{Hiragana}}]+ | \p{{Thai}}+
    | [^\s\p{{C}}]
    """,
    regex.VERBOSE | regex.V1,
)


@dataclass(slots=True)
class Token:
    text: str
    lower: str
    start: int
    end: int
    tag: str = ""  # The part of speech.


EDGE_TOKEN = Token("", "", 0, 0, "EDGE")


def tokens_of(sentence: str) -> list[Token]:
    return [
        Token(match[0], match[0].lower().replace("’", "'").replace("‘", "'"), *match.span())
        for match in _TOKEN.finditer(sentence)
    ]


def token_at(tokens: list[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else EDGE_TOKEN


def is_identifier(token: Token) -> bool:
    """An id such as INV-2024-0042 is a name by itself, whatever precedes it."""
    return "-" in token.text and token.text[-1].isdigit() and token.text[0].isupper()
