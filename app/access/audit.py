"""Keeps and reads the audit trail of each group.

A commit stores its own events on the group's node, so no crash can part a change from them. They are
copied to the trail right after it, and again before anything overwrites or deletes that node.
"""

from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, suppress

import structlog

from app.domain.audit import AuditAction, AuditEvent, AuditFilter, audit_event, events_of
from app.domain.errors import BackendUnavailable, Conflict
from app.domain.records import Page
from app.domain.scope import Scope
from app.store import audit
from app.store.audit import Retention, Trail
from app.store.commit import Plan
from app.store.cursors import Cursors
from app.store.groups import Groups

log = structlog.get_logger()

_ENTRIES_PER_READ = 500
# A filter that matches little ends its page early, with a cursor, and does not read a whole trail at once.
_MAX_READS_PER_PAGE = 20


def log_event(event: AuditEvent) -> None:
    """A copy for log storage, where neither the trail's bounds nor the store's operator reach."""
    log.info(
        "audit",
        action=event.action,
        agent_id=event.agent_id,
        event_uuid=event.uuid,
        target_uuids=event.target_uuids,
    )


async def page_of_trail(
    trail: Trail,
    cursors: Cursors,
    request: object,
    wanted: Callable[[AuditEvent], bool],
    limit: int,
    cursor: str | None,
    unfiled: Collection[str] = (),
) -> Page[AuditEvent]:
    (position,) = await cursors.position(request, cursor, [audit.NEWEST])
    found: list[AuditEvent] = []
    for _ in range(_MAX_READS_PER_PAGE):
        entries = await trail.before(position, _ENTRIES_PER_READ, unfiled)
        for entry in entries:
            if wanted(event := audit.event_of(entry)):
                if len(found) == limit:
                    return Page(items=found, next_cursor=await cursors.issue(request, [position]))
                found.append(event)
            position = audit.position_of(entry)
        if len(entries) < _ENTRIES_PER_READ:
            return Page(items=found, next_cursor=None)
    return Page(items=found, next_cursor=await cursors.issue(request, [position]))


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
        if events := events_of(plan.draft):
            await self._trail(plan.graph.scope).append(await audit.read_outbox(plan.graph))
            entries = sorted(map(audit.entry_of, events))
            audit.replace_outbox(plan, entries[-self._retention.max_events :])

    async def after_commit(self, plan: Plan) -> None:
        entries = audit.planned_outbox(plan)
        for entry in entries:
            log_event(audit.event_of(entry))
        with suppress(BackendUnavailable):  # The change stands, and its events are safe in the outbox.
            await self._trail(plan.graph.scope).append(entries)

    @asynccontextmanager
    async def around_group_deletion(self, scope: Scope) -> AsyncIterator[None]:
        """A graph's deletion cannot carry its own event, so the intent is recorded first."""
        await self._trail(scope).append(await self._outbox(scope))
        await self._record(scope, AuditAction.GROUP_DELETION_STARTED)
        yield
        await self._record(scope, AuditAction.GROUP_DELETED)

    @asynccontextmanager
    async def around_import(self, scope: Scope) -> AsyncIterator[None]:
        """An import brings approvals that no commit has seen."""
        await self._record(scope, AuditAction.IMPORT_STARTED)
        yield
        await self._record(scope, AuditAction.IMPORTED)

    async def _record(self, scope: Scope, action: AuditAction) -> None:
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
