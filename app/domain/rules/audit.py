"""The audit trail records who did what to which ids. It holds no text, so erasure need not touch it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import batched

from app.domain.model.clock import utc_now
from app.domain.model.records import Version, new_uuid
from app.domain.model.scope import Actor, Credential
from app.domain.rules.draft import Draft

# A change to more records than this makes several events.
MAX_TARGETS = 100


class AuditAction(StrEnum):
    """The action says what was done."""

    FACTS_APPROVED = "facts_approved"
    FACTS_REVOKED = "facts_revoked"
    FACTS_DELETED = "facts_deleted"
    EPISODES_DELETED = "episodes_deleted"
    GROUP_DELETION_STARTED = "group_deletion_started"
    GROUP_DELETED = "group_deleted"
    IMPORT_STARTED = "import_started"
    IMPORTED = "imported"
    POLICY_CHANGED = "policy_changed"
    KEY_CREATED = "key_created"
    KEY_REVOKED = "key_revoked"


@dataclass(frozen=True, slots=True, kw_only=True)
class AuditEvent:
    uuid: str
    at: datetime
    action: AuditAction
    agent_id: str
    user_id: str | None
    target_uuids: tuple[str, ...]
    key: Credential | None = None  # What the key grants, in an event about one.


@dataclass(frozen=True, slots=True)
class AuditFilter:
    action: AuditAction | None
    target_uuid: str | None

    def admits(self, event: AuditEvent) -> bool:
        return self.action in (None, event.action) and self.target_uuid in (None, *event.target_uuids)


def audit_event(
    action: AuditAction, by: Actor | Version, *target_uuids: str, key: Credential | None = None
) -> AuditEvent:
    return AuditEvent(
        uuid=new_uuid(),
        at=utc_now(),
        action=action,
        agent_id=by.agent_id,
        user_id=by.user_id,
        target_uuids=target_uuids,
        key=key,
    )


def events_of(draft: Draft) -> list[AuditEvent]:
    """Return a draft's events. A batch of jobs has several authors, and each gets events of their own."""
    alike = defaultdict(list)
    for action, by, uuid in _deeds(draft):
        alike[action, by.agent_id, by.user_id].append((by, uuid))
    return [
        audit_event(action, part[0][0], *(uuid for _, uuid in part))
        for (action, _, _), deeds in alike.items()
        for part in batched(deeds, MAX_TARGETS)
    ]


def _deeds(draft: Draft) -> Iterator[tuple[AuditAction, Actor | Version, str]]:
    for edit in draft.facts.edits():
        if edit.after is None:
            yield AuditAction.FACTS_DELETED, draft.actor, edit.latest.uuid
            continue
        approved, known = (edit.before.approved, len(edit.before.history)) if edit.before else (False, 0)
        for version in edit.after.history[known:]:
            if version.approved is not approved:
                approved = version.approved
                action = AuditAction.FACTS_APPROVED if approved else AuditAction.FACTS_REVOKED
                yield action, version, edit.after.uuid
    for uuid in draft.removed_episodes:
        yield AuditAction.EPISODES_DELETED, draft.actor, uuid
