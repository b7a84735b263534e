"""These clients answer all that Graphiti's steps call. One that is left out would default to OpenAI."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from graphiti_core.cross_encoder.client import CrossEncoderClient
from graphiti_core.driver.graph_operations.graph_operations import GraphOperationsInterface
from graphiti_core.driver.search_interface.search_interface import SearchInterface
from graphiti_core.edges import EntityEdge
from graphiti_core.embedder.client import EmbedderClient
from graphiti_core.graphiti_types import GraphitiClients
from graphiti_core.llm_client import LLMClient
from graphiti_core.nodes import EntityNode
from graphiti_core.search.search_filters import SearchFilters
from graphiti_core.tracer import NoOpTracer

from app.extraction.extractor import KnownMemory
from app.providers.embedder import Embedder


class KnownSearch(SearchInterface):
    """Answers Graphiti's searches with candidates from `KnownMemory`, so that nothing scans the group.

    The candidates are built from our records, and so carry none of the stored private properties.
    """

    nodes_by_vector: dict[tuple[float, ...], list[EntityNode]] = {}  # noqa: RUF012 (pydantic copies it)
    edges_between_endpoints: Sequence[EntityEdge] = ()
    other_edges: Sequence[EntityEdge] = ()

    async def node_similarity_search(
        self, driver: Any, search_vector: list[float], *_args: Any, **_options: Any
    ) -> list[EntityNode]:
        return self.nodes_by_vector.get(tuple(search_vector), [])

    async def edge_fulltext_search(
        self, driver: Any, query: str, search_filter: SearchFilters, *_args: Any, **_options: Any
    ) -> list[EntityEdge]:
        return list(
            self.edges_between_endpoints if search_filter.edge_source_node_uuids else self.other_edges
        )

    async def edge_similarity_search(self, *_args: Any, **_options: Any) -> list[EntityEdge]:
        return []  # The candidates above are already ranked by meaning.


class _NoLookups(GraphOperationsInterface):
    async def node_get_by_names(self, *_args: Any, **_options: Any) -> list[EntityNode]:
        return []  # Graphiti's own query would scan, and `KnownSearch` offers exact matches too.


class _NoReranker(CrossEncoderClient):
    async def rank(self, query: str, passages: list[str]) -> list[tuple[str, float]]:
        return [(passage, 1.0) for passage in passages]


class CachedEmbedder(EmbedderClient):
    """Our embedder for Graphiti, which embeds the same text at several steps."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._vectors: dict[str, list[float]] = {}

    async def create(self, input_data: Any) -> list[float]:
        return (await self.create_batch([input_data] if isinstance(input_data, str) else input_data))[0]

    async def create_batch(self, input_data_list: list[str]) -> list[list[float]]:
        if unseen := [text for text in dict.fromkeys(input_data_list) if text not in self._vectors]:
            for text, vector in zip(unseen, await self._embedder.embed(unseen), strict=True):
                self._vectors.setdefault(text, vector.tolist())
        return [self._vectors[text] for text in input_data_list]

    async def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        vector, *vectors = await self.create_batch([text, *others])
        return [float(np.dot(vector, other)) for other in vectors]


class Clients:
    """The clients of one extraction."""

    def __init__(self, llm: LLMClient, embedder: Embedder, memory: KnownMemory) -> None:
        self.embedder = CachedEmbedder(embedder)
        self.memory = memory
        self._llm = llm

    def finding(self, search: KnownSearch | None = None) -> GraphitiClients:
        """For one step, whose searches find what `search` holds."""
        driver = self.memory.driver()
        driver.search_interface = search or KnownSearch()
        driver.graph_operations_interface = _NoLookups()
        return GraphitiClients(
            driver=driver,
            llm_client=self._llm,
            embedder=self.embedder,
            cross_encoder=_NoReranker(),
            tracer=NoOpTracer(),
            # Graphiti's gather leaves its other calls running when one fails.
            max_coroutines=1,
        )
