"""This module parses an upload.

It runs in a child process, so a file can cost only that process's time and memory.
"""

import re
import resource
from contextlib import suppress

from app.api.schemas.file_limits import fault_in
from app.domain.model.errors import InvalidRequest, TooLarge
from app.readers.files import FileReader
from app.readers.reading import Choices, Document, OverLimit, Unreadable

MAX_EPISODES = 10_000
MAX_TEXT_CHARS = 20_000_000
MAX_EXPANDED_BYTES = 200 * 2**20
MAX_MEMORY_BYTES = 2**30
USE_THE_COMMAND = "Split it, or use `memory-sidecar ingest`."
_FLAG = re.compile(
    r"--(format|encoding|date-order|date-system|timezone|column|sheet|source|reference-time)\b"
)


def parse_upload(name: str, data: bytes, choices: Choices) -> Document:
    """Read the file, or raise a `ServiceError` that says why not. Only for a child process."""
    with suppress(ValueError, OSError):  # macOS does not have this limit.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    document = Document(name, name)
    try:
        FileReader(choices, fault_in, MAX_EXPANDED_BYTES).read_into(document, data)
    except MemoryError:
        raise TooLarge(
            f"{name} needs over {MAX_MEMORY_BYTES // 2**20:,} MB to read. {USE_THE_COMMAND}"
        ) from None
    except Unreadable as error:
        kind = TooLarge if isinstance(error, OverLimit) else InvalidRequest
        notes = "".join(f" Note: {note}." for note in document.notes[:5])
        raise kind(_as_fields(f"{name} cannot be read: {error}.{notes}")) from None
    _require_within(name, len(document.episodes), MAX_EPISODES, "episodes")
    _require_within(
        name, sum(len(each["content"]) for each in document.episodes), MAX_TEXT_CHARS, "characters"
    )
    document.notes = list(map(_as_fields, document.notes))
    return document


def _require_within(name: str, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise TooLarge(
            f"{name} holds {count:,} {what}, and an upload's limit is {limit:,}. {USE_THE_COMMAND}"
        )


def _as_fields(message: str) -> str:
    """Name the form's fields where a message names the command's flags, and make it safe to send as UTF-8."""
    named = _FLAG.sub(lambda flag: f"`{flag[1].replace('-', '_').replace('column', 'columns')}`", message)
    return named.encode(errors="replace").decode()
