"""A running service's store and embedder, for measurements that HTTP cannot make."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from app.providers.embedder import Embedder
from app.settings.loading import Settings
from app.store.graph.groups import Groups
from app.store.redis.connection import Connection
from app.wiring.models import open_embedder
from benchmarks.service import Service


@asynccontextmanager
async def inside(service: Service) -> AsyncIterator[tuple[Groups, Embedder]]:
    url = f"unix://{service.socket}"
    connection = Connection(url, read_timeout_seconds=600, write_timeout_seconds=600)
    embedder = await open_embedder(Settings())
    try:
        yield Groups(connection), embedder
    finally:
        await embedder.close()
        await connection.close()
