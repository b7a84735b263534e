"""Entries as request bodies: checked against the API's limits, and named by what they say."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from app.api.schemas.common import Content, Identifier, Labels, Name, Relation, Tags
from app.api.schemas.external_facts import ExternalRefs
from app.domain.model.authority import Source
from app.readers.reading import ID_PREFIX, Choices, Entry, Unreadable, with_fact_fields
from app.text.names import tag_name

STANDARD_INPUT = "standard input"


class _Limits(BaseModel):
    """The API's field types. Its request models would import the whole service."""

    content: Content
    speaker: Name | None = None
    session_id: Identifier | None = None
    tags: Tags | None = None
    subject: Name | None = None
    relation: Relation | None = None
    object: Name | None = None
    subject_labels: Labels | None = None
    object_labels: Labels | None = None
    external_refs: ExternalRefs | None = None


def origin_of(path: Path | None) -> str:
    """A file's name may hold bytes that are not text."""
    return STANDARD_INPUT if path is None else os.fsencode(path.resolve()).decode(errors="replace")


def to_episode(entry: Entry, path: Path | None, choices: Choices) -> dict[str, Any]:
    """Its id leaves out the file and the place in it, so moving either stores nothing twice."""
    tags = {tag_name(tag) for tag in (*(entry.episode.get("tags") or ()), *choices.tags)}
    fields = entry.episode | {
        "source": entry.episode.get("source") or choices.source or Source.OBSERVATION,
        "tags": sorted(tags),
        "session_id": choices.session_id or entry.episode.get("session_id"),
    }
    name = fields.pop("name", None)
    said = {field: value for field, value in fields.items() if value}
    digest = hashlib.sha256(json.dumps([said, entry.context], sort_keys=True).encode()).hexdigest()
    origin = origin_of(path)
    found_in = {
        "external_id": ID_PREFIX + digest[:32],
        "name": name or Path(origin).name,
        "source_description": origin,
    }
    if path is not None and entry.conversation is not None:
        suffix = f"-{entry.conversation + 1}" if entry.conversation else ""
        found_in["session_id"] = Path(origin).stem + suffix
    episode = found_in | said
    _check(episode, entry.place)
    return episode


def _check(episode: dict[str, Any], place: str) -> None:
    try:
        _Limits.model_validate(with_fact_fields(episode))
    except ValidationError as error:
        first = error.errors()[0]
        raise Unreadable(
            f"{place}: {first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}"
        ) from None
