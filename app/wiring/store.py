"""The connection, and the embedded server behind it if there is no outside one."""

from contextlib import AsyncExitStack

from app.settings.loading import Settings, revealed
from app.store.redis.connection import Connection
from app.store.redis.embedded import DirectoryInUse, EmbeddedServer


async def open_store(settings: Settings, stack: AsyncExitStack, *, may_attach: bool) -> Connection:
    """With `may_attach`, an embedded server that another process runs is used as it is."""
    url = revealed(settings.falkordb_url)
    if url is None:
        server = EmbeddedServer(settings.data_dir)
        url = server.url
        try:
            await stack.enter_async_context(server)
        except DirectoryInUse:
            if not may_attach:
                raise
    connection = Connection(
        url,
        read_timeout_seconds=settings.store_read_timeout_seconds,
        write_timeout_seconds=settings.store_write_timeout_seconds,
    )
    stack.push_async_callback(connection.close)
    return connection
