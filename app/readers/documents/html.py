"""This module converts HTML to Markdown, with its headings, lists and tables."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from markdownify import ATX, MarkdownConverter

from app.readers.decoding import text_of, tidy
from app.readers.documents.markdown import add_document
from app.readers.documents.outline import markdown_table
from app.readers.reading import Choices, Contents

_NOT_TEXT = "title, script, style, template, svg"
_NOT_CONTENT = "nav, [role=navigation], [hidden], noscript, button, select"
_MAX_SPAN = 100
# The attribute in which a cell keeps its Markdown until its table is written.
_CONVERTED = "data-markdown"
# Browsers read a page that declares one of these as Windows-1252.
_LATIN_1 = ("iso-8859-1", "latin1", "us-ascii", "ascii")


def read_html(data: bytes, choices: Choices, notes: list[str]) -> Contents:
    declared = EncodingDetector.find_declared_encoding(data, is_html=True)
    encoding = choices.encoding or (None if declared in _LATIN_1 else declared)
    page, contents = parse_html(text_of(data, encoding, notes)), Contents()
    # The title in a page's head often adds the site's name, so a single top heading is the better one.
    title = page.title.get_text(" ", strip=True) if page.title and len(page.select("h1")) != 1 else None
    return add_document(markdown_of(page, contents.left_out), title, choices, contents)


def parse_html(text: str) -> BeautifulSoup:
    return BeautifulSoup(text, "lxml")


def markdown_of(page: BeautifulSoup, left_out: Counter[str]) -> str:
    for element in page.select(_NOT_TEXT):
        element.extract()
    for element in page.select(_NOT_CONTENT):
        left_out["menus, controls and hidden elements"] += bool(element.extract().get_text(strip=True))
    converter = _Converter(
        left_out,
        heading_style=ATX,
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        strip=["b", "strong", "i", "em"],
    )
    for table in page.select("table"):
        if _is_layout(table):
            for part in [table, *(part for row in _rows(table) for part in (row, *_cells(row)))]:
                part.name = "div"
    return tidy(converter.convert_soup(page)).strip()


class _Converter(MarkdownConverter):
    """This converter keeps the words of links and pictures, and repeats a merged cell wherever it reaches."""

    def __init__(self, left_out: Counter[str], **options: Any) -> None:
        super().__init__(**options)
        self._left_out = left_out

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        address = str(el.get("href") or "#").removeprefix("mailto:").removeprefix("tel:")
        if address.startswith("#") or address.rstrip("/").endswith(text.strip()):
            return text
        if str(el["href"]) != address:
            return f"{text} ({address})"
        self._left_out["the addresses behind links"] += 1
        return text

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        self._left_out["pictures"] += 1
        return str(el.get("alt") or "")

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"^{text}" if text.lstrip("-−").isdigit() else text  # Otherwise 10³ would read 103.

    def convert_table(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        grid = [row for row in self._grid(el) if any(row)]
        above = [el.caption.get_text(" ", strip=True)] if el.caption else []
        while len(grid) > 1 and len(set(grid[0])) == 1:  # A title, merged across the table.
            above.append(grid.pop(0)[0])
        return "\n\n".join(["", *above, markdown_table(grid) if grid else "", ""])

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        el[_CONVERTED] = text.strip()
        return ""

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return ""

    def _grid(self, table: Tag) -> Iterator[list[str]]:
        covered: dict[tuple[int, int], str] = {}
        for number, row in enumerate(_rows(table)):
            texts: list[str] = []
            for cell in [*_cells(row), None]:
                while (number, len(texts)) in covered:
                    texts.append(covered.pop((number, len(texts))))
                for _ in range(_span(cell, "colspan") if cell else 0):
                    text = str(cell and cell.get(_CONVERTED, ""))
                    covered |= {
                        (number + down, len(texts)): text for down in range(1, _span(cell, "rowspan"))
                    }
                    texts.append(text)
            yield texts


def _rows(table: Tag) -> list[Tag]:
    sections = table.find_all(["thead", "tbody", "tfoot"], recursive=False)
    return [row for parent in (table, *sections) for row in parent.find_all("tr", recursive=False)]


def _cells(row: Tag) -> list[Tag]:
    return list(row.find_all(["td", "th"], recursive=False))


def _span(cell: Tag | None, attribute: str) -> int:
    written = str(cell.get(attribute, "")) if cell else ""
    return max(1, min(int(written[:4]), _MAX_SPAN)) if written.isdecimal() else 1


def _is_layout(table: Tag) -> bool:
    """Recognise a table that only arranges a page, as most mail's do."""
    rows = _rows(table)
    is_grid = len(rows) > 1 and any(len(_cells(row)) > 1 for row in rows)
    return not is_grid or table.get("role") == "presentation" or bool(table.find(["table", "h1", "h2"]))
