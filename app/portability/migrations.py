"""This module runs the migration of each group that an earlier release stored, without being asked."""

import asyncio
from contextlib import suppress

import structlog

from app.access.scopes import service_scope
from app.domain.model.errors import BackendUnavailable
from app.domain.model.scope import Scope
from app.store.graph import schema
from app.store.graph.groups import Groups
from app.store.redis.capacity import using_reserve
from app.store.redis.connection import CommandRefused, Connection, unavailable
from app.store.redis.errors import WarmingUp
from app.store.redis.leases import try_lease
from app.store.transfer import migration

log = structlog.get_logger()

_RETRY_SECONDS = 0.5


class Migrations:
    """This class runs the groups' migrations.

    A caller of `require` waits for `patience_seconds`, or to the end if that is None.
    """

    def __init__(self, connection: Connection, patience_seconds: float | None) -> None:
        self._groups = Groups(connection)
        self._patience_seconds = patience_seconds
        self._running: dict[str, asyncio.Task[None]] = {}

    async def require(self, scope: Scope) -> None:
        """Return once the group is migrated. A large group takes longer, and its callers get a 503."""
        task = self._start(scope.group_id)
        await asyncio.wait([task], timeout=self._patience_seconds)
        if not task.done():
            raise unavailable("is migrating this group to a new storage format", WarmingUp)
        task.result()

    async def migrate_all(self) -> None:
        """Migrate one group after another, and wait out a store that is loading or away."""
        while True:
            with suppress(BackendUnavailable, CommandRefused):
                for group_id in await self._groups.group_ids():
                    await self._start(group_id)
                return
            await asyncio.sleep(_RETRY_SECONDS)

    async def close(self) -> None:
        for task in self._running.values():
            task.cancel()
        await asyncio.gather(*self._running.values(), return_exceptions=True)

    def _start(self, group_id: str) -> asyncio.Task[None]:
        if group_id not in self._running:
            task = self._running[group_id] = asyncio.create_task(self._migrate(service_scope(group_id)))
            task.add_done_callback(lambda _: self._running.pop(group_id))
        return self._running[group_id]

    async def _migrate(self, scope: Scope) -> None:
        while graph := await self._groups.open_in_any_format(scope):
            if not schema.awaits_migration(graph.state):
                return
            async with try_lease(self._groups.connection, f"migration:{scope.group_id}") as is_ours:
                if is_ours:
                    log.info("migrating", group_id=scope.group_id, facts=graph.state.fact_count)
                    with using_reserve():  # Until it has run, the group cannot even be read.
                        await migration.migrate(graph)
                else:
                    await asyncio.sleep(_RETRY_SECONDS)
