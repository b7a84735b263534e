"""What the audit trails of groups and of keys share: the copy in the log, and paging."""

from collections.abc import Callable, Collection

import structlog

from app.domain.model.records import Page
from app.domain.rules.audit import AuditEvent
from app.store.keyspace import audit
from app.store.keyspace.audit import Trail
from app.store.keyspace.cursors import Cursors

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
