"""Finds the files that the paths name, and reads each into a document."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from app.readers.episodes import STANDARD_INPUT, origin_of, to_episode
from app.readers.formats import FORMATS, read_content
from app.readers.reading import Choices, Document, Unreadable

_MAX_FILE_BYTES = 100 * 2**20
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
    known = sorted(path for path in files if path.suffix.lower() in FORMATS and path.is_file())
    yield from (_document(path, choices) for path in known)
    itself = Document(str(folder), origin_of(folder))
    if others := sorted(set(files) - set(known)):
        itself.notes.append(f"left out files of other types: {len(others)}, such as {others[0].name}")
    if problems:
        itself.error = f"{problems[0].filename}: {problems[0].strerror}"
    elif not known:
        itself.error = f"it holds no file that ends in {', '.join(FORMATS)}"
    if itself.notes or itself.error:
        yield itself


def _document(path: Path | None, choices: Choices) -> Document:
    document = Document(STANDARD_INPUT if path is None else str(path), origin_of(path))
    try:
        reading = read_content(_bytes(path), path, choices, document.notes)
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
        data = sys.stdin.buffer.read(_MAX_FILE_BYTES + 1)
    else:
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
    if len(data) > _MAX_FILE_BYTES:
        raise Unreadable(f"it is over the limit of {_MAX_FILE_BYTES // 2**20} MB. Split it")
    if not data.strip():
        raise Unreadable("it is empty")
    return data
