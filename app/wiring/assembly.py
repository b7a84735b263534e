"""Puts the core and the features together."""

from contextlib import AsyncExitStack

from app.api.services import Services
from app.settings.loading import Settings
from app.wiring import access, answers, explore, organising, portability, telemetry
from app.wiring.core import Core, open_core


async def assemble(
    settings: Settings, services: Services, stack: AsyncExitStack, *, may_attach: bool
) -> Core:
    """Everything but the background work."""
    core = await open_core(settings, services, stack, may_attach=may_attach)
    access.install(core)
    explore.install(core)
    organising.install(core)
    await answers.install(core)
    portability.install(core)
    telemetry.install(core)
    access.audit_changes(core)
    return core
