"""This module hands uploads to child processes, under limits of size and time."""

import asyncio
from weakref import WeakValueDictionary

from app.api.schemas.files import FileUpload
from app.domain.model.errors import InvalidRequest, TooLarge
from app.organising.child_process import ChildProcesses
from app.readers.reading import Document

MAX_FILE_BYTES = 50 * 2**20
PARSING_SECONDS = 60
_MAX_NAME_CHARS = 500


class UploadReader:
    def __init__(self) -> None:
        # These are its own, so that uploads keep no ontology or community job waiting.
        self._children = ChildProcesses()
        self._group_locks = WeakValueDictionary[str, asyncio.Lock]()

    async def read(self, group_id: str, upload: FileUpload) -> Document:
        """Parse the file. A group's uploads are parsed one at a time, which leaves a process for others."""
        name = upload.file.filename or "upload"
        if len(name) > _MAX_NAME_CHARS or not name.isprintable():
            raise InvalidRequest(f"file: its name must be at most {_MAX_NAME_CHARS} printable characters")
        if (upload.file.size or 0) > MAX_FILE_BYTES:
            raise TooLarge(f"{name} is over an upload's limit of {MAX_FILE_BYTES // 2**20} MB. Split it.")
        async with self._group_locks.setdefault(group_id, asyncio.Lock()):
            arguments = (name, await upload.file.read(), upload.to_choices())
            try:
                document: Document = await self._children.call(
                    "app.api.uploads.parsing:parse_upload", *arguments, seconds=PARSING_SECONDS
                )
            except TimeoutError:
                raise TooLarge(f"{name} was not read within {PARSING_SECONDS} s. Split it.") from None
            except ChildProcessError:
                raise InvalidRequest(f"{name} cannot be read: its reader stopped on it.") from None
        return document
