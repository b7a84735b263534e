"""This module converts a table's cell to the value of a field."""

import re
import unicodedata
from datetime import datetime, time

from app.domain.model.authority import Source
from app.readers.reading import Unreadable, quoted, word_key

_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NV|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|WERT|BEZUG)!|NAME\?|#+)")
_NUMBER = re.compile(r"(\d*[.,]?\d+(?:e[+-]?\d+)?) ?(%?)", re.IGNORECASE)
_TRUTH = dict.fromkeys(["true", "yes", "y", "1", "1.0", "x", "wahr", "ja", "vrai", "oui"], True)
_TRUTH |= dict.fromkeys(["false", "no", "n", "0", "0.0", "falsch", "nein", "faux", "non"], False)
_COMMA_BETWEEN_NAMES = r"(?i),(?! *(?:inc|ltd|llc|llp|plc|gmbh|s\.?a|jr|sr)\b\.? *(?:,|$))"
_SOURCES = {word_key(source): source for source in Source}


def as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    if _SPREADSHEET_ERROR.fullmatch(text := str(cell)):
        raise Unreadable(f"{quoted(cell)} is a spreadsheet's error. Mend the cell or empty it")
    return text


def as_list(cell: object) -> list[str]:
    return [item for part in re.split(r"[,;|\n]", as_text(cell)) if (item := part.strip())]


def as_names(cell: object) -> list[str]:
    """Split at commas only if nothing else separates the names, and never before "Inc." and the like."""
    text = as_text(cell)
    separator = r"[;|\n]" if re.search(r"[;|\n]", text) else _COMMA_BETWEEN_NAMES
    return [name for part in re.split(separator, text) if (name := part.strip())]


def as_share(cell: object) -> float:
    """Read a number from 0 to 1, in which a comma can only be a decimal one."""
    if match := _NUMBER.fullmatch(unicodedata.normalize("NFKC", as_text(cell))):
        share = round(float(match[1].replace(",", ".")) / (100 if match[2] else 1), 12)
        if share <= 1:
            return share
    raise Unreadable(f"{quoted(cell)} is not a number from 0 to 1, or a percentage such as 90%")


def as_truth(cell: object) -> bool:
    truth = _TRUTH.get(unicodedata.normalize("NFKC", as_text(cell)).casefold())
    if truth is None:
        raise Unreadable(f"{quoted(cell)} is neither true nor false")
    return truth


def as_source(cell: object) -> Source:
    source = _SOURCES.get(word_key(as_text(cell)))
    if source is None:
        raise Unreadable(
            f"{quoted(cell)} is not one of {', '.join(Source)}. "
            "If the column means something else, leave it out with --column source="
        )
    return source


def as_references(cell: object) -> list[dict[str, str]]:
    references = [[part.strip() for part in item.split(":", 1)] for item in as_list(cell)]
    if not all(len(parts) == 2 and all(parts) for parts in references):
        raise Unreadable(f"{quoted(cell)} is not of the form system:id")
    return [{"system": system, "id": id_} for system, id_ in references]
