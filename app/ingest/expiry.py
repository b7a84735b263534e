"""This sweep erases episodes that are past their `expires_at`, or older than their group retains."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import structlog

from app.access.scopes import service_scope
from app.curation import forgetting
from app.domain.model.authority import Source
from app.domain.model.clock import utc_now
from app.domain.model.errors import ServiceError
from app.domain.model.records import Episode
from app.domain.model.selection import Selection
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.store.records import episodes
from app.store.redis.capacity import using_reserve
from app.store.redis.leases import try_lease
from app.store.write.commit import Committer
from app.telemetry.logs import describe

log = structlog.get_logger()

# A group is noted before its write, which can take this long to appear.
_RECENT_SECONDS = 150.0
_LONGEST_PAUSE = timedelta(hours=1)
_PAUSE_AFTER_FAILURE = timedelta(seconds=10)
# The other groups are then swept.
_COMMITS_PER_SWEEP = 20


@dataclass(slots=True)
class _Schedule:
    """A schedule says when to look at a group again, unless it gets episodes or another retention first."""

    expiry_at: datetime
    retention_at: datetime
    seen: tuple[str, int] | None = None
    retention_days: float | None = None


class ExpirySweep:
    def __init__(self, groups: Groups, committer: Committer) -> None:
        self._groups = groups
        self._committer = committer
        self._schedules: dict[str, _Schedule] = {}
        self._full_sweep_at = utc_now()
        self._swept_generation = -1

    async def sweep(self) -> None:
        now = utc_now()
        due = {name for name, at in self._schedules.items() if min(at.expiry_at, at.retention_at) <= now}
        for group_id in due.union(await self._noted_groups(now)):
            schedule = self._schedules.setdefault(group_id, _Schedule(now, now))
            try:
                with using_reserve():
                    await self._visit(group_id, schedule)
            except Exception as error:  # One group's trouble must not keep the others' text.
                schedule.expiry_at = schedule.retention_at = now + _PAUSE_AFTER_FAILURE
                cause = {"code": error.code} if isinstance(error, ServiceError) else describe(error)
                log.warning("expiry_postponed", group_id=group_id, **cause)

    async def _noted_groups(self, now: datetime) -> list[str]:
        """Return the groups that were noted lately. After a start, an outage or a long pause, return all."""
        generation = self._groups.connection.generation
        if now < self._full_sweep_at and generation == self._swept_generation:
            return await self._groups.expiring_ids(noted_within_seconds=_RECENT_SECONDS)
        days = self._groups.default_policy.retention_days
        group_ids = await (self._groups.expiring_ids() if days is None else self._groups.group_ids())
        self._full_sweep_at, self._swept_generation = now + _pause(days), generation
        return group_ids

    async def _visit(self, group_id: str, schedule: _Schedule) -> None:
        graph, now = await self._groups.open(service_scope(group_id)), utc_now()
        if graph is None:
            del self._schedules[group_id]
            return
        seen, days = (graph.state.epoch, graph.state.next_job_seq), graph.policy.retention_days
        if schedule.expiry_at <= now or schedule.seen != seen:
            first, following = await episodes.next_expiries(graph, now)
            finished = first is None or first > now or await self._erase(graph, episodes.expired(graph, now))
            latest = now + _LONGEST_PAUSE
            schedule.expiry_at, schedule.seen = min(following or latest, latest) if finished else now, seen
        if schedule.retention_at <= now or schedule.retention_days != days:
            finished = days is None or await self._erase(
                graph, episodes.selected(graph, Selection(created_before=now - timedelta(days))), by_age=True
            )
            schedule.retention_at, schedule.retention_days = now + _pause(days) if finished else now, days

    async def _erase(
        self, graph: GroupGraph, pages: AsyncIterator[list[Episode]], *, by_age: bool = False
    ) -> bool:
        """Erase the episodes that are not spared, and return False if some are left for the next sweep."""
        commits = 0
        async for batch in forgetting.in_batches(graph, pages):
            if erasable := await _not_spared(graph, batch, by_age):
                async with try_lease(self._groups.connection, f"expiry:{graph.group_id}") as held:
                    if not held or (commits := commits + 1) > _COMMITS_PER_SWEEP:
                        return False
                    await forgetting.erase(self._committer, graph, graph.scope.credential.actor, erasable)
        return True


async def _not_spared(graph: GroupGraph, batch: Sequence[Episode], by_age: bool) -> list[Episode]:
    """Return the episodes that may be erased.

    Retention spares all evidence of approved facts. Expiry spares what its sender could not delete.
    """
    supported = await forgetting.supported_facts(graph, batch)
    if by_age:
        approved = {uuid for uuid, fact in supported.items() if fact.approved}
        batch = [episode for episode in batch if approved.isdisjoint(episode.fact_uuids)]
    below_approval = replace(graph.scope.credential.actor, max_source=Source.APPLICATION)
    limited = [episode for episode in batch if by_age or not episode.expires_approved]
    refused = await forgetting.refusals(graph, below_approval, limited, supported)
    return [episode for episode in batch if episode.uuid not in refused]


def _pause(retention_days: float | None) -> timedelta:
    return min(timedelta(retention_days or 1) / 10, _LONGEST_PAUSE)
