"""This module answers an extractor's look-ups from its episode's group."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from app.domain.model.filters import SearchFilter
from app.domain.model.records import Entity, Episode, Fact
from app.retrieval.retriever import Retriever
from app.store.graph.client import GroupGraph
from app.store.records import episodes

if TYPE_CHECKING:
    from graphiti_core.driver.driver import GraphDriver


class StoredMemory:
    def __init__(self, graph: GroupGraph, retriever: Retriever) -> None:
        self._graph = graph
        self._retriever = retriever

    def driver(self) -> "GraphDriver":
        from app.store.graph.graphiti_driver import GroupDriver  # Graphiti is slow to import.

        return GroupDriver(self._graph)

    async def similar_entities(self, name: str, limit: int) -> list[Entity]:
        query = await self._retriever.analyse(name)
        return [
            hit.entity for hit in await self._retriever.entities([self._graph], query, limit, SearchFilter())
        ]

    async def facts_about(self, entity_uuids: Sequence[str], text: str, limit: int) -> list[Fact]:
        query = await self._retriever.analyse(text)
        wanted = SearchFilter(entity_uuids=tuple(entity_uuids))
        return [hit.fact for hit in await self._retriever.nearest([self._graph], query, limit, wanted)]

    async def earlier_episodes(self, episode: Episode, limit: int) -> list[Episode]:
        if episode.session_id is None:
            return []
        return await episodes.latest_in_session(
            self._graph, episode.session_id, limit, before_seq=episode.seq
        )
