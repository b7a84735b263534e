"""This module reads a document, a chat turn or a mail's body, and follows its headings and speakers."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import regex

from app.domain.model.records import Role
from app.extraction.blocks.block import Block, Context, Field, RecordBlock
from app.extraction.blocks.fields import is_prose
from app.extraction.blocks.json_tree import parse_json
from app.extraction.blocks.markdown import Region, Shape, regions_of, table_rows
from app.extraction.blocks.paragraphs import code_blocks, plain, sentence_blocks
from app.extraction.blocks.records import json_blocks, record_of, row_record, with_prose_apart
from app.extraction.blocks.turns import Turn, turns_in
from app.extraction.blocks.wording import ID, without_qualifier

_FIELD_LINE = (
    r"^[ \t]{0,8}+(?:[-*+] )?(?P<line>[*_]{0,2}"
    r"(?P<name>\p{L}[\p{L}\p{N}._/#-]{0,30}+(?: [\p{L}\p{N}._/#()-]{1,20}+){0,3}+)"
    r"\*{0,2}:\*{0,2}[ \t]++(?P<value>\S[^\r\n]*+))(?:\r?\n|\Z)"
)
_ITEM = r"[ \t]{0,8}+(?:[-*+•]|\d{1,2}[.)])[ \t][^\r\n]*+(?:\r?\n[ \t]++\S[^\r\n]*+)*+(?:(?:\r?\n){1,2}|\Z)"
_LEAD_IN = r"(?:^|(?<=[.!?] ))(?P<lead>[^\s.!?](?:[^\r\n.!?]){0,78}):\*{0,2}[ \t]*+(?:\r?\n){1,2}"
_FIELDS_OR_LIST = regex.compile(rf"(?:{_FIELD_LINE})++|{_LEAD_IN}(?P<items>(?:{_ITEM})++)", regex.MULTILINE)
_QUOTE_MARKS = regex.compile(r"^[ \t]*+(?:>[ \t]?)++", regex.MULTILINE)
_ATTRIBUTION = regex.compile(
    r"(?P<author>\p{Lu}[\w.'-]*(?: \p{Lu}[\w.'-]*){0,2}) (?:wrote|said|says|writes):\s*\Z"
)
_SELF_REFERENCE = regex.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b|\d")
_MAX_SUBJECT_WORDS = 10
_MAX_SECTIONS = 2


def titled(context: Context, title: str) -> Context:
    """Return the context of a document with this title. Its subject is the id in the title, or the title."""
    if found := ID.search(title):
        return replace(context, title=title, subject=found[0])
    is_name = title.count(" ") < _MAX_SUBJECT_WORDS and context.speaker is None
    return replace(context, title=title, subject=without_qualifier(title) if is_name else None)


def document_blocks(
    content: str, start: int, end: int, context: Context, *, is_message: bool = False, source: str = ""
) -> list[Block]:
    """Return the blocks of `content[start:end]`. `source` names records that have no name of their own."""
    text = content[start:end]
    regions = regions_of(text)
    has_one_author = context.in_mail or context.role is Role.TOOL
    turns = [] if has_one_author else turns_in(text, regions, context.speaker, is_message)
    reader = _DocumentReader(content, start, text, context, turns, source)
    return [block for region in regions for block in reader.read(region)]


class _DocumentReader:
    """This class cuts a document into blocks.

    Offsets are relative to `text`, which begins at `offset` in the episode, until a block is made.
    """

    def __init__(
        self, content: str, offset: int, text: str, context: Context, turns: list[Turn], source: str
    ) -> None:
        self._content, self._offset, self._text = content, offset, text
        self._context = context
        self._turns = turns[::-1]
        self._source = source
        self._headings: list[tuple[int, str]] = []
        self._title_level = 0

    def read(self, region: Region) -> Iterator[Block]:
        if region.shape is Shape.PROSE:
            yield from self._turns_of(region)
        elif self._context.role is Role.SYSTEM:
            return
        elif region.shape is Shape.HEADING:
            self._enter(plain(region.text), region.level)
        elif region.shape is Shape.TABLE:
            yield from self._table(region)
        elif region.shape is Shape.QUOTATION:
            yield from self._quotation(region)
        else:
            yield from self._code(region)

    def _enter(self, heading: str, level: int) -> None:
        is_first = not (self._context.title or self._headings)
        if (is_first and level == 1) or level <= self._title_level:
            self._context, self._headings, self._title_level = titled(self._context, heading), [], level
        else:
            self._headings = [*(entry for entry in self._headings if entry[0] < level), (level, heading)]
        section = ", ".join(heading for _, heading in self._headings[-_MAX_SECTIONS:])
        self._context = replace(self._context, section=section)

    def _turns_of(self, region: Region) -> Iterator[Block]:
        position = region.start
        while self._turns and self._turns[-1].line_start < region.end:
            turn = self._turns.pop()
            yield from self._prose(position, turn.line_start)
            is_same = turn.speaker == self._context.speaker
            role = self._context.role if is_same else turn.role
            self._context, position = replace(self._context, speaker=turn.speaker, role=role), turn.start
        yield from self._prose(position, region.end)

    def _prose(self, start: int, end: int) -> Iterator[Block]:
        if self._context.role is Role.SYSTEM:
            return
        position = start
        for found in _FIELDS_OR_LIST.finditer(self._text, start, end):
            if found["items"]:
                # The words that lead to a list label each item, and are a fact too if they say more.
                says_more = _SELF_REFERENCE.search(found["lead"]) or found["lead"].count(" ") > 7
                yield from self._sentences(position, found.start("items") if says_more else found.start())
                yield from self._sentences(
                    *found.span("items"), self._context.under(plain(found["lead"]).strip("*"))
                )
            elif record := self._record(found):
                yield from self._sentences(position, found.start())
                yield from with_prose_apart(record, self._content)
            else:
                continue
            position = found.end()
        yield from self._sentences(position, end)

    def _sentences(self, start: int, end: int, context: Context | None = None) -> Iterator[Block]:
        return sentence_blocks(self._text[start:end], self._offset + start, context or self._context)

    def _record(self, lines: regex.Match[str]) -> RecordBlock | None:
        """Read lines of `Name: value` as a record, unless they are sentences."""
        context = self._context
        fields = [
            Field(name.strip("_"), plain(value), self._offset + start, self._offset + end)
            for name, value, (start, end) in zip(
                lines.captures("name"), lines.captures("value"), lines.spans("line"), strict=True
            )
        ]
        is_property = context.subject is not None and not context.section
        is_wordy = all(is_prose(field.value) or field.value.count(" ") > 7 for field in fields)
        if context.is_chat or is_wordy or (len(fields) == 1 and not is_property):
            return None
        if context.title or context.section or context.speaker:
            subject = context.subject or context.speaker or context.section or context.title
            label = context.label()
            return RecordBlock(
                fields=tuple(fields), context=context, label=label, subject=subject, has_identity=is_property
            )
        return record_of(fields, context, source=self._source)

    def _table(self, table: Region) -> Iterator[Block]:
        header, *rows = table_rows(self._text, table)
        names = [self._cell(*span) for span in header]
        firsts = Counter(self._cell(*row[0]) for row in rows if row)
        for row in rows:
            cells = [
                Field(
                    names[column] if column < len(names) else "",
                    value,
                    self._offset + start,
                    self._offset + end,
                )
                for column, (start, end) in enumerate(row)
                if any(map(str.isalnum, value := self._cell(start, end))) or value.strip("-–— ")
            ]
            if cells:
                record = row_record(cells, self._context, is_unique=firsts[cells[0].value] == 1)
                yield from with_prose_apart(record, self._content)

    def _cell(self, start: int, end: int) -> str:
        return plain(regex.sub(r"<br ?/?>", " ", self._text[start:end]).replace("\\|", "|"))

    def _quotation(self, region: Region) -> Iterator[Block]:
        introduced = _ATTRIBUTION.search(self._text[max(0, region.start - 100) : region.start])
        context = self._context.quoting(introduced["author"] if introduced else None)
        text = _QUOTE_MARKS.sub(lambda marks: " " * len(marks[0]), self._text[region.start : region.end])
        return sentence_blocks(text, self._offset + region.start, context)

    def _code(self, region: Region) -> Iterator[Block]:
        start, end = self._offset + region.start, self._offset + region.end
        if root := parse_json(self._content, start, end):
            # A fenced object is often only an example, so it changes no record.
            context = replace(self._context, quoted=self._context.quoted or region.shape is Shape.CODE)
            return json_blocks(root, self._content, context, self._context.label() or self._source)
        return code_blocks(
            self._content[start:end], start, self._context.under(f"{region.text} code".strip())
        )
