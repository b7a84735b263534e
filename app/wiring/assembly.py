"""This module puts the core and the features together."""

from contextlib import AsyncExitStack

from app.access.audit import GroupAudit
from app.access.policies import FactQuota
from app.answers.turn_eraser import TurnEraser
from app.api.services import Services
from app.curation.entity_upkeep import EntityUpkeep
from app.curation.eraser import Eraser
from app.curation.pins import PinLimit
from app.organising.active_ontologies import ActiveOntologies
from app.organising.community_upkeep import CommunityUpkeep
from app.organising.enrichment import Enrichment
from app.settings.loading import Settings
from app.store.write.commit import Observer
from app.store.write.export_lock import ExportLock
from app.wiring import access, answers, explore, feed, organising, portability, telemetry
from app.wiring.core import Core, open_core


async def assemble(
    settings: Settings, services: Services, stack: AsyncExitStack, *, may_attach: bool
) -> Core:
    """Build everything but the background work."""
    core = await open_core(settings, services, stack, may_attach=may_attach)
    access.install(core)
    explore.install(core)
    organising.install(core)
    await answers.install(core)
    portability.install(core)
    feed.install(core)
    telemetry.install(core)
    core.committer.observers[:] = _commit_observers(core)
    services[Eraser].group_witnesses.append(services[GroupAudit].around_group_deletion)
    return core


def _commit_observers(core: Core) -> list[Observer]:
    """Return the observers in their order. Each sees what those before it have added to a change."""
    services = core.services
    return [
        Enrichment(services[ActiveOntologies]),  # It can remove facts, which the next ones follow.
        EntityUpkeep(),
        CommunityUpkeep(core.embedder),
        PinLimit(),
        FactQuota(),
        services[TurnEraser],
        services[ExportLock],
        services[GroupAudit],  # It records the finished change.
        *feed.observers(core),
    ]
