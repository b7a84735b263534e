"""Bytes to text, with one spelling for what looks the same."""

import codecs
import re
import unicodedata

from app.readers.reading import Unreadable

# UTF-32's marks come first, because one of them begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SNIFFED_BYTES = 4096
_UTF8_CHARACTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")
# What other encodings look like when read as Windows-1252: runs of accents, a lone accent
# pair, signs inside a word, or a capital after a small letter.
_NOT_WESTERN = re.compile(
    r"[^\x00-\x7f\xa0«»“”„‘’…–—]{3}"
    r"|(?<![A-Za-z])[À-ÿ]{2}(?![A-Za-z])"
    r"|[A-Za-z][¡-¬®-³µ¶¸-¿×÷†‡ˆ‰‹›˜™•„][a-z]"
    r"|[a-z][À-ÖØ-ÞŠŒŽŸ¹‚]"
    r"|[A-Za-z]Ÿ|ƒ|\ufffd"
)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")
_LINE_END = re.compile(r"\r\r\n|\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_INVISIBLE = str.maketrans({"\xa0": " ", "\u202f": " ", "\ufeff": None, "\u200b": None, "\x1a": None})
_FENCED = re.compile(r"\A\s*```\w*\n(.*)\n```\s*\Z", re.DOTALL)


def decode(data: bytes, encoding: str | None, notes: list[str]) -> str:
    marked = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    known = marked or encoding or _unmarked_utf16(data)
    try:
        text = data.decode(known or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        if known:
            raise Unreadable(
                f"line {line}: this is not valid {known}. Save the file again as UTF-8"
            ) from None
        text = _western(data, line)
        notes.append("not UTF-8, so read as Windows-1252 (--encoding names another)")
    text = tidy(text)
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise Unreadable(f"line {line}: there is a NUL character, which text cannot hold. Remove it")
    return text


def tidy(text: str) -> str:
    text = _LINE_END.sub("\n", _COLOUR_CODE.sub("", text))
    return unicodedata.normalize("NFC", text.translate(_INVISIBLE))


def without_fence(text: str) -> str:
    """Data that was copied from a page with its code fence. Lines keep their numbers."""
    match = _FENCED.match(text)
    return "\n" * text.count("\n", 0, match.start(1)) + match[1] if match else text


def _unmarked_utf16(data: bytes) -> str | None:
    start = data[:_SNIFFED_BYTES]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if len(data) % 2 or max(even, odd) < max(2, len(start) / 16) or min(even, odd) * 4 > max(even, odd):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _western(data: bytes, line: int) -> str:
    text = data.decode("cp1252", errors="replace")
    if not _NOT_WESTERN.search(text) and not _UTF8_CHARACTER.search(data.replace(b"\xa0", b" ")):
        return text
    from charset_normalizer import from_bytes

    # Detection is unsure on short files, so its answer is only offered.
    guess = from_bytes(data).best()
    perhaps = f" (perhaps {guess.encoding})" if guess else ""
    raise Unreadable(
        f"line {line}: this is neither UTF-8 nor plain Windows-1252. "
        f"Name its encoding with --encoding{perhaps}, or save it as UTF-8"
    )
