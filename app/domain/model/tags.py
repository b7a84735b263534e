"""A tag is listed with the number of records that carry it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class TagUse:
    uuid: str
    name: str
    episode_count: int
    entity_count: int
    fact_count: int
