"""These records are the lines of an export, in the order in which they come.

docs/moving-data.md describes the format.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from app.domain.model.jobs import Job, JobInput
from app.domain.model.ontology import StoredOntology
from app.domain.model.policy import Policy
from app.domain.model.records import Entity, Episode
from app.domain.model.tracked_fact import TrackedFact

FORMAT_NAME = "memory-sidecar-export"
# Version 2 adds fields to the records, such as pins, which an earlier release must not drop unnoticed.
FORMAT_VERSION = 2

type Scalar = str | bool | int | float
# What an adopted graph held beyond our records.
type Attributes = dict[str, Scalar | list[Scalar]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Header:
    type: Literal["header"] = "header"
    format: str
    version: int
    group_id: str
    exported_at: datetime
    embedder: str
    dimension: int
    next_job_seq: int
    next_entity_seq: int
    next_fact_seq: int
    policy: Policy = field(default_factory=Policy)  # What the group had set itself.


@dataclass(frozen=True, slots=True, kw_only=True)
class EpisodeEntry:
    type: Literal["episode"] = "episode"
    record: Episode
    next_place: int | None = None
    attributes: Attributes = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class JobEntry:
    type: Literal["job"] = "job"
    record: Job
    order: JobInput | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class EntityEntry:
    type: Literal["entity"] = "entity"
    record: Entity
    attributes: Attributes = field(default_factory=dict)
    vector: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class FactEntry:
    type: Literal["fact"] = "fact"
    record: TrackedFact
    attributes: Attributes = field(default_factory=dict)
    vector: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredTag:
    uuid: str
    group_id: str
    name: str
    created_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class TagEntry:
    type: Literal["tag"] = "tag"
    record: StoredTag


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredCommunity:
    uuid: str
    group_id: str
    name: str
    summary: str
    created_at: datetime
    rank: int
    member_uuids: tuple[str, ...]
    fact_uuids: tuple[str, ...] | None = None  # Those behind its words. Stock Graphiti does not say.


@dataclass(frozen=True, slots=True, kw_only=True)
class CommunityEntry:
    type: Literal["community"] = "community"
    record: StoredCommunity
    vector: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class OntologyEntry:
    type: Literal["ontology"] = "ontology"
    record: StoredOntology


@dataclass(frozen=True, slots=True, kw_only=True)
class Closing:
    type: Literal["end"] = "end"
    counts: dict[str, int]
    sha256: str


# Plain unions: pydantic finds no discriminator through nested `type` aliases.
NumberedEntry = EpisodeEntry | JobEntry | EntityEntry | FactEntry  # Those with a `seq`.
Entry = NumberedEntry | TagEntry | CommunityEntry | OntologyEntry
Line = Header | Entry | Closing

# A record refers only to those of earlier sections, and facts to each other.
SECTIONS = ("episode", "job", "entity", "fact", "tag", "community", "ontology")
