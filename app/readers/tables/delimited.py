"""This module reads CSV and TSV, with whichever separator makes sense of the header."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from app.readers.reading import Choices, Contents, Unreadable
from app.readers.tables.columns import NO_HEADER, SEARCHED_ROWS, Columns, Row, rows_below
from app.readers.tables.rows import read_rows

# NUL stands for no separator: in a table of one column, a comma is part of the text.
_SEPARATORS = "\0,;\t|"
_MAX_HEADER_CHARS = 10_000
_EXCEL_HINT = re.compile(r'\A"?sep=.?"?$', re.IGNORECASE | re.MULTILINE)


def read_delimited(text: str, choices: Choices) -> Contents:
    text, columns = _EXCEL_HINT.sub("", text), Columns(choices.columns)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    separator = max(_SEPARATORS, key=lambda candidate: _fit(text, candidate, columns))
    header = _header(text, separator, columns)
    if header is None:
        raise Unreadable(NO_HEADER)
    rows = list(_rows(text, separator, strict=True))
    _require_even(rows, header)
    return read_rows(rows, header, choices)


def has_header(text: str, choices: Choices) -> bool:
    """Tell whether the first line names several of a table's columns."""
    line, columns = text.lstrip()[:_MAX_HEADER_CHARS].partition("\n")[0], Columns(choices.columns)
    return any(_fit(line, separator, columns)[0] > 1 for separator in _SEPARATORS)


def _require_even(rows: list[Row], header: Row) -> None:
    """Refuse a row whose values a stray separator has shifted, which an empty last column would hide."""
    body = rows_below(header, rows)
    longer = next((row for row in body if len(row.cells) > len(header.cells)), None)
    if longer and any(len(row.cells) <= len(header.cells) for row in body):
        raise Unreadable(
            f"row {longer.number}: it has more values than the header. "
            "Put quotes around a value that holds the separator"
        )


def _header(text: str, separator: str, columns: Columns) -> Row | None:
    return columns.header_among(list(islice(_rows(text, separator, strict=False), SEARCHED_ROWS)))


def _fit(text: str, separator: str, columns: Columns) -> tuple[int, int]:
    """Count the fields that the header names with this separator and, to break a tie, its cells."""
    header = _header(text, separator, columns)
    return (columns.fit(header), len(header.cells)) if header else (0, 0)


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[Row]:
    """Yield the rows, numbered as a spreadsheet shows them."""
    number = 0
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for number, cells in enumerate(reader, 1):
            yield Row(number, [cell.strip() for cell in cells])
    except csv.Error:
        raise Unreadable(
            f"row {number + 1}: a quote is not closed, or text follows it. "
            'Put quotes around the whole value, and write a quote inside it as ""'
        ) from None
