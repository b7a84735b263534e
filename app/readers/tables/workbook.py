"""This module reads the tables of an xlsx workbook."""

import io
import warnings
from dataclasses import replace
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from app.readers.decoding import tidy
from app.readers.reading import Choices, Contents, DateSystem, Unreadable, at, quoted
from app.readers.tables.columns import NO_HEADER, Columns, Row
from app.readers.tables.rows import read_rows


def read_workbook(data: bytes, choices: Choices) -> Contents:
    values, formulas = _load(data, data_only=True), _load(data, data_only=False)
    if choices.sheet is not None and choices.sheet not in values.sheetnames:
        raise Unreadable(f"it has no sheet {quoted(choices.sheet)}, only {', '.join(values.sheetnames)}")
    system = DateSystem.OLD_MAC if values.epoch.year == 1904 else DateSystem.USUAL
    choices = replace(choices, date_system=choices.date_system or system)
    contents, has_table = Contents(), False
    for sheet in values.worksheets:
        name = f"sheet {quoted(sheet.title)}"
        if choices.sheet not in (None, sheet.title):
            continue
        if choices.sheet is None and sheet.sheet_state != "visible":
            contents.notes.append(f"left out the hidden {name} (--sheet reads it)")
            continue
        rows = _rows(sheet)
        if header := Columns(choices.columns).header_among(rows):
            with at(name):
                _require_results(sheet, formulas[sheet.title])
                found = read_rows(rows, header, choices)
            contents.add(found, name)
            has_table = True
        elif not all(row.is_empty for row in rows):
            contents.notes.append(f"left out the {name}, which has no known header")
    if not has_table:
        raise Unreadable(NO_HEADER)
    return contents


def _load(data: bytes, *, data_only: bool) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
            return openpyxl.load_workbook(io.BytesIO(data), data_only=data_only, keep_links=False)
    except MemoryError:
        raise
    except Exception:  # openpyxl passes on whatever zipfile and its XML parser raise.
        raise Unreadable("it is not a sound xlsx workbook. Save it again as xlsx or CSV") from None


def _rows(sheet: Any) -> list[Row]:
    grid = [[_cell(value) for value in row] for row in sheet.iter_rows(values_only=True)]
    # A cell that is merged down over several rows speaks for each of them.
    for merged in sheet.merged_cells.ranges:
        for row in grid[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    return [Row(number, cells) for number, cells in enumerate(grid, 1)]


def _cell(value: object) -> object:
    if isinstance(value, str):
        return tidy(unescape(value)).strip()
    return "" if value is None else value


def _require_results(sheet: Any, formulas: Any) -> None:
    """Refuse a formula that no spreadsheet program has calculated, which would read as an empty cell."""
    for row in formulas.iter_rows():
        for cell in (cell for cell in row if cell.data_type == "f"):
            result = sheet[cell.coordinate]
            if result.value is None and result.data_type == "n":
                raise Unreadable(
                    f"cell {cell.coordinate}: the formula has no saved result. "
                    "Open the workbook in a spreadsheet program and save it"
                )
