"""Checks a file's episodes against the API's limits before any of them is sent."""

from typing import Any

from pydantic import BaseModel, ValidationError

from app.api.schemas.common import (
    AppliesTo,
    Content,
    Identifier,
    Labels,
    Metadata,
    Name,
    Note,
    Relation,
    Tags,
)
from app.api.schemas.external_facts import ExternalRefs
from app.readers.reading import with_fact_fields


class _Limits(BaseModel):
    """Repeats the field types of an episode and its fact, whose own models would import the whole service."""

    content: Content
    name: Note
    speaker: Name | None = None
    session_id: Identifier | None = None
    user_id: Identifier | None = None
    tags: Tags | None = None
    metadata: Metadata | None = None
    subject: Name | None = None
    relation: Relation | None = None
    object: Name | None = None
    subject_labels: Labels | None = None
    object_labels: Labels | None = None
    external_refs: ExternalRefs | None = None
    applies_to: AppliesTo | None = None


def fault_in(episode: dict[str, Any]) -> str | None:
    try:
        _Limits.model_validate(with_fact_fields(episode))
    except ValidationError as error:
        first = error.errors()[0]
        return f"{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}"
    return None
