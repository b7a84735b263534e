"""A group's memory in a few lists, and an embedder that needs no model."""

import zlib
from dataclasses import dataclass, field
from unittest.mock import Mock

import numpy as np
from graphiti_core.driver.driver import GraphDriver

from app.domain.model.authority import Source
from app.domain.model.records import Entity, Episode, Fact, new_uuid
from app.providers.embedder import unit_rows
from tests.extraction.samples import WEDNESDAY


def entity(name, **fields):
    return Entity(uuid=new_uuid(), group_id="a-b", name=name, created_at=WEDNESDAY, **fields)


def fact(subject, relation, target, text, invalid_at=None):
    return Fact(
        uuid=new_uuid(),
        group_id="a-b",
        fact=text,
        relation=relation,
        source_entity=subject.ref,
        target_entity=target.ref,
        approved=True,
        source=Source.APPROVED_RULE,
        confidence=1.0,
        valid_at=WEDNESDAY,
        invalid_at=invalid_at,
        created_at=WEDNESDAY,
        expired_at=None,
        reference_time=WEDNESDAY,
        episode_uuids=(),
        episode_count=1,
        tags=("private-tag",),
        external_refs=(),
        conflicting_fact_uuids=(),
    )


@dataclass
class ListMemory:
    entities: list[Entity] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    episodes: list[Episode] = field(default_factory=list)
    queries: Mock = field(default_factory=Mock)  # Records any Cypher that Graphiti sends.

    def driver(self):
        return Mock(spec=GraphDriver, execute_query=self.queries)

    async def similar_entities(self, name, limit):
        return self.entities[:limit]

    async def facts_about(self, entity_uuids, text, limit):
        return [f for f in self.facts if {f.source_entity.uuid, f.target_entity.uuid} & set(entity_uuids)][
            :limit
        ]

    async def earlier_episodes(self, episode, limit):
        return self.episodes[-limit:]


class TrigramEmbedder:
    name, dimension = "trigrams", 256

    async def embed(self, texts):
        rows = np.zeros((len(texts), self.dimension), dtype=np.float32)
        for row, text in zip(rows, texts, strict=True):
            for start in range(len(text)):
                row[zlib.crc32(text[start : start + 3].lower().encode()) % self.dimension] += 1
        return unit_rows(rows)
