"""This module converts a PDF to Markdown.

It joins lines into paragraphs, and tells headings by their type size.
"""

import io
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError, PDFPasswordIncorrect

from app.readers.decoding import tidy
from app.readers.documents.markdown import add_document
from app.readers.documents.pdf_pages import Line, lines_of
from app.readers.reading import Choices, Contents, Unreadable

_HEADING_SCALE = 1.12
_MAX_HEADING_CHARS = 150
_TITLE_PARAGRAPHS = 8
_BULLET = re.compile(r"[•◦▪■●‣\uf0a7\uf0b7] *")
_ITEM = re.compile(r"- |\d{1,3}[.)] ")
_LABEL = re.compile(r"\w+(?: \w+){0,2}: \S")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_UNMAPPED = re.compile(r"\(cid:\d+\)|\0")
_PAGE_NUMBER = re.compile(r"\W*(?:\w+ )?\d+(?: ?(?:/|\w+) ?\d+)?\W*")
_SENTENCE_END = tuple(".!?:。")


def read_pdf(data: bytes, choices: Choices) -> Contents:
    contents = Contents()
    pages = _pages(data, contents)
    if scanned := [number for number, lines in enumerate(pages, 1) if not lines]:
        if len(scanned) == len(pages):
            raise Unreadable("it has no text, and may be a scan. Run it through text recognition (OCR) first")
        contents.notes.append(
            f"left out pages without text, which may be scans: {', '.join(map(str, scanned))}"
        )
    lines = _without_running_heads([line for lines in pages for line in lines], len(pages), contents)
    markdown, unmapped = _UNMAPPED.subn("", "\n\n".join(_blocks(_paragraphs(lines))))
    if unmapped > len(markdown):
        raise Unreadable(
            "its fonts do not say which letters they draw. Run it through text recognition (OCR)"
        )
    contents.left_out["characters that their font does not name"] += unmapped
    markdown = _LIGATURE.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), markdown)
    return add_document(tidy(markdown), None, choices, contents)


def _pages(data: bytes, contents: Contents) -> list[list[Line]]:
    logging.getLogger("pdfminer").setLevel(logging.ERROR)  # It warns of every oddity of a font.
    pages = []
    try:
        with pdfplumber.open(io.BytesIO(data), laparams={"all_texts": True, "char_margin": 3}) as pdf:
            for page in pdf.pages:
                pages.append(lines_of(page))
                contents.left_out["pictures"] += len(page.images)
                page.close()
    except MemoryError:
        raise
    except Exception as error:  # pdfminer raises whatever it trips over, and pdfplumber wraps some of it.
        if isinstance(next(iter(error.args), None), PDFPasswordIncorrect | PDFEncryptionError):
            raise Unreadable("it is protected by a password. Save a copy without one") from None
        raise Unreadable("it is not a sound PDF, and may be cut off. Save it again") from None
    return pages


def _without_running_heads(lines: list[Line], page_count: int, contents: Contents) -> list[Line]:
    """Keep a running head only where it first stands, and drop page numbers."""
    pages_with = Counter(text for text, _ in {(line.text, line.page) for line in lines if line.in_margin})
    numbered = {line.page for line in lines if line.in_margin and _PAGE_NUMBER.fullmatch(line.text)}
    kept, seen = [], set()
    for line in lines:
        is_number = _PAGE_NUMBER.fullmatch(line.text) and str(line.page) in re.findall(r"\d+", line.text)
        is_repeat = line.text in seen and pages_with[line.text] * 2 >= page_count
        if line.in_margin and (is_repeat or (is_number and len(numbered) * 2 >= page_count)):
            contents.left_out["page numbers and repeated page headers"] += 1
        else:
            kept.append(line)
        if line.in_margin:
            seen.add(line.text)
    return kept


def _paragraphs(lines: list[Line]) -> list[Line]:
    paragraphs: list[Line] = []
    for line in lines:
        if bullet := _BULLET.match(line.text):
            line = replace(line, text=f"- {line.text[bullet.end() :]}")
        if paragraphs and _continues(last := paragraphs[-1], line):
            paragraphs[-1] = replace(line, text=_joined(last.text, line.text))
        else:
            paragraphs.append(line)
    return paragraphs


def _continues(last: Line, line: Line) -> bool:
    if last.is_table or line.is_table or _ITEM.match(line.text):
        return False
    if last.text == "- ":
        return True
    if (last.size, last.is_bold) != (line.size, line.is_bold):
        return False
    if _LABEL.fullmatch(f"{last.text} x") and not last.is_last_in_box and not _LABEL.match(line.text):
        return True  # A label such as "Bill to:" stands above its value.
    if line.text[0].islower():  # Also across columns and pages.
        return not last.text.endswith(_SENTENCE_END) and (last.runs_on or not last.is_last_in_box)
    return last.runs_on and not last.is_last_in_box and not _LABEL.match(line.text)


def _joined(before: str, after: str) -> str:
    """Join two lines. A hyphen at the end stays, since it may belong to a name such as checkout-api."""
    if before.endswith("\xad"):
        return before[:-1] + after
    return before + after if re.search(r"\w[-‐]$|^- $", before[-3:]) else f"{before} {after}"


def _blocks(paragraphs: list[Line]) -> Iterator[str]:
    weights = Counter[float]()
    for paragraph in paragraphs:
        weights[paragraph.size] += len(paragraph.text) if paragraph.size else 0
    body_size = max(weights, key=weights.__getitem__, default=0)

    def is_heading(paragraph: Line) -> bool:
        stands_out = paragraph.size >= body_size * _HEADING_SCALE or paragraph.is_bold
        is_short = len(paragraph.text) <= _MAX_HEADING_CHARS and not paragraph.text.endswith((".", ","))
        is_field = paragraph.size <= body_size and _LABEL.match(paragraph.text)
        return bool(paragraph.size) and stands_out and is_short and not is_field

    sizes = sorted({paragraph.size for paragraph in paragraphs if is_heading(paragraph)}, reverse=True)
    # A letterhead or a running head may stand above the title, and belongs under it.
    title = next((each for each in paragraphs[:_TITLE_PARAGRAPHS] if is_heading(each)), None)
    if title and title.size == sizes[0] and sum(each.size == title.size for each in paragraphs) == 1:
        paragraphs = [title, *(each for each in paragraphs if each is not title)]
    for paragraph, following in zip(paragraphs, [*paragraphs[1:], None], strict=False):
        # A heading with nothing below it would make no fact, so it is taken as text.
        has_text = following and (not is_heading(following) or following.size < paragraph.size)
        if is_heading(paragraph) and has_text:
            yield f"{'#' * min(sizes.index(paragraph.size) + 1, 6)} {paragraph.text}"
        else:
            yield paragraph.text
