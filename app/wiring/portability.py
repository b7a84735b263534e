"""Export and import."""

from functools import partial

from app.access.audit import GroupAudit
from app.portability.exporter import Exporter
from app.portability.importer import Importer
from app.store.transfer import staging
from app.store.write.export_lock import ExportLock
from app.wiring import background
from app.wiring.core import Core

_SWEEP_SECONDS = 5.0
# The longest line is an unfinished job: its request's body, with the defaults written out.
_LINE_HEADROOM_BYTES = 4 * 2**20


def install(core: Core) -> None:
    hold = ExportLock(core.connection)
    max_line_bytes = core.settings.max_body_bytes + _LINE_HEADROOM_BYTES
    core.services.add(
        hold,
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
