"""This module finds the lines and tables on a page of a PDF, in reading order."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from pdfminer.layout import LTChar, LTComponent, LTContainer, LTTextLine
from pdfminer.utils import decode_text
from pdfplumber.page import Page
from pdfplumber.table import Table

from app.readers.documents.outline import markdown_table

# The share of a page's height, at its top and at its bottom, in which running heads and page numbers stand.
_MARGIN = 0.09
_PROSE_WORDS = 5
_ROW_TOLERANCE_POINTS = 2.5

type _Box = list[LTTextLine]


@dataclass(frozen=True, slots=True)
class Line:
    """A line holds one line of text, or a whole table as Markdown."""

    text: str
    page: int
    size: float = 0
    is_bold: bool = False
    is_table: bool = False
    in_margin: bool = False
    # Whether it fills its box, as a line does whose paragraph goes on.
    runs_on: bool = False
    is_last_in_box: bool = True


def lines_of(page: Page) -> list[Line]:
    """Return the lines, with each table in the place of its first line, and then comments and form fields."""
    boxes = list(_text_boxes(page.layout))
    # Maps each line of a table to the table's text, which only the first of them keeps.
    tabled: dict[LTTextLine, str] = {}
    for table in page.find_tables():
        inside = [line for box in boxes for line in box if _is_within(line, table, page)]
        if inside and (rows := _ruled_rows(table)):
            tabled |= dict.fromkeys(inside, "") | {inside[0]: markdown_table(rows)}
    body = [[line for line in box if line not in tabled and not _in_margin(line, page)] for box in boxes]
    tabled |= _unruled_tables(body)
    lines = []
    for box in boxes:
        full_width = max(0.8 * max(line.width for line in box), page.width / 4)
        for line in box:
            if line not in tabled:
                lines.append(_text_line(line, page, runs_on=line.width > full_width, is_last=line is box[-1]))
            elif tabled[line]:
                lines.append(Line(tabled[line], page.page_number, is_table=True))
    return [*lines, *_annotations(page)]


def _text_boxes(container: LTContainer[LTComponent]) -> Iterator[_Box]:
    if lines := [each for each in container if isinstance(each, LTTextLine) and _text(each)]:
        yield lines
    for each in container:
        if isinstance(each, LTContainer) and not isinstance(each, LTTextLine):
            yield from _text_boxes(each)


def _text(line: LTTextLine) -> str:
    return " ".join(line.get_text().split())


def _in_margin(line: LTTextLine, page: Page) -> bool:
    return not _MARGIN < (line.y0 + line.y1) / 2 / page.height < 1 - _MARGIN


def _text_line(line: LTTextLine, page: Page, *, runs_on: bool, is_last: bool) -> Line:
    letters = [each for each in line if isinstance(each, LTChar) and each.get_text().strip()]
    return Line(
        _text(line),
        page.page_number,
        size=Counter(round(each.size * 2) / 2 for each in letters).most_common(1)[0][0],
        is_bold=all("bold" in str(each.fontname).lower() for each in letters),
        in_margin=_in_margin(line, page),
        runs_on=runs_on,
        is_last_in_box=is_last,
    )


def _is_within(line: LTTextLine, table: Table, page: Page) -> bool:
    left, top, right, bottom = table.bbox
    x, y = page.bbox[0] + (line.x0 + line.x1) / 2, page.bbox[3] - (line.y0 + line.y1) / 2
    return bool(left <= x <= right and top <= y <= bottom)


def _ruled_rows(table: Table) -> list[list[str]]:
    """Return the rows, or none if the lines only frame some text. A cell merged down speaks for each row."""
    rows = []
    above: dict[int, tuple[str, float]] = {}  # The text and the bottom edge of each column's last cell.
    for row, texts in zip(table.rows, table.extract(), strict=True):
        above |= {column: (texts[column] or "", area[3]) for column, area in enumerate(row.cells) if area}
        cells = (above.get(column, ("", 0)) for column in range(len(texts)))
        if any(texts):
            rows.append([text if bottom > row.bbox[1] + 1 else "" for text, bottom in cells])
    columns = [column for column in zip(*rows, strict=True) if any(column)]
    return [list(row) for row in zip(*columns, strict=True)] if min(len(rows), len(columns)) > 1 else []


def _unruled_tables(boxes: list[_Box]) -> dict[LTTextLine, str]:
    """Join what stands side by side. Read by columns, an invoice's amounts would lose their items."""
    prose = {line for box in boxes if _is_prose(box) for line in box}
    by_height: defaultdict[float, _Box] = defaultdict(list)
    height = float("inf")
    for line in sorted((line for box in boxes for line in box), key=lambda line: -line.y0):
        height = line.y0 if height - line.y0 > _ROW_TOLERANCE_POINTS else height
        by_height[height].append(line)
    rows = (sorted(row, key=lambda line: line.x0) for row in by_height.values())
    joined: dict[LTTextLine, str] = {}
    for width, run in groupby(rows, key=lambda row: len(row) if _is_row(row, prose) else 0):
        alike = list(run) if width else []
        joined |= {line: "" for row in alike for line in row}
        if width > 2 and len(alike) > 1:
            joined[alike[0][0]] = markdown_table([list(map(_text, row)) for row in alike])
        else:
            joined |= {
                row[0]: f"{_text(row[0]).rstrip(':')}: {', '.join(map(_text, row[1:]))}" for row in alike
            }
    return joined


def _is_prose(box: _Box) -> bool:
    return len(box) > 1 and sum(len(_text(line).split()) >= _PROSE_WORDS for line in box) * 2 >= len(box)


def _is_row(row: _Box, prose: set[LTTextLine]) -> bool:
    """Tell a table's row from columns of prose, a list item after its marker, and two addresses."""
    if len(row) < 2 or not prose.isdisjoint(row[1:]):
        return False
    label, value = _text(row[0]), _text(row[1])
    is_figure = sum(map(str.isdigit, value)) > sum(map(str.isalpha, value))
    is_labelled = label.endswith(":") and not value.endswith(":")
    return len(row) > 2 or (len(label) > 2 and (is_figure or is_labelled))


def _annotations(page: Page) -> Iterator[Line]:
    for annotation in page.annots:
        value = annotation["data"].get("V")
        said = decode_text(value) if isinstance(value, bytes) else annotation["contents"]
        if said and not annotation["uri"]:
            yield Line(" ".join(f"{annotation['title'] or 'Comment'}: {said}".split()), page.page_number)
