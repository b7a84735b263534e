"""What a process tells its operator: warnings of stray settings, that memory is on, and traces."""

import os

import structlog

from app.settings.strays import stray_variables
from app.telemetry import tracing
from app.telemetry.metrics import Metrics
from app.wiring.core import Core

log = structlog.get_logger()


def install(core: Core) -> None:
    settings = core.settings
    for variable, meant in stray_variables(os.environ).items():
        log.warning("unknown_setting", variable=variable, did_you_mean=meant)
    core.services[Metrics].enabled.set(1)
    if settings.otlp_endpoint is not None:
        core.stack.enter_context(tracing.exporting(settings.otlp_endpoint, settings.trace_sample_ratio))
