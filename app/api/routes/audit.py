"""The audit trails."""

from typing import Annotated

from fastapi import APIRouter, Query

from app.access.audit import GroupAudit
from app.api.guards import Administrator, AdminScope
from app.api.schemas.audit import AuditEventPage, AuditQuery
from app.api.uses import UsesKeys, service

router = APIRouter(prefix="/v1", tags=["audit"])
AuditParameters = Annotated[AuditQuery, Query()]


@router.get("/audit")
async def list_audit_events(
    query: AuditParameters, scope: AdminScope, audit: Annotated[GroupAudit, service(GroupAudit)]
) -> AuditEventPage:
    """Lists the group's approvals, revocations and deletions, also after the group itself is deleted."""
    return AuditEventPage.of(await audit.page(scope, query.to_filter(), query.limit, query.cursor))


@router.get("/audit/keys")
async def list_key_audit_events(
    query: AuditParameters, caller: Administrator, keys: UsesKeys
) -> AuditEventPage:
    """Lists who issued and revoked the keys that hold no more than the caller does."""
    page = await keys.audit_page(caller.credential, query.to_filter(), query.limit, query.cursor)
    return AuditEventPage.of(page)
