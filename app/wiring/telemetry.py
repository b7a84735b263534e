"""Traces, the audit trail of groups, and a warning about stray settings."""

import os

import structlog

from app.access.audit import GroupAudit
from app.curation.eraser import Eraser
from app.settings.strays import stray_variables
from app.telemetry import tracing
from app.telemetry.metrics import Metrics
from app.wiring.core import Core

log = structlog.get_logger()


async def install(core: Core) -> None:
    """Comes after the other features, so that the audit sees what their observers add to a change."""
    settings = core.settings
    for variable, meant in stray_variables(os.environ).items():
        log.warning("unknown_setting", variable=variable, did_you_mean=meant)
    core.services[Metrics].enabled.set(1)
    if settings.otlp_endpoint is not None:
        core.stack.enter_context(tracing.exporting(settings.otlp_endpoint, settings.trace_sample_ratio))
    audit = core.services[GroupAudit]
    core.committer.observers.append(audit)
    core.services[Eraser].group_witnesses.append(audit.around_group_deletion)
