"""This service lets callers read, wait for, retry and delete jobs."""

import asyncio
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace

from app.curation.eraser import remove_episode
from app.domain.model.errors import BackendUnavailable, Conflict, Forbidden, NotFound
from app.domain.model.jobs import Job, JobReport, JobStatus
from app.domain.model.ontology import ONTOLOGY_JOB
from app.domain.model.records import Page
from app.domain.model.scope import Permission, Scope
from app.domain.rules.ordering import approved_facts_first
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.store.keyspace.cursors import START, Cursors
from app.store.keyspace.wakeups import Delivery
from app.store.records import entities, episodes, facts, jobs
from app.store.write.commit import Committer, Plan

_WAIT_SECONDS = 60.0
_FIRST_POLL_SECONDS, _SLOWEST_POLL_SECONDS = 0.01, 0.2
_caller_leaves_at = ContextVar("caller_leaves_at", default=math.inf)


@contextmanager
def waiting_at_most(seconds: float) -> Iterator[None]:
    """End every wait for a job inside this block within so many seconds from now."""
    token = _caller_leaves_at.set(asyncio.get_running_loop().time() + seconds)
    try:
        yield
    finally:
        _caller_leaves_at.reset(token)


class JobTracker:
    """The tracker reports on jobs, waits for them, and retries or deletes them."""

    def __init__(self, groups: Groups, committer: Committer, delivery: Delivery, cursors: Cursors) -> None:
        self._groups = groups
        self._committer = committer
        self._delivery = delivery
        self._cursors = cursors
        self._waits_end_at = math.inf

    def end_waits_within(self, seconds: float) -> None:
        """Shorten the waits at shutdown, so that callers get their 202 before their connection is cut."""
        self._waits_end_at = asyncio.get_running_loop().time() + seconds

    async def follow(self, scope: Scope, accepted: Sequence[Job], *, wait: bool) -> list[JobReport]:
        """Report on jobs that were just accepted. They are safe, so an outage here is no error."""
        if wait:
            accepted = await self._wait(scope, accepted)
        with suppress(BackendUnavailable):
            any_done = any(job.status is JobStatus.DONE for job in accepted)
            if any_done and (graph := await self._groups.open(scope)):
                return await _reports(graph, accepted)
        # Shown as done without its facts, a job would seem to have made none.
        return [
            JobReport(replace(job, status=JobStatus.RUNNING) if job.status is JobStatus.DONE else job)
            for job in accepted
        ]

    async def get(self, scope: Scope, uuid: str) -> JobReport:
        graph, job = await self._find(scope, uuid)
        return (await _reports(graph, [job]))[0]

    async def page(
        self, scope: Scope, status: JobStatus | None, limit: int, cursor: str | None, *, newest_first: bool
    ) -> Page[JobReport]:
        graph = await self._groups.open(scope)
        only_of = None if _may_read(scope) else scope.credential.agent_id
        request = ["jobs", scope.group_id, graph and graph.state.epoch, status, only_of, newest_first]
        (after,) = await self._cursors.position(request, cursor, [START])
        if graph is None:
            return Page()
        found = await jobs.page(graph, status, only_of, after, limit + 1, newest_first=newest_first)
        page = await self._cursors.cut(request, found, limit, lambda job: [job.seq])
        return Page(items=await _reports(graph, page.items), next_cursor=page.next_cursor)

    async def retry(self, scope: Scope, uuid: str) -> Job:
        graph, job = await self._find(scope, uuid)
        if job.status is not JobStatus.FAILED:
            raise Conflict(f"Only a failed job can be retried, and this one is {job.status}.")
        scope.credential.actor.require_authority(job.highest_source.rank, "Retrying this job")
        await self._groups.note_activity(scope)
        await jobs.retry(graph, job)
        await self._delivery.wake(scope.group_id)
        return replace(job, status=JobStatus.QUEUED, error=None)

    async def delete(self, scope: Scope, uuid: str) -> None:
        """Delete a job. One that is not done takes its episode along."""

        async def planner(plan: Plan) -> None:
            job = await _visible_job(plan.graph, uuid)
            plan.draft.actor.require_authority(job.highest_source.rank, "Deleting this job")
            if job.kind == ONTOLOGY_JOB and Permission.ADMIN not in scope.credential.scopes:
                raise Forbidden("Deleting an ontology's job needs the `admin` scope.")
            if job.status is JobStatus.DONE:
                if job.body_hash and await episodes.by_uuid(plan.graph, [job.episode_uuid or ""]):
                    raise Conflict("This job holds its episode's external_id. Delete the episode first.")
            elif job.episode_uuid is not None:
                await remove_episode(plan, job.episode_uuid, reopen=False)
            plan.steps.append(jobs.delete_step(job))

        await self._committer.change(scope, planner, about="job")

    async def _find(self, scope: Scope, uuid: str) -> tuple[GroupGraph, Job]:
        graph = await self._groups.open(scope)
        if graph is None:
            raise NotFound.of("job")
        return graph, await _visible_job(graph, uuid)

    async def _wait(self, scope: Scope, accepted: Sequence[Job]) -> Sequence[Job]:
        latest = {job.uuid: job for job in accepted}
        waiting = [job.uuid for job in latest.values() if not job.status.is_finished]
        deadline = min(asyncio.get_running_loop().time() + _WAIT_SECONDS, _caller_leaves_at.get())
        pause = _FIRST_POLL_SECONDS
        while waiting and asyncio.get_running_loop().time() < min(deadline, self._waits_end_at):
            await asyncio.sleep(pause)
            pause = min(pause * 1.3, _SLOWEST_POLL_SECONDS)
            with suppress(BackendUnavailable):
                if (graph := await self._groups.open(scope)) is None:
                    break
                # Jobs run in order, so the rest are read only once the last has finished.
                if all(job.status.is_finished for job in await jobs.by_uuid(graph, waiting[-1:])):
                    found = await jobs.by_uuid(graph, waiting)
                    latest.update((job.uuid, job) for job in found)
                    waiting = [job.uuid for job in found if not job.status.is_finished]
        return [latest[job.uuid] for job in accepted]


