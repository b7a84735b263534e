"""The audit trails."""

from datetime import datetime

from app.api.schemas.common import PageOf, Paging, Reply, Uuid
from app.api.schemas.keys import Credential
from app.domain.rules.audit import AuditAction, AuditFilter


class AuditQuery(Paging):
    action: AuditAction | None = None
    target_uuid: Uuid | None = None
    """Only events about this fact, episode or key."""

    def to_filter(self) -> AuditFilter:
        return AuditFilter(self.action, self.target_uuid)


class AuditEvent(Reply):
    uuid: str
    at: datetime
    action: AuditAction
    agent_id: str
    """Who did it."""
    user_id: str | None
    target_uuids: list[str]
    """The facts, episodes or key. A change to more than 100 records makes several events."""
    key: Credential | None
    """What the key grants, in an event about one."""


class AuditEventPage(PageOf[AuditEvent]):
    """Newest first. A page can be short, or empty, and still have a `next_cursor`."""
