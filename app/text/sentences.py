"""This module finds the boundaries of sentences as exact offsets, in any script.

It does not use pysbd, which must be told the language, and whose time grows faster than its input.
"""

import re
from collections.abc import Iterator

from app.text.listings import words

MAX_SENTENCE_CHARS = 400

_BOUNDARY = re.compile(
    r"""
    (?P<aside>(?<!\S)\[[^\[\]\n]{3,400}+\](?![(\[\w]))
    | (?P<line>[\n\r\v\f\x85\u2028\u2029]\s*+)
    | (?P<wide>[。！？｡।॥؟۔።։။។]++[」』）”’"]*+)
    | (?<![.!?…])(?P<stop>[.!?…]++)["'”’»)\]*_]*+(?=\s)
    """,
    re.VERBOSE,
)
_MARKER = re.compile(r"\s*+(?:(?:[-*+•‣◦▪–—>]++|\#{1,6}|\d{1,2}[.)]|\[[ xX]\])[ \t]++)*+")
_LAST_WORD = re.compile(r"[\w.]*\Z")
_NEXT_WORD = re.compile(r"\s*+[\"'“‘(]?(\w{0,20}+\.?)")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)*[^\W\d]")
_LINE_END = re.compile(r"[ \t]*+(?:[\r\n\[]|\Z)")
_CLAUSE_ENDS = ("; ", "；", ", ", "，", "、", " ")
_WRAPPED_LINE_CHARS = 50

TITLES = words("mr mrs ms mx dr prof sr sra st mt ft gen col capt lt sgt rev hon sen gov")
_NEVER_LAST = TITLES | words("e.g i.e vs cf approx incl excl esp z.b bzw ca")
_NEVER_AT_THE_END = words("the a an of to and or for with from by at on in is are was were our your my than")
_BEFORE_NUMBER = words(
    "no nos nr fig vol p pp sec art ch ext tel est jan feb mar apr jun jul aug sep sept oct nov dec"
)
_BEFORE_ORDINAL = words("am im vom zum zur den dem der das die bis ab seit")
_GERMAN_MONTHS = words("Januar Februar März April Mai Juni Juli August September Oktober November Dezember")
_SOMETIMES_LAST = words("co bros jr etc dept univ ave rd blvd ph.d al")
_OPENERS = words(
    """The A An It Its He She They We I You His Her Their Our My This That These Those There In On At But And
    However Then If When What Who Why How Please Also After Before Both"""
)


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the `(start, end)` of each sentence, without the spacing and list markers around it."""
    spans: list[tuple[int, int]] = []
    start = _after_marker(text, 0)
    for match in _BOUNDARY.finditer(text):
        if match.end() <= start:
            continue
        if match["aside"]:
            if not _stands_apart(text, start, match):
                continue
            spans.extend(_pieces(text, start, match.start()))
            start = match.start()
        elif not _ends_sentence(text, start, match):
            continue
        spans.extend(_pieces(text, start, match.end()))
        start = _after_marker(text, match.end()) if match["line"] else match.end()
    spans.extend(_pieces(text, start, len(text)))
    return spans


def _after_marker(text: str, position: int) -> int:
    marker = _MARKER.match(text, position)
    return marker.end() if marker else position


def _stands_apart(text: str, start: int, aside: re.Match[str]) -> bool:
    """Return whether bracketed text is a sentence of its own, as a caption is and "[sic]" is not."""
    if ": " in aside[0]:
        return True
    at_edge = aside.start() - start <= 1 or _LINE_END.match(text, aside.end()) is not None
    return at_edge and " " in aside[0] and ", " not in aside[0][:6]


def _ends_sentence(text: str, start: int, match: re.Match[str]) -> bool:
    if match["line"]:
        return not _is_wrapped(text, start, match)
    if match["wide"] or match["stop"][-1] in "!?":
        return True
    following = _NEXT_WORD.match(text, match.end())
    next_word = following[1] if following else ""
    if match["stop"] != ".":
        return not next_word[:1].islower()
    last = _LAST_WORD.search(text, max(start, match.start() - 12), match.start())
    word = last[0] if last else ""
    lower = word.lower()
    if lower in _NEVER_LAST and word not in ("ms", "ft", "CA"):  # Two units and a state.
        return False
    if lower in _BEFORE_NUMBER and next_word[:1].isdigit():
        return False
    if word.isdigit() and len(word) <= 2 and _is_ordinal(text, match.start() - len(word), next_word):
        return False
    if lower in ("inc", "ltd", "corp"):
        return next_word.istitle()
    if lower in _SOMETIMES_LAST or _INITIALS.fullmatch(word):
        return next_word in _OPENERS
    return True


def _is_ordinal(text: str, start: int, next_word: str) -> bool:
    """Tell whether a number and its stop are a German ordinal, as in "am 3. Tag" and "12. Mai"."""
    before = text[max(0, start - 6) : start].lower().split()
    if before and before[-1] in _BEFORE_ORDINAL:
        return before[-2:] != ["i", "am"]
    return next_word.rstrip(".") in _GERMAN_MONTHS


def _is_wrapped(text: str, start: int, line_break: re.Match[str]) -> bool:
    """Tell whether a long line simply runs on in the next, as in e-mail."""
    line = text[max(0, line_break.start() - _WRAPPED_LINE_CHARS) : line_break.start()]
    is_long = len(line) == _WRAPPED_LINE_CHARS and "\n" not in line
    if not is_long or line_break[0].count("\n") != 1 or line_break.start() <= start:
        return False
    following = text[line_break.end() : line_break.end() + 30]
    if line.endswith(",") or line.rstrip().rpartition(" ")[2] in _NEVER_AT_THE_END:
        return _after_marker(following, 0) == 0
    return following[:1].islower() and ":" not in following


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        cut = _cut(text, start) if end - start > MAX_SENTENCE_CHARS else end
        piece = text[start:cut]
        if stripped := piece.strip():
            first = cut - len(piece.lstrip())
            yield first, first + len(stripped)
        start = cut


def _cut(text: str, start: int) -> int:
    limit = start + MAX_SENTENCE_CHARS
    for mark in _CLAUSE_ENDS:
        found = text.rfind(mark, start + MAX_SENTENCE_CHARS // 2, limit)
        if found >= 0:
            return found + len(mark)
    return limit
