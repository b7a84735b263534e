"""The `filter` object that every kind of search takes."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import Field, StrictBool, StrictFloat, StrictInt, model_validator

from app.api.schemas.common import Identifier, Input, Moment, Name, Note
from app.domain.model import filters
from app.domain.model.authority import Source

_Value = Note | StrictBool | StrictInt | StrictFloat
_Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]


class MetadataCondition(Input):
    """Either `in`, or a range. A range takes numbers, or times to compare with ISO 8601 strings."""

    any_of: Annotated[list[_Value], Field(min_length=1, max_length=100)] | None = Field(None, alias="in")
    gte: _Number | Moment | None = None
    lte: _Number | Moment | None = None

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        bounds = [bound for bound in (self.gte, self.lte) if bound is not None]
        if bool(bounds) == bool(self.any_of):
            raise ValueError("give either `in`, or `gte` and `lte` or one of them")
        if len({isinstance(bound, datetime) for bound in bounds}) > 1:
            raise ValueError("`gte` and `lte` must both be numbers or both be times")
        if len(bounds) == 2 and _number(bounds[0]) > _number(bounds[1]):
            raise ValueError("`gte` is above `lte`, so nothing could match")
        return self

    def to_condition(self, key: str) -> filters.MetadataCondition:
        return filters.MetadataCondition(
            key=key,
            any_of=tuple(self.any_of or ()),
            low=None if self.gte is None else _number(self.gte),
            high=None if self.lte is None else _number(self.lte),
            is_time=isinstance(self.gte, datetime) or isinstance(self.lte, datetime),
        )


class FactFilter(Input):
    """Narrows a search before its cut. All parts must hold, for rules too."""

    sources: Annotated[list[Source], Field(min_length=1, max_length=len(Source))] | None = None
    speakers: Annotated[list[Name], Field(min_length=1, max_length=100)] | None = None
    """Keeps the facts that one of them said. Case does not matter."""
    user_id: Identifier | None = None
    metadata: Annotated[dict[Identifier, _Value | MetadataCondition], Field(max_length=32)] | None = None
    """Each entry is a value or a condition. A stored list matches if one of its items does."""
    created_after: Moment | None = None
    """Keeps the facts that memory learned after this time."""
    created_before: Moment | None = None

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        if self.created_after and self.created_before and self.created_after >= self.created_before:
            raise ValueError("created_after is not before created_before, so nothing could match")
        return self

    def to_origin(self) -> filters.Origin:
        return filters.Origin(
            sources=tuple(self.sources or ()),
            speakers=tuple(self.speakers or ()),
            user_id=self.user_id,
            metadata=tuple(
                wanted.to_condition(key)
                if isinstance(wanted, MetadataCondition)
                else filters.MetadataCondition(key=key, any_of=(wanted,))
                for key, wanted in (self.metadata or {}).items()
            ),
            created_after=self.created_after,
            created_before=self.created_before,
        )


def _number(bound: float | datetime) -> float:
    return bound.timestamp() if isinstance(bound, datetime) else bound
