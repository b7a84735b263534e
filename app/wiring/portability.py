"""Export and import, and what the migration commands need."""

from contextlib import AsyncExitStack
from functools import partial

from app.access.audit import GroupAudit
from app.portability.exporter import Exporter
from app.portability.importer import Importer
from app.providers.embedder import Embedder
from app.settings.loading import Settings
from app.store import staging
from app.store.groups import Groups
from app.store.snapshots import CommitHold
from app.wiring import background
from app.wiring.core import Core
from app.wiring.models import open_embedder
from app.wiring.store import open_store

_SWEEP_SECONDS = 5.0
_LOADING_SECONDS = 3600.0
# The longest line is an unfinished job: its request's body, with the defaults written out.
_LINE_HEADROOM_BYTES = 4 * 2**20


def install(core: Core) -> None:
    hold = CommitHold(core.connection)
    core.committer.observers.append(hold)
    max_line_bytes = core.settings.max_body_bytes + _LINE_HEADROOM_BYTES
    core.services.add(
        Exporter(core.groups, hold, core.embedder),
        Importer(
            core.groups,
            core.delivery,
            core.embedder,
            core.services[GroupAudit],
            core.job_handlers,
            max_line_bytes,
        ),
    )
    background.repeat(core, partial(staging.remove_abandoned, core.connection), _SWEEP_SECONDS)


async def open_for_migration(settings: Settings, stack: AsyncExitStack) -> tuple[Groups, Embedder]:
    """Uses a running service's embedded store, or else starts it."""
    connection = await open_store(settings, stack, may_attach=True)
    embedder = await open_embedder(settings)
    stack.push_async_callback(embedder.close)
    groups = Groups(connection)
    seconds = _LOADING_SECONDS if settings.falkordb_url is None else settings.store_write_timeout_seconds
    await groups.wait_until_loaded(seconds)
    return groups, embedder
