"""This module reads the rows of a table as facts, each stored word for word."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from app.domain.model.authority import Source
from app.readers.dates import Dates
from app.readers.reading import Choices, Contents, Entry, Unreadable, at, quoted, word_key
from app.readers.tables import cells
from app.readers.tables.columns import TRIPLE, Columns, Row, rows_below
from app.text.names import relation_name

_DATE_FIELDS = ("valid_at", "invalid_at")
_READERS: dict[str, Callable[[object], Any]] = {
    "subject_labels": cells.as_list,
    "object_labels": cells.as_list,
    "tags": cells.as_list,
    "source": cells.as_source,
    "approved": cells.as_truth,
    "exclusive": cells.as_truth,
    "pinned": cells.as_truth,
    "applies_to": cells.as_names,
    "confidence": cells.as_share,
    "external_refs": cells.as_references,
}
_TOTALS = frozenset({"total", "totals", "grandtotal", "subtotal", "sum"})
_UNIT = re.compile(r"[-–=:%]*|\([^()]{1,12}\)|\[[^][]{1,12}\]")
_FIGURE = re.compile(r"[-\d.,% ]*")


def read_rows(rows: Sequence[Row], header: Row, choices: Choices) -> Contents:
    with at(f"row {header.number}"):
        positions = Columns(choices.columns).positions(header)
    body = rows_below(header, rows)
    dated = [positions[field] for field in _DATE_FIELDS if field in positions]
    dates = Dates((cell for row in body for index in dated for cell in row.cells[index : index + 1]), choices)
    readers = _READERS | dict.fromkeys(_DATE_FIELDS, dates.read)
    contents = Contents(notes=_notes(rows, header, positions, choices))
    for row in body:
        place = f"row {row.number}"
        if row.cells == header.cells or _is_total(row) or _is_units(row):
            contents.notes.append(f"left out {place}, which holds totals or units, or repeats the header")
            continue
        values = _values(row, header, positions, readers)
        with at(place):
            contents.entries.append(Entry(place, _episode(values, choices, contents)))
    return contents


def triple_text(subject: str, relation: str, object_: str) -> str:
    verb = relation_name(relation).replace("_", " ").lower()
    return f"{subject} {verb} {object_}".removesuffix(".") + "."


def _notes(rows: Sequence[Row], header: Row, positions: dict[str, int], choices: Choices) -> list[str]:
    notes = []
    if any(row.number < header.number and not row.is_empty for row in rows):
        notes.append(f"left out what stands above the header in row {header.number}")
    unread = [
        cell for index, cell in enumerate(header.cells) if cell != "" and index not in positions.values()
    ]
    if unread:
        notes.append(
            f"left out the columns {', '.join(map(quoted, unread))} (--column FIELD=HEADER reads one)"
        )
    holds_rules = "content" in positions and "rule" in word_key(str(header.cells[positions["content"]]))
    if holds_rules and choices.source is None and not positions.keys() & {"source", "approved"}:
        notes.append("these rules are stored as observations (--source approved_rule approves them)")
    return notes


def _is_total(row: Row) -> bool:
    words = [str(cell) for cell in row.cells if not _FIGURE.fullmatch(str(cell))]
    return len(words) == 1 and word_key(words[0]) in _TOTALS


def _is_units(row: Row) -> bool:
    return all(_UNIT.fullmatch(str(cell)) for cell in row.cells)


def _values(
    row: Row, header: Row, positions: dict[str, int], readers: dict[str, Callable[[object], Any]]
) -> dict[str, Any]:
    width = max(index for index, cell in enumerate(header.cells) if cell != "") + 1
    if stray := [cell for cell in row.cells[width:] if cell != ""]:
        raise Unreadable(
            f"row {row.number}: {quoted(stray[0])} stands beyond the last column. "
            "Give it a header, or put quotes around a value that holds the separator"
        )
    values = {}
    for field, index in positions.items():
        if index < len(row.cells) and row.cells[index] != "":
            with at(f"row {row.number}, column {quoted(header.cells[index])}"):
                values[field] = readers.get(field, cells.as_text)(row.cells[index])
    return values


def _episode(values: dict[str, Any], choices: Choices, contents: Contents) -> dict[str, Any]:
    is_triple = values.keys() >= set(TRIPLE)
    if "content" not in values:
        if not is_triple:
            raise Unreadable("it has neither a text nor all of subject, relation and object")
        values["content"] = triple_text(*(values[field] for field in TRIPLE))
    if values.get("exclusive") and not is_triple:
        raise Unreadable("an exclusive fact needs subject, relation and object")
    period = [datetime.fromisoformat(values[field]) for field in _DATE_FIELDS if field in values]
    if period != sorted(period):
        raise Unreadable(f"it ends ({values['invalid_at']}) before it begins ({values['valid_at']})")
    source = _source(values.pop("source", None), values.pop("approved", None), choices)
    bindings = {field: value for field in ("pinned", "applies_to") if (value := values.pop(field, None))}
    if (source or choices.source) is Source.APPROVED_RULE:
        values |= bindings
    else:
        contents.left_out.update(f"{field} in rows that are not approved rules" for field in bindings)
    tags = values.pop("tags", None)
    return {"content": values["content"], "source": source, "tags": tags, "external_facts": [values]}


def _source(stated: Source | None, approved: bool | None, choices: Choices) -> Source | None:
    if approved is None:
        return stated
    if stated is not None and approved != (stated is Source.APPROVED_RULE):
        raise Unreadable(f"approved contradicts the source {stated}. Leave one out, as with --column source=")
    if approved:
        return Source.APPROVED_RULE
    return stated or (Source.OBSERVATION if choices.source is Source.APPROVED_RULE else None)
