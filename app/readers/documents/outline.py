"""This module finds a Markdown document's sections, and cuts long ones into parts that stand alone."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from markdown_it import MarkdownIt

from app.readers.documents.passages import COMMENT, MAX_PASSAGE_CHARS, pieces

_MAX_HEADING_CHARS = 500
_DEEPEST_LEVEL = 6
_STATUS_LINE = re.compile(r"^[-*> ]*Status[*_]*: *\S.{0,200}$", re.IGNORECASE | re.MULTILINE)
_STATUS_BLOCKS = 6


@dataclass(frozen=True, slots=True)
class Heading:
    line: int
    level: int
    title: str


@dataclass(frozen=True, slots=True)
class Block:
    line: int
    # markdown-it's name for it. A heading's block has no text, and the heading ends its path.
    kind: str
    text: str
    # The headings above it, outermost first.
    path: tuple[Heading, ...]


def outline(text: str, title: str | None = None, left_out: Counter[str] | None = None) -> list[Block]:
    """Return the top-level blocks, under `title`. Comments are dropped only if `left_out` can count them."""
    lines = [line.rstrip() for line in text.split("\n")]
    tokens = MarkdownIt().enable("table").disable(["inline", "reference"]).parse("\n".join(lines))
    blocks: list[Block] = []
    path: tuple[Heading, ...] = ()
    for token, following in pairwise([*tokens, *tokens[-1:]]):
        if token.level or token.map is None:
            continue
        line, source = token.map[0] + 1, "\n".join(lines[slice(*token.map)]).strip("\n")
        if token.type == "heading_open" and len(following.content) <= _MAX_HEADING_CHARS:
            heading = Heading(line, int(token.tag[1]), " ".join(following.content.split()))
            path = (*(above for above in path if above.level < heading.level), heading)
            blocks.append(Block(line, token.type, "", path))
        elif left_out is not None and COMMENT.fullmatch(source):
            left_out["comments"] += 1
        elif token.type != "hr":
            blocks.append(Block(line, token.type, source, path))
    return _under(title[:_MAX_HEADING_CHARS], blocks) if title else blocks


def title_of(blocks: Sequence[Block]) -> str | None:
    return blocks[0].path[0].title if blocks and blocks[0].path else None


def parts(blocks: Sequence[Block]) -> Iterator[tuple[int, str]]:
    """Yield each part's first line and its text. A later part repeats its headings and the status."""
    status = _status(blocks)
    for number, packed in enumerate(_packed(blocks)):
        first = packed[0]
        repeated = [Block(first.line, "", status, blocks[0].path[:1])] if number and status else []
        yield first.line, "\n\n".join(_written([*repeated, *packed]))


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """Write rows as a table, whose header is the first row."""
    width = max(map(len, rows))
    cells = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows]
    lines = [[*row, *[""] * (width - len(row))] for row in (cells[0], ["---"] * width, *cells[1:])]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _under(title: str, blocks: list[Block]) -> list[Block]:
    if title_of(blocks) == title and all(block.path[:1] == blocks[0].path for block in blocks):
        return blocks
    shift = any(block.path and block.path[0].level == 1 for block in blocks)

    def lowered(block: Block) -> Block:
        path = (replace(each, level=min(each.level + shift, _DEEPEST_LEVEL)) for each in block.path)
        return replace(block, path=(Heading(0, 1, title), *path))

    return [*map(lowered, blocks)]


def _status(blocks: Sequence[Block]) -> str | None:
    """Return the document's status line, since every part of a superseded document must rank as such."""
    for block in blocks[:_STATUS_BLOCKS]:
        if stated := _STATUS_LINE.search(block.text):
            return stated[0]
        if block.text and block.path and block.path[-1].title.casefold() == "status":
            return f"Status: {block.text.partition('\n')[0][:200]}"
    return None


def _packed(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    sizes = [len(block.text or block.path[-1].title) + 2 for block in blocks]
    packed: list[Block] = []
    size, is_long = 0, sum(sizes) > MAX_PASSAGE_CHARS
    for block in (piece for whole in blocks for piece in _cut(whole)):
        own = len(block.text or block.path[-1].title) + 2
        # A part that is half full ends before a heading, so that few sections are cut.
        room = MAX_PASSAGE_CHARS if block.text else MAX_PASSAGE_CHARS // 2
        ends_in_its_heading = bool(packed) and not packed[-1].text and packed[-1].path[-1] in block.path
        if is_long and packed and size + own > room and not ends_in_its_heading:
            yield packed
            packed, size = [], 0
        packed.append(block)
        size += own
    if packed:
        yield packed


def _cut(block: Block) -> Iterator[Block]:
    """Cut a block that is too long. Each piece of a table keeps the header, and of a listing its fence."""
    if len(block.text) <= MAX_PASSAGE_CHARS:
        yield block
        return
    lines = block.text.split("\n")
    kept = {"table_open": 2, "fence": 1}.get(block.kind, 0)
    head = lines[:kept] if len("".join(lines[:kept])) < MAX_PASSAGE_CHARS // 2 else []
    foot = [lines.pop()] if head and block.kind == "fence" and not lines[-1].strip("`~ ") else []
    for piece in pieces("\n".join(lines[len(head) :])):
        yield replace(block, text="\n".join([*head, piece, *foot]))


def _written(blocks: Iterable[Block]) -> Iterator[str]:
    above: tuple[Heading, ...] = ()
    for block in blocks:
        yield from (f"{'#' * each.level} {each.title}" for each in block.path if each not in above)
        above = block.path
        if block.text:
            yield block.text
