"""This module turns entries into request bodies, whose ids stand for what they say."""

import hashlib
import json
from pathlib import PurePath
from typing import Any

from app.domain.model.authority import Source
from app.readers.dates import Dates
from app.readers.reading import ID_PREFIX, Choices, Entry
from app.text.names import tag_name

STANDARD_INPUT = "standard input"
_NAME_CHARS = 500
# WhatsApp gives every chat this name, and names the archive or folder around it after the chat.
_ANY_CHAT = "_chat"


def to_episode(entry: Entry, origin: str, choices: Choices) -> dict[str, Any]:
    """Build the body. Its id leaves out the file and the place in it, so moving either adds nothing."""
    tags = {tag_name(tag) for tag in (*(entry.episode.get("tags") or ()), *choices.tags)}
    fields = entry.episode | {
        "source": entry.episode.get("source") or choices.source or Source.OBSERVATION,
        "tags": sorted(tags),
        "session_id": choices.session_id or entry.episode.get("session_id"),
        "user_id": entry.episode.get("user_id") or choices.user_id,
    }
    if choices.reference_time and not fields.get("reference_time"):
        fields |= {"reference_time": Dates((), choices).read_local(choices.reference_time)}
    name = fields.pop("name", None)
    said = {field: value for field, value in fields.items() if value}
    digest = hashlib.sha256(json.dumps([said, entry.context], sort_keys=True).encode()).hexdigest()
    found_in = {
        "external_id": ID_PREFIX + digest[:32],
        "name": (name or entry.member or PurePath(origin).name)[:_NAME_CHARS],
        "source_description": origin,
    }
    if entry.conversation is not None and (entry.member or origin != STANDARD_INPUT):
        suffix = f"-{entry.conversation + 1}" if entry.conversation else ""
        found_in["session_id"] = _session_name(PurePath(origin, entry.member or "")) + suffix
    return found_in | said | {field: value for field, value in entry.derived.items() if value}


def _session_name(path: PurePath) -> str:
    name = path.parent.name.removesuffix(".zip") if path.stem == _ANY_CHAT else ""
    return (name or path.stem)[:_NAME_CHARS]
