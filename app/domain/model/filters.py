"""Filters narrow a search or a list."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from app.domain.model.authority import Source
from app.domain.model.records import Fact, FactStatus
from app.domain.model.selection import Selection

TagMode = Literal["all", "any"]


type MetadataScalar = str | bool | int | float


@dataclass(frozen=True, slots=True, kw_only=True)
class MetadataCondition:
    """A key's value must be one of `any_of`, or else lie in a range, whose bounds are seconds for a time."""

    key: str
    any_of: tuple[MetadataScalar, ...] = ()
    low: float | None = None
    high: float | None = None
    is_time: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Origin:
    """An origin selects facts by where they came from. Every given condition must hold."""

    sources: tuple[Source, ...] = ()
    speakers: tuple[str, ...] = ()
    user_id: str | None = None
    metadata: tuple[MetadataCondition, ...] = ()
    created_after: datetime | None = None
    created_before: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class SearchFilter:
    origin: Origin = Origin()
    tags: tuple[str, ...] = ()
    tag_mode: TagMode = "all"
    # Facts with evidence in one of these sessions, and approved facts from any.
    session_ids: tuple[str, ...] = ()
    # Facts that touch one of these entities.
    entity_uuids: tuple[str, ...] = ()
    as_of: datetime | None = None
    known_at: datetime | None = None
    max_rules: int | None = None  # The most rules that are chosen by relevance. None leaves it to the search.

    @property
    def narrows_by_origin(self) -> bool:
        return self.origin != Origin()

    def admits_tags(self, tags: tuple[str, ...]) -> bool:
        quantifier = all if self.tag_mode == "all" else any
        return not self.tags or quantifier(tag in tags for tag in self.tags)

    def admits(self, fact: Fact) -> bool:
        return self.admits_tags(fact.tags) and (self.as_of is None or fact.holds_at(self.as_of))


@dataclass(frozen=True, slots=True, kw_only=True)
class ListFilter:
    """A list filter admits the records that meet every given condition."""

    approved: bool | None = None
    tags: tuple[str, ...] = ()
    tag_mode: TagMode = "all"
    session_id: str | None = None
    entity_uuid: str | None = None
    external_ref: str | None = None  # "system:id", or a bare id.
    external_id: str | None = None
    source: Source | None = None
    reviewed: bool | None = None
    proposed: bool | None = None
    pinned: bool | None = None
    outdated: bool | None = None
    superseded_by: str | None = None
    status: tuple[FactStatus, ...] = ()  # Any of these, now.
    text: str | None = None  # Each of its words is part of the fact's text, in any case.
    created_after: datetime | None = None
    created_before: datetime | None = None
    one_per_statement: bool = False
    newest_first: bool = False
    selection: Selection = field(default_factory=Selection)  # Its user, speaker and metadata.

    def admits_tier_and_times(self, fact: Fact) -> bool:
        return (
            self.approved in (None, fact.approved)
            and (not self.status or fact.status in self.status)
            and (self.created_after is None or fact.created_at > self.created_after)
            and (self.created_before is None or fact.created_at < self.created_before)
        )
