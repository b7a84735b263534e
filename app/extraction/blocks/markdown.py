"""This module finds the headings, code, tables, quotations and JSON in a text. The rest is prose."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import TYPE_CHECKING

import regex

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_LINE_BREAK = regex.compile(r"\r\n?|\n")
_MAY_BE_MARKDOWN = regex.compile(r"^[ \t]*+(?:[#>]|```|~~~|[-=|: ]{3})", regex.MULTILINE)
_JSON_START = regex.compile(r'(?:^[ \t]*+|(?<=[:>=][ \t]))\K(?:\[\s*+)?\{\s*+"', regex.MULTILINE)
_CELL = regex.compile(r"(?:\\.|[^|\\])*+\\?")
_MAX_HEADING_CHARS = 150
# Each failure can scan the rest of the text.
_MAX_BROKEN_JSON = 20


class Shape(Enum):
    PROSE = auto()
    HEADING = auto()
    CODE = auto()
    TABLE = auto()
    QUOTATION = auto()
    JSON = auto()


@dataclass(frozen=True, slots=True)
class Region:
    """A region is a stretch of one shape. Code is given without its fences."""

    shape: Shape
    start: int
    end: int
    text: str = ""  # A heading's words, or the language of code.
    level: int = 0


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Most chat turns never need it.

    rules = ["table", "fence", "blockquote", "hr", "list", "heading", "lheading"]
    return MarkdownIt("zero").enable(rules).disable(["inline", "text_join"])


def regions_of(text: str) -> list[Region]:
    """Return regions in order, which together hold all of the text but the fences of code."""
    regions: list[Region] = []
    position = 0
    for start, end, region in _marked_up(text) if _MAY_BE_MARKDOWN.search(text) else ():
        if start >= position:  # What lies inside a quotation belongs to it.
            regions += [*_prose_and_json(text, position, start), region]
            position = end
    return [*regions, *_prose_and_json(text, position, len(text))]


def _marked_up(text: str) -> Iterator[tuple[int, int, Region]]:
    starts = [0, *(line_break.end() for line_break in _LINE_BREAK.finditer(text)), len(text)]
    tokens = _parser().parse(text)
    for index, token in enumerate(tokens):
        if token.map is None:
            continue
        first, last = token.map
        start, end = starts[first], starts[last]
        if token.type == "fence":
            line_count = len(token.content.removesuffix("\n").split("\n")) if token.content else 0
            inner = starts[first + 1], starts[first + 1 + line_count]
            yield start, end, Region(Shape.CODE, *inner, token.info.strip().partition(" ")[0][:20])
        elif token.type == "table_open":
            yield start, end, Region(Shape.TABLE, start, end)
        elif token.type == "blockquote_open":
            # Markdown lets a quotation run on over unmarked lines, but there people write their reply.
            for line in range(first, last):
                if not text[starts[line] : starts[line + 1]].lstrip().startswith(">") and line > first:
                    end = starts[line]
                    break
            yield start, end, Region(Shape.QUOTATION, start, end)
        elif token.type == "heading_open" and _is_heading(words := tokens[index + 1].content, token.markup):
            yield start, end, Region(Shape.HEADING, start, end, words, int(token.tag[1]))


def _is_heading(words: str, markup: str) -> bool:
    """Tell a heading from a sentence behind a "#", and from lines that only happen to stand above a rule."""
    if len(words) > _MAX_HEADING_CHARS or (words.endswith(".") and words.count(" ") > 2):
        return False
    return markup.startswith("#") or not ("\n" in words or ": " in words)


def _prose_and_json(text: str, start: int, end: int) -> Iterator[Region]:
    part, position, failures = text[start:end], 0, 0
    for opening in _JSON_START.finditer(part):
        if opening.start() < position or failures >= _MAX_BROKEN_JSON:
            continue
        try:
            _, json_end = json.JSONDecoder().raw_decode(part, opening.start())
        except (ValueError, RecursionError):
            failures += 1
            continue
        yield Region(Shape.PROSE, start + position, start + opening.start())
        yield Region(Shape.JSON, start + opening.start(), start + json_end)
        position = json_end
    if position < len(part):
        yield Region(Shape.PROSE, start + position, end)


def table_rows(text: str, table: Region) -> list[list[tuple[int, int]]]:
    """Return the span of each cell, row by row. The first row is the header."""
    rows = []
    for line in regex.finditer(r"\S[^\r\n]*", text, pos=table.start, endpos=table.end):
        position, end = line.start() + line[0].startswith("|"), line.start() + len(line[0].rstrip())
        cells = []
        while position < end and (cell := _CELL.match(text, position, end)):
            cells.append(cell.span())
            position = cell.end() + 1
        rows.append(cells)
    return [rows[0], *rows[2:]]
