"""Traces and the audit trail of groups."""

from app.access.audit import GroupAudit
from app.curation.eraser import Eraser
from app.telemetry import tracing
from app.telemetry.metrics import Metrics
from app.wiring.access import audit_retention
from app.wiring.core import Core


async def install(core: Core) -> None:
    """Comes after the other features, so that the audit sees what their observers add to a change."""
    settings = core.settings
    core.services[Metrics].enabled.set(1)
    if settings.otlp_endpoint is not None:
        core.stack.enter_context(tracing.exporting(settings.otlp_endpoint, settings.trace_sample_ratio))
    audit = GroupAudit(core.groups, core.cursors, audit_retention(settings))
    core.services.add(audit)
    core.committer.observers.append(audit)
    core.services[Eraser].group_witnesses.append(audit.around_group_deletion)
