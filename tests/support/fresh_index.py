"""Searching a store from this process, through an index that has just been loaded."""

import asyncio
import math
from contextlib import AsyncExitStack
from functools import cache

from app.access.scopes import service_scope
from app.domain.model.filters import SearchFilter
from app.retrieval.retriever import Retriever
from app.search.index import SearchIndex
from app.search.tables import Tables
from app.settings.loading import Settings
from app.store.graph.groups import Groups
from app.store.redis.connection import Connection
from app.telemetry.metrics import Metrics
from app.wiring.models import open_embedder


@cache
def embedder():
    return asyncio.run(open_embedder(Settings()))


def with_groups(url, action):
    """Runs `action(groups)` on a new connection."""

    async def run():
        async with AsyncExitStack() as stack:
            connection = Connection(url, read_timeout_seconds=30, write_timeout_seconds=30)
            stack.push_async_callback(connection.close)
            return await action(Groups(connection))

    embedder()
    return asyncio.run(run())


class FreshIndex:
    def __init__(self, url):
        self.url = url
        self.calibration = None  # It depends on the embedder alone, and takes long to measure.

    def search(self, group_id, texts, limit):
        """For each text, the uuids of its facts and of its entities."""

        async def search(groups):
            retriever = Retriever(groups, SearchIndex(Tables(2**30, math.inf, Metrics())), embedder())
            retriever.calibration = self.calibration = self.calibration or retriever.calibration
            found = []
            for text in texts:
                graphs, query = await retriever.open([service_scope(group_id)], text)
                hits = await retriever.facts(graphs, query, limit, SearchFilter())
                entities = await retriever.entities(graphs, query, 2 * limit, SearchFilter(), hits)
                found.append(([hit.fact.uuid for hit in hits], [hit.entity.uuid for hit in entities]))
            return found

        return with_groups(self.url, search)
