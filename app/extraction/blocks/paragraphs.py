"""This module cuts running text into sentences, and leaves out markup and boilerplate."""

from collections.abc import Iterator

import regex

from app.extraction.blocks.block import Context, TextBlock
from app.extraction.blocks.boilerplate import is_boilerplate
from app.text.names import collapse_spacing
from app.text.sentences import MAX_SENTENCE_CHARS, sentence_spans

_CODE_SPAN = r"`{1,2}(?P<code>[^`]{1,400}+)`{1,2}"
_LINK = r"!?\[(?P<text>[^\[\]]{0,200}+)\]\((?P<url>[^\s()]{1,400}+)(?: \"[^\"]{0,200}+\")?\)"
_EMPHASIS = r"(?<![\w*])(?P<mark>\*{1,3}|_)(?P<inner>[^\s*_](?:[^*]{0,400}?[^\s*_])?)(?P=mark)(?![\w*])"
_MARKUP = regex.compile(f"{_CODE_SPAN}|{_LINK}|{_EMPHASIS}")
# Emphasis that spans several sentences leaves a mark at the start of one and at the end of another.
_LOOSE_EMPHASIS = regex.compile(r"^(?:\*{1,3}|_)(?=\p{Lu}\p{Ll})|(?<=[.!?:])(?:\*{1,3}|_)$")
_CHECKBOXES = {"[ ] ": "to do", "[x] ": "done", "[X] ": "done"}
_INTERNAL_LINK = regex.compile(r"\[[^\[\]]*+\]\(#[^()]*+\)")  # An entry of a table of contents.
_BARE_LABEL = regex.compile(r"(?:[\p{L}'’]++ ?){1,3}:")
_REPORTING = (
    r"(?::|\b(?:wr[io]tes?|says?|said|repl(?:ied|ies)|texted|posted|asked|reads?|told \w+|translate\w*"
    r"|rephrase|rewrite|proofread)\b[^\"“„«.!?\n]{0,30})"
)
_QUOTED = r"[\"“„«](?=[^\"“”«»\s]++\s[^\"“”«»\s]++\s)[^\"“”«»]{1,2000}+[\"”“»]"
# Words in quotation marks are reported speech if a verb or colon leads to them, or if they open a sentence.
_QUOTATION = regex.compile(
    rf"{_REPORTING}\s?\K{_QUOTED}|(?<=^|[.!?]\s){_QUOTED}(?<=[.,!?].)"
    r"|\b(?:translate|rephrase|rewrite|proofread)\b[^:.!?\n]{0,40}:\s\K[^\n]++",
    regex.IGNORECASE | regex.MULTILINE,
)


def plain(text: str) -> str:
    """Remove Markdown's inline markup and line breaks. A link keeps its address."""
    return _LOOSE_EMPHASIS.sub("", _MARKUP.sub(_unmarked, collapse_spacing(text)))


def _unmarked(markup: regex.Match[str]) -> str:
    if markup["url"] is None:
        return markup["code"] or plain(markup["inner"])
    is_external = "://" in markup["url"] and markup["url"] != markup["text"]
    return f"{plain(markup['text'])} ({markup['url']})" if is_external else plain(markup["text"])


def sentence_blocks(text: str, offset: int, context: Context) -> Iterator[TextBlock]:
    """Yield the sentences of a text that begins at `offset` in its episode."""
    quotations = [found.span() for found in _QUOTATION.finditer(text)][::-1]
    last = len(text.rstrip())
    for start, end in sentence_spans(text):
        while quotations and quotations[-1][1] <= start:
            quotations.pop()
        sentence = plain(text[start:end])
        leads_elsewhere = end == last and _BARE_LABEL.fullmatch(sentence)  # To code, a table or a quotation.
        is_label = leads_elsewhere or _INTERNAL_LINK.fullmatch(text, start, end)
        if is_label or not any(map(str.isalnum, sentence)) or is_boilerplate(sentence, context):
            continue
        quoted_from = quotations[-1][0] if quotations else end
        # Inside a longer quotation, a sentence no longer shows by itself that it is quoted.
        own = context.quoting() if quoted_from < start and context.speaker else context
        if box := _CHECKBOXES.get(text[max(0, start - 4) : start]):
            own = own.under(box)
        yield TextBlock(offset + start, offset + end, sentence, own, has_quotation=quoted_from < end)


def code_blocks(code: str, offset: int, context: Context) -> Iterator[TextBlock]:
    """Yield code as it is written, in runs of whole lines that are no longer than a sentence."""
    size = MAX_SENTENCE_CHARS - 1
    for run in regex.finditer(rf"(?s)\S.{{0,{size}}}(?=[\r\n]|\Z)|\S.{{0,{size}}}", code):
        if any(map(str.isalnum, text := run[0].rstrip())):
            start = offset + run.start()
            yield TextBlock(start, start + len(text), text, context, is_code=True)
