"""Which reader a file gets: the one that --format names, or its ending, or else its content."""

import re
from pathlib import Path

from app.readers.chat import read_chat
from app.readers.decoding import text_of, without_fence
from app.readers.delimited import has_header, read_delimited
from app.readers.json_documents import read_json
from app.readers.prose import read_markdown, read_text
from app.readers.reading import Choices, Format, Reading, Unreadable

FORMATS = {
    **dict.fromkeys((".txt", ".text"), Format.TEXT),
    **dict.fromkeys((".md", ".markdown"), Format.MARKDOWN),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), Format.CHAT),
    **dict.fromkeys((".csv", ".tsv", ".xlsx", ".xlsm"), Format.TABLE),
}
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_JSON_START = re.compile(r'\s*(?:\[\s*)*\{\s*"')
_HEADING = re.compile(r"^#{1,6} \S", re.MULTILINE)


def read_content(data: bytes, path: Path | None, choices: Choices, notes: list[str]) -> Reading:
    """Adds to `notes` how it decoded the bytes, which may explain a fault that the reader then raises."""
    if data.startswith(_OLD_OFFICE):
        raise Unreadable("it is an old or password-protected Office file. Save it as xlsx, CSV or text")
    format_ = choices.format or _format_named(path)
    if data.startswith(_ZIP):
        from app.readers.workbook import read_workbook  # openpyxl is slow to import.

        return read_workbook(data, choices)
    text = text_of(data, choices.encoding, notes)
    # Spreadsheets save "Unicode text" as a table in a .txt file.
    if choices.format is None and format_ in (None, Format.TEXT) and has_header(text, choices):
        format_ = Format.TABLE
    match format_ or _format_shown(text):
        case Format.TEXT:
            return read_text(text, choices)
        case Format.MARKDOWN:
            return read_markdown(text, choices)
        case Format.CHAT:
            return read_chat(without_fence(text), choices)
        case Format.TABLE:
            return read_delimited(without_fence(text), choices)
        case Format.JSON:
            return read_json(without_fence(text))


def _format_named(path: Path | None) -> Format | None:
    if path is None or not path.suffix:
        return None
    if path.suffix.lower() not in FORMATS:
        raise Unreadable(
            f"{path.suffix} is not a known type. If it is one of {', '.join(Format)}, pass --format"
        )
    return FORMATS[path.suffix.lower()]


def _format_shown(text: str) -> Format:
    if _JSON_START.match(text):
        return Format.CHAT
    return Format.MARKDOWN if _HEADING.search(text) else Format.TEXT
