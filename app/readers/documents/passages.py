"""This module cuts text and lists of rules into passages that survive edits to the text around them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt

from app.domain.model.authority import Source
from app.readers.reading import Choices, Contents, Entry

MAX_PASSAGE_CHARS = 20_000
_MAX_HEADING_CHARS = 500
_MARKER = re.compile(r"(?:[-*+•]|\d{1,3}[.)]) +")
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)]*$")
# A line that leans on the one before: by a pronoun, a connective, or as the next turn of a dialogue.
_LEANS_BACK = re.compile(
    r"\s|(?:He|She|It|Its|They|His|Her|Their|This|That|These|Those|But|And|Or|Also|Then|So|However|Unless"
    r"|Except|Otherwise|Instead)\b|\w+(?: \w+)?: "
)
COMMENT = re.compile(r"<!--(?:(?!-->).)*-->", re.DOTALL)


@dataclass(frozen=True, slots=True)
class _Block:
    line: int
    text: str
    is_item: bool = False
    # The headings above it, outermost first.
    headings: tuple[str, ...] = ()


def read_text(text: str, choices: Choices) -> Contents:
    return Contents(list(_entries(list(_text_blocks(_lines(text))), choices)))


def read_rules(text: str, choices: Choices) -> Contents:
    """Read Markdown as one rule for each paragraph or list item."""
    notes: list[str] = []
    return Contents(list(_entries(list(_markdown_blocks("\n".join(_lines(text)), notes)), choices)), notes)


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n")]


def _text_blocks(lines: list[str]) -> Iterator[_Block]:
    start = 0
    for number in range(1, len(lines) + 1):
        if number == len(lines) or _begins_block(lines[number - 1], lines[number]):
            if text := "\n".join(lines[start:number]).strip():
                yield _Block(start + 1, text, is_item=bool(_MARKER.match(text)))
            start = number


def _begins_block(before: str, line: str) -> bool:
    if not before or not line or _MARKER.match(line):
        return True
    return bool(_SENTENCE_END.search(before)) and not line[0].islower() and not _LEANS_BACK.match(line)


def _markdown_blocks(text: str, notes: list[str]) -> Iterator[_Block]:
    lines, tokens = text.split("\n"), MarkdownIt().enable("table").disable("inline").parse(text)
    headings: dict[str, str] = {}
    for index, token in enumerate(tokens):
        is_item = token.type == "list_item_open" and token.level == 1
        if token.map is None or not (is_item or token.level == 0):
            continue
        source = "\n".join(lines[slice(*token.map)]).strip()
        if token.type == "heading_open":
            headings = {tag: title for tag, title in headings.items() if tag < token.tag}
            headings[token.tag] = tokens[index + 1].content[:_MAX_HEADING_CHARS]
            # A heading is three tokens. It is stored with the text below it, so without any it is lost.
            below = tokens[index + 3 : index + 4]
            if not below or (below[0].type == "heading_open" and below[0].tag <= token.tag):
                notes.append(f"left out the heading in line {token.map[0] + 1}, which has no text below it")
        elif COMMENT.fullmatch(source):
            notes.append(f"left out the comment in line {token.map[0] + 1}")
        elif token.type != "hr" and not token.type.endswith("list_open"):
            yield _Block(token.map[0] + 1, source, is_item, tuple(headings.values()))


def _entries(blocks: list[_Block], choices: Choices) -> Iterator[Entry]:
    for block, text in _with_lead_ins(blocks):
        title = " / ".join(filter(None, block.headings))
        # A rule is stored word for word and whole.
        for passage in [text] if choices.source is Source.APPROVED_RULE else pieces(text):
            yield Entry(
                f"line {block.line}", {"content": passage, "name": title[:_MAX_HEADING_CHARS] or None}
            )


def _with_lead_ins(blocks: list[_Block]) -> Iterator[tuple[_Block, str]]:
    """Put a line such as "Never pay:" before each item of the list below it, which misleads without it."""
    lead_in = ""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        goes_on = following is not None and following.is_item and following.headings == block.headings
        if not block.is_item and goes_on and block.text.rstrip("*_").endswith(":"):
            lead_in = f"{block.text} "
        elif not block.is_item:
            yield block, block.text
        elif item := _MARKER.sub("", f"{block.text} ", count=1).strip():
            yield block, lead_in + item
        if not goes_on:
            lead_in = ""


def pieces(text: str, max_chars: int = MAX_PASSAGE_CHARS) -> Iterator[str]:
    """Cut a text that is too long at a line's end, or else a sentence's, or else a word's."""
    start = 0
    while len(text) - start > max_chars:
        middle, end = start + max_chars // 2, start + max_chars
        cuts = (text.rfind(mark, middle, end) + 1 for mark in ("\n", ". ", "。", " "))
        cut = next(filter(None, cuts), end)
        if piece := text[start:cut].strip():
            yield piece
        start = cut
    if rest := text[start:].strip():
        yield rest
