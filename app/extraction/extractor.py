"""This module is the interface between ingestion and the extractors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from app.domain.model.proposal import Proposal
from app.domain.model.records import Entity, Episode, Fact
from app.domain.model.vocabulary import Vocabulary

if TYPE_CHECKING:
    from graphiti_core.driver.driver import GraphDriver


class KnownMemory(Protocol):
    """An extractor can make these look-ups in its episode's group. The best match comes first."""

    def driver(self) -> "GraphDriver":
        """Return a new Graphiti driver on the group's graph that can only read."""

    async def similar_entities(self, name: str, limit: int) -> list[Entity]: ...

    async def facts_about(self, entity_uuids: Sequence[str], text: str, limit: int) -> list[Fact]:
        """Return the facts closest to the text that touch one of the entities, if any are given."""

    async def earlier_episodes(self, episode: Episode, limit: int) -> list[Episode]:
        """Return the episodes just before this one in its session, oldest first."""


@dataclass(frozen=True, slots=True)
class ExtractionContext:
    memory: KnownMemory
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    # The uuid of the first episode that said each sentence. Episodes that share a context commit together,
    # so `memory` does not hold their facts yet.
    sentences: dict[str, str] = field(default_factory=dict)
    # Likewise, a relative's name by speaker, user id and relation. None if memory was asked in vain.
    relatives: dict[tuple[str | None, str | None, str], str | None] = field(default_factory=dict)


class Extractor(Protocol):
    # True when a proposal is costly and depends on what is stored: such jobs commit one at a time,
    # and keep their proposal for a retry.
    uses_model: bool

    async def propose(self, episode: Episode, context: ExtractionContext) -> Proposal:
        """Raises `ProviderUnavailable` when a model fails, with no tenant text in its detail."""
