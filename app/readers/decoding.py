"""This module decodes a file, spells alike what looks the same, and reports a guessed encoding."""

import re
import unicodedata
from itertools import islice

from app.readers.reading import Unreadable, quoted
from app.text.decoding import WESTERN, Undecodable, decode

_SHOWN_WORDS = 3
_ACCENTED_WORD = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f]\S{0,20}")
# What an accent or a curly quote in UTF-8 looks like when it is read as Windows-1252.
_MISREAD_UTF8 = re.compile(r"Ã[¡-¿]|â€")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")
_LINE_END = re.compile(r"\r\r\n|\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_INVISIBLE = str.maketrans({"\xa0": " ", "\u202f": " ", "\ufeff": None, "\u200b": None, "\x1a": None})
_FENCED = re.compile(r"\A\s*```\w*\n(.*)\n```\s*\Z", re.DOTALL)
_ADVICE = "Name its encoding with --encoding, or save it as UTF-8"


def text_of(data: bytes, encoding: str | None, notes: list[str]) -> str:
    """Decode and tidy a file. A guess at its encoding is added to `notes`, with words to check it by."""
    try:
        text, used = decode(data, encoding)
    except Undecodable as error:
        raise Unreadable(f"line {error.line}: {error}. {_ADVICE}") from None
    text = tidy(text)
    if (position := text.find("\0")) >= 0:
        raise Unreadable(
            f"{_line(text, position)}: there is a NUL character, which text cannot hold. Remove it"
        )
    if encoding is None and not used.startswith(("utf", "ascii")):
        if used == WESTERN and (misread := _MISREAD_UTF8.search(text)):
            raise Unreadable(
                f"{_line(text, misread.start())}: this is UTF-8, but other lines are not. {_ADVICE}"
            )
        words = [quoted(word[0]) for word in islice(_ACCENTED_WORD.finditer(text), _SHOWN_WORDS)]
        shown = f", which gives {', '.join(words)}" if words else ""
        name = used.replace("cp125", "Windows-125")
        notes.append(f"not UTF-8, so read as {name}{shown} (--encoding names another)")
    return text


def tidy(text: str) -> str:
    text = _LINE_END.sub("\n", _COLOUR_CODE.sub("", text))
    return unicodedata.normalize("NFC", text.translate(_INVISIBLE))


def without_fence(text: str) -> str:
    """Remove the code fence from data that was copied from a page. Lines keep their numbers."""
    match = _FENCED.match(text)
    return "\n" * text.count("\n", 0, match.start(1)) + match[1] if match else text


def _line(text: str, position: int) -> str:
    return f"line {text.count('\n', 0, position) + 1}"
