"""The audit trails."""

from typing import Annotated

from fastapi import APIRouter, Query

from app.access.audit import GroupAudit
from app.api.guards import AdminScope, service
from app.api.schemas.audit import AuditEventPage, AuditQuery

router = APIRouter(prefix="/v1", tags=["audit"])
AuditParameters = Annotated[AuditQuery, Query()]


@router.get("/audit")
async def list_audit_events(
    query: AuditParameters, scope: AdminScope, audit: Annotated[GroupAudit, service(GroupAudit)]
) -> AuditEventPage:
    """Lists the group's approvals, revocations and deletions, also after the group itself is deleted."""
    return AuditEventPage.of(await audit.page(scope, query.to_filter(), query.limit, query.cursor))