def _may_read(scope: Scope) -> bool:
    return Permission.READ in scope.credential.scopes


async def _visible_job(graph: GroupGraph, uuid: str) -> Job:
    for job in await jobs.by_uuid(graph, [uuid]):
        if _may_read(graph.scope) or job.agent_id == graph.scope.credential.agent_id:
            return job
    raise NotFound.of("job")


async def _reports(graph: GroupGraph, shown: Sequence[Job]) -> list[JobReport]:
    """Return each job with its entities and facts.

    They are read from the graph, so a job never holds text that was deleted.
    """
    if not _may_read(graph.scope):
        return [JobReport(replace(job, rejected=())) for job in shown]
    done = (job.episode_uuid for job in shown if job.episode_uuid and job.status is JobStatus.DONE)
    fact_uuids = await episodes.fact_uuids(graph, done)
    edges = {
        fact.uuid: fact for fact in await facts.by_uuid(graph, (u for us in fact_uuids.values() for u in us))
    }
    endpoints = (uuid for fact in edges.values() for uuid in fact.endpoint_uuids)
    nodes = {entity.uuid: entity for entity in await entities.by_uuid(graph, endpoints)}
    reports = []
    for job in shown:
        own = approved_facts_first(
            edges[uuid] for uuid in fact_uuids.get(job.episode_uuid or "", ()) if uuid in edges
        )
        own_endpoints = dict.fromkeys(uuid for fact in own for uuid in fact.endpoint_uuids if uuid in nodes)
        reports.append(JobReport(job, tuple(nodes[uuid] for uuid in own_endpoints), tuple(own)))
    return reports
