"""Bases and field types that every request and reply shares."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Self

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    StrictBool,
    StrictFloat,
    StrictInt,
    StringConstraints,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from app.text.names import (
    MAX_NAME_CHARS,
    MAX_RELATION_CHARS,
    collapse_spacing,
    name_key,
    relation_name,
    tag_name,
)

_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\d([Tt ]\d\d:\d\d(:\d\d(\.\d+)?)?([Zz]|[+-]\d\d(:?\d\d)?)?)?", re.ASCII)
_MAX_METADATA_BYTES = 8_192
_SLASHED_DATE = re.compile(r"\d{1,2}[/.-]\d{1,2}[/.-]\d{2,4}")


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Reply(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)

    @classmethod
    def of(cls, record: object, *, at: datetime | None = None) -> Self:
        """Build the reply. The facts in it get their `status` at the time `at`, which defaults to now."""
        return cls.model_validate(record, context=at)


class PageOf[T](Reply):
    # On Python 3.12, pydantic takes 0.2 s to look for the docstrings of each `PageOf[...]`.
    model_config = ConfigDict(use_attribute_docstrings=False)

    items: list[T]
    next_cursor: str | None = Field(description="Send it as `cursor` for the next page. Null on the last.")


def _storable(text: str) -> str:
    """pydantic has refused lone surrogates by now."""
    if "\0" in text:
        raise ValueError("must not contain the NUL character")
    return text


def _meaningful(text: str) -> str:
    if text.isspace():
        raise ValueError("must not be blank")
    return _storable(text)


def _relation(text: str) -> str:
    if not (name := relation_name(text)):
        raise ValueError("must contain a letter or digit")
    return name


def _local_moment(value: object) -> datetime:
    if isinstance(value, str) and _SLASHED_DATE.match(value):
        raise ValueError("day and month are ambiguous in this form; write YYYY-MM-DD")
    if not isinstance(value, str) or not _RFC_3339.fullmatch(value):
        raise ValueError(
            "must be an RFC 3339 time such as 2025-03-04T09:30:00Z, or a date such as 2025-03-04"
        )
    try:
        moment = datetime.fromisoformat(value.upper())
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        _in_utc(moment)  # Overflows at either end of the calendar.
        return moment
    except (OverflowError, ValueError):
        raise ValueError("is not a time that exists") from None


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC)


def _small(metadata: dict[str, object]) -> dict[str, object]:
    if len(orjson.dumps(metadata)) > _MAX_METADATA_BYTES:
        raise ValueError(f"must be at most {_MAX_METADATA_BYTES} bytes as JSON")
    return metadata


def _metadata_value(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    """Give one error, where pydantic would give one for each type that the value is not."""
    with suppress(ValidationError):
        if type(valid := validate(value)) is type(value):  # A huge integer would be rounded to a float.
            return valid
    raise ValueError(
        "must be a string, number, boolean or list of strings. An integer has at most 64 bits, "
        "a string 2,000 characters without NUL, and a list 100 items"
    )


def _distinct_names(names: list[str]) -> list[str]:
    return list({name_key(name): name for name in names}.values())


def _up_to(characters: int) -> StringConstraints:
    return StringConstraints(min_length=1, max_length=characters)


_MEANINGFUL = AfterValidator(_meaningful)

Content = Annotated[str, _up_to(200_000), _MEANINGFUL]
QueryText = Annotated[str, _up_to(10_000), _MEANINGFUL]
Note = Annotated[str, StringConstraints(max_length=2_000), AfterValidator(_storable)]
Identifier = Annotated[str, _up_to(512), _MEANINGFUL]
Name = Annotated[str, _up_to(MAX_NAME_CHARS), _MEANINGFUL, AfterValidator(collapse_spacing)]
Label = Annotated[str, _up_to(100), _MEANINGFUL, AfterValidator(collapse_spacing)]
Labels = Annotated[list[Label], Field(max_length=20)]
Relation = Annotated[str, _up_to(MAX_RELATION_CHARS), _MEANINGFUL, AfterValidator(_relation)]
Tag = Annotated[str, _up_to(200), _MEANINGFUL, AfterValidator(tag_name)]
Tags = Annotated[list[Tag], Field(max_length=100)]
Moment = Annotated[datetime, BeforeValidator(_local_moment), AfterValidator(_in_utc)]
# It keeps the sender's offset, but is dumped in UTC, so that one instant always gives one body hash.
LocalMoment = Annotated[datetime, BeforeValidator(_local_moment), PlainSerializer(_in_utc)]
AppliesTo = Annotated[list[Name], Field(max_length=100), AfterValidator(_distinct_names)]
_ExactInteger = Annotated[StrictInt, Field(ge=-(2**63) + 1, le=2**63 - 1)]
MetadataValue = Annotated[
    Note | StrictBool | _ExactInteger | StrictFloat | Annotated[list[Note], Field(max_length=100)],
    WrapValidator(_metadata_value),
]
# An alias, so that the OpenAPI document has one type for it.
type Metadata = Annotated[
    dict[Annotated[str, _up_to(100), _MEANINGFUL], MetadataValue],
    Field(max_length=32),
    AfterValidator(_small),
]
# Any string: an id that we did not issue is simply not found.
Uuid = Annotated[str, _up_to(512), AfterValidator(_storable)]
GroupIds = Annotated[
    list[Annotated[str, StringConstraints(max_length=1_000)]],
    Field(
        min_length=1, max_length=20, description="Groups to read together, in place of the X-Group-Id header."
    ),
]
Cursor = Annotated[str, StringConstraints(max_length=4_000)]


class Order(StrEnum):
    """The order says which end of a list comes first."""

    OLDEST = "oldest"
    NEWEST = "newest"


class Paging(Input):
    limit: int = Field(100, ge=1, le=1_000)
    cursor: Cursor | None = None
    """The `next_cursor` of the page before."""
