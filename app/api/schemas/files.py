"""Defines the upload of a file, and its reply."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import UploadFile
from pydantic import AfterValidator, Field

from app.api.schemas.common import Identifier, Input, Name, Reply, Tags
from app.api.schemas.jobs import Job
from app.domain.model.authority import Source
from app.readers.options import columns_named, encoding_named, time_named, zone_named
from app.readers.reading import Choices, DateOrder, DateSystem, Format


def _parsed_by(parse: Callable[[Any], object]) -> AfterValidator:
    def check(value: object) -> object:
        parse(value)
        return value

    return AfterValidator(check)


class FileUpload(Input):
    """A file, with the options of the command line's `ingest`."""

    file: UploadFile
    """Its name's ending chooses the reader, and the name is kept as `source_description`."""
    source: Source | None = None
    """The authority of whatever names none. With `approved_rule`, each passage or row is one rule."""
    tags: Tags = Field(default_factory=list)
    """Repeat the field for each tag."""
    session_id: Identifier | None = None
    user_id: Identifier | None = None
    """Whose data it is, where the file does not say."""
    reference_time: Annotated[Name, _parsed_by(time_named)] | None = None
    """The time of whatever has none of its own, and the start of a recording."""
    replace: bool = False
    """Deletes what an earlier file of this name held and this one does not. It needs `read` and `wait`."""
    dry_run: bool = False
    """Stores nothing, and answers with the `episodes` that would be stored."""
    format: Format | None = None
    """Overrides the name's ending."""
    encoding: Annotated[Name, _parsed_by(encoding_named)] | None = None
    """Such as `cp1251` or `shift_jis`."""
    date_order: DateOrder | None = None
    """For dates such as 03/04/2025."""
    date_system: DateSystem | None = None
    """For day numbers such as 45720."""
    timezone: Annotated[Name, _parsed_by(zone_named)] = "UTC"
    """For times without a zone, such as `Europe/Paris`."""
    columns: Annotated[list[Name], Field(max_length=50), _parsed_by(columns_named)] = Field(
        default_factory=list
    )
    """What a column holds, as `FIELD=HEADER`. Repeat the field for each."""
    sheet: Identifier | None = None
    """Reads only this sheet of a workbook."""

    def to_choices(self) -> Choices:
        return Choices(
            format=self.format,
            encoding=self.encoding,
            date_order=self.date_order,
            date_system=self.date_system,
            timezone=zone_named(self.timezone),
            columns=columns_named(self.columns),
            sheet=self.sheet,
            source=self.source,
            tags=tuple(self.tags),
            session_id=self.session_id,
            user_id=self.user_id,
            reference_time=time_named(self.reference_time) if self.reference_time else None,
        )


# An alias, so that the OpenAPI document has a name for it.
type EpisodeBody = dict[str, Any]


class UploadResult(Reply):
    jobs: list[Job]
    """One for each episode, in order. What was stored before has the job that it had then."""
    notes: list[str]
    """What was left out or assumed."""
    removed_count: int
    """The episodes that `replace` deleted."""
    episodes: list[EpisodeBody]
    """With `dry_run`, the bodies that `POST /v1/episodes` would be sent. Otherwise empty."""
