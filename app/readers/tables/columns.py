"""This module finds the row that is a table's header, and what its columns mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from app.readers.reading import Unreadable, quoted, word_key

# Each field, and the other headers that mean it.
FIELDS = {
    "content": "fact facts rule rules text statement",
    "subject": "",
    "relation": "predicate relationship",
    "object": "",
    "subject_labels": "subject_label subject_type",
    "object_labels": "object_label object_type",
    "source": "",
    "approved": "",
    "confidence": "",
    "valid_at": "valid_from valid_since date since start_date effective_date effective_from",
    "invalid_at": "valid_to valid_until until end_date expires expires_at",
    "exclusive": "",
    "tags": "tag",
    "external_refs": "external_ref",
    "pinned": "",
    "applies_to": "",
}
TRIPLE = ("subject", "relation", "object")
NO_HEADER = (
    "no header names a column content, fact or rule, or the three columns subject, relation and object. "
    "Name yours with --column content=HEADER"
)
SEARCHED_ROWS = 50


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    # Text is trimmed, and an empty cell is "".
    cells: Sequence[object]

    @property
    def is_empty(self) -> bool:
        return all(cell == "" for cell in self.cells)


def rows_below(header: Row, rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row.number > header.number and not row.is_empty]


class Columns:
    def __init__(self, chosen: Mapping[str, str]) -> None:
        self._chosen = {field: header for field, header in chosen.items() if header}
        self._meanings = {
            word_key(header): field
            for field, others in FIELDS.items()
            if field not in chosen
            for header in (field, *others.split())
        } | {word_key(header): field for field, header in self._chosen.items()}

    def meaning(self, cell: object) -> str | None:
        return self._meanings.get(word_key(str(cell)))

    def fit(self, row: Row) -> int:
        """Return how many fields the row names, or 0 if it cannot be the header."""
        named = {self.meaning(cell) for cell in row.cells} - {None}
        return len(named) if "content" in named or named.issuperset(TRIPLE) else 0

    def header_among(self, rows: Sequence[Row]) -> Row | None:
        """Return the best fit, so that a title such as "Rules" is not taken for the header below it."""
        best = max(rows[:SEARCHED_ROWS], key=self.fit, default=None)
        if best is None or not self.fit(best):
            return None
        following = next(iter(rows_below(best, rows)), None)
        return following if following and self.fit(following) == self.fit(best) else best

    def positions(self, header: Row) -> dict[str, int]:
        found: dict[str, int] = {}
        for position, cell in enumerate(header.cells):
            if (field := self.meaning(cell)) and found.setdefault(field, position) != position:
                first = header.cells[found[field]]
                raise Unreadable(
                    f"the columns {quoted(first)} and {quoted(cell)} both mean {field}. "
                    f"Rename one, or choose with --column {field}=HEADER"
                )
        for field, wanted in self._chosen.items():
            if field not in found:
                raise Unreadable(f"there is no column {quoted(wanted)}, which --column names")
        return found
