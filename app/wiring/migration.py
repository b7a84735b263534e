"""What `reembed` and `adopt` need."""

from contextlib import AsyncExitStack

from app.portability.migrations import Migrations
from app.providers.embedder import Embedder
from app.settings.loading import Settings
from app.store.graph.groups import Groups
from app.wiring.models import open_embedder
from app.wiring.store import open_store

_LOADING_SECONDS = 3600.0


async def open_for_migration(settings: Settings, stack: AsyncExitStack) -> tuple[Groups, Embedder]:
    """Uses a running service's embedded store, or else starts it."""
    connection = await open_store(settings, stack, may_attach=True)
    embedder = await open_embedder(settings)
    stack.push_async_callback(embedder.close)
    migrations = Migrations(connection, patience_seconds=None)
    stack.push_async_callback(migrations.close)
    groups = Groups(connection, migrations.require)
    seconds = _LOADING_SECONDS if settings.falkordb_url is None else settings.store_write_timeout_seconds
    await groups.wait_until_loaded(seconds)
    return groups, embedder
