"""This module installs group policies, request counts, forgetting and expiry."""

from contextlib import suppress

from app.access.audit import GroupAudit
from app.access.policies import Policies
from app.curation.eraser import Eraser
from app.domain.model.errors import BackendUnavailable
from app.domain.model.jobs import FORGET_JOB
from app.domain.model.policy import Policy
from app.ingest.expiry import ExpirySweep
from app.ingest.forget_jobs import ForgetJobs
from app.ingest.intake import Intake
from app.store.keyspace.request_counts import RequestCounts
from app.store.redis.connection import CommandRefused
from app.wiring import background
from app.wiring.core import Core

_SAVE_COUNTS_SECONDS = 10.0


def install(core: Core) -> None:
    settings, groups, committer = core.settings, core.groups, core.committer
    groups.default_policy = Policy(
        max_facts=settings.max_facts, retention_days=settings.retention_days, redact=settings.redact
    )
    core.job_handlers[FORGET_JOB] = forget_jobs = ForgetJobs(groups, committer, core.services[Intake])
    core.services.add(Policies(groups, committer, core.services[GroupAudit], core.embedder), forget_jobs)
    background.repeat(core, ExpirySweep(groups, committer).sweep, settings.expiry_interval_seconds)
    _count_requests(core)


def _count_requests(core: Core) -> None:
    counts = RequestCounts(core.groups)

    async def save_at_shutdown() -> None:
        with suppress(BackendUnavailable, CommandRefused):
            await counts.save()

    core.services.add(counts)
    core.services[Eraser].group_cleaners.append(counts.clear)
    core.stack.push_async_callback(save_at_shutdown)
    background.repeat(core, counts.save, _SAVE_COUNTS_SECONDS)
