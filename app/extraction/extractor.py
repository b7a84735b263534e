"""The interface between ingestion and the extractors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from app.domain.model.proposal import Proposal
from app.domain.model.records import Entity, Episode, Fact
from app.domain.model.vocabulary import Vocabulary

if TYPE_CHECKING:
    from graphiti_core.driver.driver import GraphDriver


class KnownMemory(Protocol):
    """Read-only, indexed look-ups in the episode's group, best match first."""

    def driver(self) -> "GraphDriver":
        """A new Graphiti driver on the group's graph that can only read."""

    async def similar_entities(self, name: str, limit: int) -> list[Entity]: ...

    async def facts_about(self, entity_uuids: Sequence[str], text: str, limit: int) -> list[Fact]:
        """Facts that touch one of the entities, those closest to the text first."""

    async def earlier_episodes(self, episode: Episode, limit: int) -> list[Episode]:
        """The episodes just before this one in its session, oldest first. Empty without a session."""


@dataclass(frozen=True, slots=True)
class ExtractionContext:
    memory: KnownMemory
    vocabulary: Vocabulary = field(default_factory=Vocabulary)


class Extractor(Protocol):
    # True when a proposal is costly and depends on what is stored: such jobs commit one at a time,
    # and keep their proposal for a retry.
    uses_model: bool

    async def propose(self, episode: Episode, context: ExtractionContext) -> Proposal:
        """Raises `ProviderUnavailable` when a model fails, with no tenant text in its detail."""
