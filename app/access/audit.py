"""This module keeps and reads the audit trail of each group.

A commit stores its own events on the group's node, so no crash can part a change from them. They are
copied to the trail right after it, and again before anything overwrites or deletes that node.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from app.access.trails import log_event, page_of_trail
from app.domain.model.errors import BackendUnavailable, Conflict
from app.domain.model.records import Page
from app.domain.model.scope import Scope
from app.domain.rules.audit import AuditAction, AuditEvent, AuditFilter, audit_event, events_of
from app.store.graph.groups import Groups
from app.store.keyspace import audit
from app.store.keyspace.audit import Retention, Trail
from app.store.keyspace.cursors import Cursors
from app.store.write.commit import Plan


class GroupAudit:
    def __init__(self, groups: Groups, cursors: Cursors, retention: Retention) -> None:
        self._groups = groups
        self._cursors = cursors
        self._retention = retention

    async def page(
        self, scope: Scope, wanted: AuditFilter, limit: int, cursor: str | None
    ) -> Page[AuditEvent]:
        request = ["audit", scope.group_id, wanted]
        unfiled = await self._outbox(scope)
        return await page_of_trail(
            self._trail(scope), self._cursors, request, wanted.admits, limit, cursor, unfiled
        )

    async def before_commit(self, plan: Plan) -> None:
        if events := await asyncio.to_thread(events_of, plan.draft):
            await self._trail(plan.graph.scope).append(await audit.read_outbox(plan.graph))
            entries = await plan.compute(lambda _: sorted(map(audit.entry_of, events)))
            audit.replace_outbox(plan, entries[-self._retention.max_events :])

    async def after_commit(self, plan: Plan) -> None:
        entries = audit.planned_outbox(plan)
        await plan.compute(lambda _: _log(entries))
        with suppress(BackendUnavailable):  # The change stands, and its events are safe in the outbox.
            await self._trail(plan.graph.scope).append(entries)

    @asynccontextmanager
    async def around_group_deletion(self, scope: Scope) -> AsyncIterator[None]:
        """A graph's deletion cannot carry its own event, so the intent is recorded first."""
        await self._trail(scope).append(await self._outbox(scope))
        await self.record(scope, AuditAction.GROUP_DELETION_STARTED)
        yield
        await self.record(scope, AuditAction.GROUP_DELETED)

    @asynccontextmanager
    async def around_import(self, scope: Scope) -> AsyncIterator[None]:
        """An import brings approvals that no commit has seen."""
        await self.record(scope, AuditAction.IMPORT_STARTED)
        yield
        await self.record(scope, AuditAction.IMPORTED)

    async def record(self, scope: Scope, action: AuditAction) -> None:
        event = audit_event(action, scope.credential.actor)
        await self._trail(scope).append([audit.entry_of(event)])
        log_event(event)

    async def _outbox(self, scope: Scope) -> list[str]:
        with suppress(Conflict):  # Not our graph.
            if graph := await self._groups.open(scope):
                return await audit.read_outbox(graph)
        return []

    def _trail(self, scope: Scope) -> Trail:
        return Trail.of_group(self._groups.connection, scope, self._retention)


def _log(entries: list[str]) -> None:
    for entry in entries:
        log_event(audit.event_of(entry))
