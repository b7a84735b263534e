"""This module finds the files that the paths name, and reads each into a document."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from app.readers.archives import ExpansionLimit
from app.readers.collection import PASSED_OVER, FileCollection
from app.readers.episodes import STANDARD_INPUT, to_episode
from app.readers.formats import ENDINGS, FormatReader
from app.readers.reading import Choices, Document, NothingToStore, OverLimit, Unreadable

_MAX_FILE_BYTES = 100 * 2**20
# An export's archive is mostly pictures, which are never unpacked.
_MAX_ARCHIVE_BYTES = 2 * 2**30


@dataclass(frozen=True, slots=True)
class FileReader:
    choices: Choices
    # Returns why the service would refuse an episode, so that no file is stored by halves.
    fault_in: Callable[[dict[str, Any]], str | None]
    max_expanded_bytes: int = 2 * 2**30

    def read_paths(self, paths: Sequence[Path]) -> Iterator[Document]:
        for path in paths:
            if path.is_dir() and path != Path("-"):
                yield from self._read_folder(path)
                continue
            document = _document_for(path)
            try:
                self.read_into(document, _bytes(path))
            except Unreadable as error:
                document.error = str(error)
            yield document

    def read_into(
        self, document: Document, data: bytes, slack_people: Mapping[str, str] | None = None
    ) -> None:
        """Give the document its episodes and notes, or raise `Unreadable`."""
        reader = FormatReader(self.choices, ExpansionLimit(self.max_expanded_bytes))
        try:
            contents = reader.read(data, PurePath(document.label), document.notes, slack_people)
        except RecursionError:
            raise Unreadable("it is nested too deeply") from None
        document.notes += contents.all_notes()
        if not contents.entries:
            raise NothingToStore("it holds nothing to store")
        episodes = [to_episode(entry, document.origin, self.choices) for entry in contents.entries]
        for entry, episode in zip(contents.entries, episodes, strict=True):
            if fault := self.fault_in(episode):
                raise Unreadable(f"{entry.place}: {fault}")
        document.episodes = episodes

    def _read_folder(self, folder: Path) -> Iterator[Document]:
        problems: list[OSError] = []
        names = []
        for parent, folders, found in folder.walk(on_error=problems.append):
            folders[:] = [name for name in folders if not name.startswith(PASSED_OVER)]
            names += [(parent / name).relative_to(folder) for name in found if (parent / name).is_file()]
        files = FileCollection(names, ENDINGS, lambda name: _bytes(folder / name))
        for name in files.wanted:
            document = _document_for(folder / name)
            try:
                self.read_into(document, _bytes(folder / name), files.slack_people(name))
            except Unreadable as error:
                if files.excuses(name, error):
                    continue
                document.error = str(error)
            yield document
        itself = _document_for(folder)
        itself.notes = files.notes()
        if problems:
            itself.error = f"{problems[0].filename}: {problems[0].strerror}"
        elif not files.wanted:
            itself.error = f"it holds no file that ends in {', '.join(ENDINGS)}"
        if itself.notes or itself.error:
            yield itself


def _document_for(path: Path) -> Document:
    if path == Path("-"):
        return Document(STANDARD_INPUT, STANDARD_INPUT)
    # A file's name may hold bytes that are not text.
    return Document(str(path), os.fsencode(path.resolve()).decode(errors="replace"))


def _bytes(path: Path) -> bytes:
    limit = _MAX_ARCHIVE_BYTES if path.suffix.lower() == ".zip" else _MAX_FILE_BYTES
    try:
        if path == Path("-"):
            data = sys.stdin.buffer.read(limit + 1)
        else:
            with path.open("rb") as file:
                data = file.read(limit + 1)
    except OSError as error:
        raise Unreadable(error.strerror or str(error)) from None
    if len(data) > limit:
        raise OverLimit(f"it is over the limit of {limit // 2**20:,} MB. Split it")
    return data
