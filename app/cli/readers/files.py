"""Finds the files to read, and the reader for each."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from app.cli.readers.chat import read_chat
from app.cli.readers.decoding import decode, without_fence
from app.cli.readers.delimited import has_header, read_delimited
from app.cli.readers.episodes import STANDARD_INPUT, origin_of, to_episode
from app.cli.readers.json_values import read_documents
from app.cli.readers.prose import read_markdown, read_text
from app.cli.readers.reading import Choices, Document, Format, Reading, Unreadable

MAX_FILE_BYTES = 100 * 2**20
_FORMATS = {
    **dict.fromkeys((".txt", ".text"), Format.TEXT),
    **dict.fromkeys((".md", ".markdown"), Format.MARKDOWN),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), Format.CHAT),
    **dict.fromkeys((".csv", ".tsv", ".xlsx", ".xlsm"), Format.TABLE),
}
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_JSON_START = re.compile(r'\s*(?:\[\s*)*\{\s*"')
_HEADING = re.compile(r"^#{1,6} \S", re.MULTILINE)
# Hidden files, and the lock files that office programs keep beside an open document.
_PASSED_OVER = (".", "~$")


def read_paths(paths: Sequence[Path], choices: Choices) -> Iterator[Document]:
    for path in paths:
        if path == Path("-"):
            yield _document(None, choices)
        elif path.is_dir():
            yield from _read_folder(path, choices)
        else:
            yield _document(path, choices)


def _read_folder(folder: Path, choices: Choices) -> Iterator[Document]:
    problems: list[OSError] = []
    files = []
    for parent, folders, names in folder.walk(on_error=problems.append):
        folders[:] = [name for name in folders if not name.startswith(_PASSED_OVER)]
        files += [parent / name for name in names if not name.startswith(_PASSED_OVER)]
    known = sorted(path for path in files if path.suffix.lower() in _FORMATS and path.is_file())
    yield from (_document(path, choices) for path in known)
    itself = Document(str(folder), origin_of(folder))
    if others := sorted(set(files) - set(known)):
        itself.notes.append(f"left out files of other types: {len(others)}, such as {others[0].name}")
    if problems:
        itself.error = f"{problems[0].filename}: {problems[0].strerror}"
    elif not known:
        itself.error = f"it holds no file that ends in {', '.join(_FORMATS)}"
    if itself.notes or itself.error:
        yield itself


def _document(path: Path | None, choices: Choices) -> Document:
    document = Document(STANDARD_INPUT if path is None else str(path), origin_of(path))
    try:
        data = _bytes(path)
        reading = _read(data, choices.format or _format_named(path), choices, document.notes)
        document.notes += reading.notes
        if not reading.entries:
            raise Unreadable("it holds nothing to store")
        document.episodes = [to_episode(entry, path, choices) for entry in reading.entries]
    except OSError as error:
        document.error = error.strerror or str(error)
    except RecursionError:
        document.error = "it is nested too deeply"
    except Unreadable as error:
        document.error = str(error)
    return document


def _bytes(path: Path | None) -> bytes:
    if path is None:
        data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    else:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(f"it is over the limit of {MAX_FILE_BYTES // 2**20} MB. Split it")
    if not data.strip():
        raise Unreadable("it is empty")
    if data.startswith(_OLD_OFFICE):
        raise Unreadable("it is an old or password-protected Office file. Save it as xlsx, CSV or text")
    return data


def _format_named(path: Path | None) -> Format | None:
    if path is None or not path.suffix:
        return None
    if path.suffix.lower() not in _FORMATS:
        raise Unreadable(
            f"{path.suffix} is not a known type. If it is one of {', '.join(Format)}, pass --format"
        )
    return _FORMATS[path.suffix.lower()]


def _read(data: bytes, format_: Format | None, choices: Choices, notes: list[str]) -> Reading:
    if data.startswith(_ZIP):
        from app.cli.readers.workbook import read_workbook  # openpyxl is slow to import.

        return read_workbook(data, choices)
    text = decode(data, choices.encoding, notes)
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
            return read_documents(without_fence(text))


def _format_shown(text: str) -> Format:
    if _JSON_START.match(text):
        return Format.CHAT
    return Format.MARKDOWN if _HEADING.search(text) else Format.TEXT
