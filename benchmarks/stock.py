"""Stock graphiti-core on our FalkorDB and embedder: its own indexes and default search, and no model."""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import batched
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from falkordb.asyncio import FalkorDB
from graphiti_core import Graphiti
from graphiti_core.cross_encoder.client import CrossEncoderClient
from graphiti_core.driver.falkordb_driver import FalkorDriver
from graphiti_core.embedder.client import EmbedderClient
from graphiti_core.llm_client.client import LLMClient

from app.access.scopes import service_scope
from app.domain.model.records import new_uuid
from app.domain.model.vectors import Vector
from app.providers.embedder import Embedder
from app.store.graph import lookup
from app.store.graph.groups import Groups
from app.store.graph.lookup import ENTITIES, FACTS

_NODES = """UNWIND $rows AS row CREATE (n:Entity {uuid: row.uuid, name: row.name, summary: '',
group_id: $group_id, created_at: $now, name_embedding: vecf32(row.vector)})"""
_EDGES = """UNWIND $rows AS row MATCH (a:Entity {uuid: row.source})
WITH row, a MATCH (b:Entity {uuid: row.target})
CREATE (a)-[:RELATES_TO {uuid: row.uuid, name: row.relation, fact: row.text, episodes: row.episodes,
source_node_uuid: row.source, target_node_uuid: row.target, group_id: $group_id, created_at: $now,
valid_at: $now, fact_embedding: vecf32(row.vector)}]->(b)"""


@dataclass(frozen=True)
class StockFact:
    text: str
    subject: str
    relation: str
    object: str
    episode: str = ""


class _OurEmbedder(EmbedderClient):
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    async def create(
        self, input_data: str | list[str] | Iterable[int] | Iterable[Iterable[int]]
    ) -> list[float]:
        text = input_data[0] if isinstance(input_data, list) else input_data
        return list((await self._embedder.embed_queries([str(text)]))[0].tolist())


class _NoModel(LLMClient, CrossEncoderClient):
    """Any client that is left out defaults to OpenAI's. The default search uses neither."""

    async def _generate_response(self, *_: Any, **__: Any) -> NoReturn:
        raise RuntimeError("Stock search called a language model")

    async def rank(self, query: str, passages: list[str]) -> NoReturn:
        raise RuntimeError("Stock search called a reranker")


@asynccontextmanager
async def stock_graphiti(socket: Path, group_id: str, embedder: Embedder) -> AsyncIterator[Graphiti]:
    driver = FalkorDriver(
        falkor_db=FalkorDB(unix_socket_path=str(socket), max_connections=256), database=group_id
    )
    no_model = _NoModel(None)
    graphiti = Graphiti(
        graph_driver=driver, embedder=_OurEmbedder(embedder), llm_client=no_model, cross_encoder=no_model
    )
    try:
        await graphiti.build_indices_and_constraints()
        yield graphiti
    finally:
        await driver.close()


class StoredVectors:
    """This stands in for the embedder with the vectors that one of our groups holds, which saves minutes."""

    def __init__(self, groups: Groups, group_id: str, embedder: Embedder) -> None:
        self._groups, self._scope, self._embedder = groups, service_scope(group_id), embedder
        self._by_text: dict[str, Vector] = {}

    async def embed(self, texts: Sequence[str]) -> Vector:
        if not self._by_text:
            (graph,) = await self._groups.open_all([self._scope])
            for kind, columns in (
                (ENTITIES, "n.name, n.name_embedding"),
                (FACTS, "n.fact, n.fact_embedding"),
            ):
                async for rows in lookup.scan(graph, kind, columns, window=1_000):
                    self._by_text |= {text: np.array(vector, np.float32) for text, vector in rows}
        missing = [text for text in texts if text not in self._by_text]
        self._by_text |= zip(missing, await self._embedder.embed(missing), strict=True)
        return np.stack([self._by_text[text] for text in texts])


async def fill(
    graphiti: Graphiti, group_id: str, facts: Sequence[StockFact], embedder: Embedder | StoredVectors
) -> None:
    """Writes Graphiti's schema in bulk, once. Its own calls would ask a model about each fact."""
    run = graphiti.driver.execute_query
    stored, _, _ = await run("MATCH ()-[e:RELATES_TO]->() RETURN count(e) AS facts")
    if stored[0]["facts"] == len(facts):
        return
    await run("MATCH (n) DETACH DELETE n")
    shared = {"group_id": group_id, "now": datetime.now(UTC).isoformat()}
    uuids = {name: new_uuid() for fact in facts for name in (fact.subject, fact.object)}
    for names in batched(uuids, 500):
        pairs = zip(names, (await embedder.embed(names)).tolist(), strict=True)
        await run(
            _NODES, rows=[{"uuid": uuids[name], "name": name, "vector": v} for name, v in pairs], **shared
        )
    for batch in batched(facts, 500):
        vectors = (await embedder.embed([fact.text for fact in batch])).tolist()
        rows = [
            {
                "uuid": new_uuid(),
                "source": uuids[fact.subject],
                "target": uuids[fact.object],
                "relation": fact.relation,
                "text": fact.text,
                "episodes": [fact.episode],
                "vector": vector,
            }
            for fact, vector in zip(batch, vectors, strict=True)
        ]
        await run(_EDGES, rows=rows, **shared)
