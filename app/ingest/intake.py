"""The intake accepts episodes. Each is stored with its job before the caller hears that it is safe."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from app.curation.declared_entities import declare_entity
from app.curation.eraser import remove_episode
from app.curation.pins import require_room_for_pins
from app.domain.concurrency import in_thread_if_many
from app.domain.model.authority import Source
from app.domain.model.clock import utc_now
from app.domain.model.errors import Conflict, Forbidden, NotFound, RateLimited
from app.domain.model.jobs import FORGET_JOB, ExternalFact, Job, JobInput, Task
from app.domain.model.records import Entity, new_uuid
from app.domain.model.scope import Scope
from app.domain.model.selection import Selection
from app.domain.model.vectors import EmbedderIdentity
from app.extraction.redaction import redacted
from app.ingest.submission import Submission, redacted_submissions
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.store.keyspace.wakeups import Delivery
from app.store.records import jobs
from app.store.redis.connection import unavailable
from app.store.write.commit import Committer

_MAX_RACES = 20


class Intake:
    def __init__(
        self,
        groups: Groups,
        committer: Committer,
        delivery: Delivery,
        embedder: EmbedderIdentity,
        max_pending: int,
    ) -> None:
        self._groups = groups
        self._committer = committer
        self._delivery = delivery
        self._embedder = embedder
        self._max_pending = max_pending

    async def submit(self, scope: Scope, submissions: Sequence[Submission]) -> list[Job]:
        """Return one job for each submission, in order. All are accepted or none."""
        _require_permission(scope, submissions)
        external_ids = [
            item.episode.external_id for item in submissions if item.episode.external_id is not None
        ]
        for _ in range(_MAX_RACES):
            graph = await self._open(scope)
            storable = submissions
            if graph.policy.redact:
                storable = await asyncio.to_thread(redacted_submissions, graph.policy, submissions)
            holders = await jobs.holding(graph, external_ids)
            answers, tasks = await in_thread_if_many(
                len(storable), partial(_match_retries, scope, storable, holders)
            )
            if tasks:  # What extraction will make is unknown, so the commit checks again.
                stated = sum(len(task.order.external_facts) for task in tasks)
                graph.policy.require_room(graph.state.fact_count, max(stated, 1))
            if any(task.episode and task.episode.expires_at for task in tasks):
                await self._groups.note_expiry(scope)
            await self._check_replacements(scope, tasks, holders)
            await require_room_for_pins(graph, _texts_to_pin(tasks), utc_now())
            if await self._store(graph, tasks, holders):
                return answers
        raise unavailable("is busy with other writes of these external ids")

    async def enqueue(self, scope: Scope, kind: str) -> Job:
        """Queue a job of another kind, which has no episode."""
        task = Task(_job_without_episode(scope, kind), JobInput(actor=scope.credential.actor))
        for _ in range(_MAX_RACES):
            if await self._store(await self._open(scope), [task], {}):
                return task.job
        raise unavailable("is busy deleting this group")

    async def enqueue_forgetting(self, scope: Scope, selection: Selection) -> Job | None:
        """Queue the job that erases the selected episodes, or return None if the group is gone."""
        actor = scope.credential.actor
        # Calling the job off takes as much authority as asking for it did.
        job = replace(_job_without_episode(scope, FORGET_JOB), highest_source=actor.max_source)
        graph = await self._groups.open(scope)  # Erasing works with any embedder.
        stored = graph and await self._store(graph, [Task(job, JobInput(actor=actor, forgets=selection))], {})
        return job if stored else None

    async def declare_entity(self, scope: Scope, uuid: str, name: str, summary: str) -> Entity:
        """Save an entity at once, without an episode or a job."""
        graph = await self._open(scope)
        graph.policy.require_room(graph.state.fact_count)
        name, summary = (redacted(graph.policy, text) for text in (name, summary))
        planner = partial(declare_entity, uuid=uuid, name=name, summary=summary)
        return await self._committer.change(scope, planner, about="entity")

    async def _open(self, scope: Scope) -> GroupGraph:
        graph = await self._groups.open_or_create(scope, self._embedder)
        graph.require_embedder(self._embedder)
        return graph

    async def _check_replacements(
        self, scope: Scope, tasks: Sequence[Task], holders: dict[str, list[Job]]
    ) -> None:
        """Try the removals out, so that too little authority is a 403 and not a failed job."""
        replaced_ids = {task.episode.external_id for task in tasks if task.episode and task.order.replaces}
        replaced = [
            job for external_id, held in holders.items() if external_id in replaced_ids for job in held
        ]
        if replaced:
            plan = await self._committer.begin(scope)
            for job in replaced:
                with suppress(NotFound, KeyError):  # It changed meanwhile. The job checks again.
                    await remove_episode(plan, job.episode_uuid or "", reopen=True)

    async def _store(self, graph: GroupGraph, tasks: Sequence[Task], holders: dict[str, list[Job]]) -> bool:
        if not tasks:  # A retry can find a job that no replica has yet. An empty write waits for them.
            return await jobs.accept(graph, [], holders)
        job_count = graph.state.next_job_seq + len(tasks)
        could_be_full = job_count > self._max_pending  # Spares most writes the count of the backlog.
        if could_be_full and (await jobs.backlog(graph)).pending + len(tasks) > self._max_pending:
            raise RateLimited(
                f"This group's queue is full ({self._max_pending} jobs).", retry_after_seconds=5
            )
        await self._groups.grow_for(graph, job_count)
        await self._groups.note_activity(graph.scope)
        stored = await jobs.accept(graph, tasks, holders)
        if stored:
            await self._delivery.wake(graph.group_id)
        return stored


def _require_permission(scope: Scope, submissions: Sequence[Submission]) -> None:
    credential = scope.credential
    for source in {submission.highest_source for submission in submissions}:
        credential.actor.require_authority(source.rank, f"Asserting the source {source}")
    if credential.user_id and any(item.episode.user_id != credential.user_id for item in submissions):
        raise Forbidden("This credential is bound to a user_id and cannot name another.")


def _job_without_episode(scope: Scope, kind: str) -> Job:
    agent_id = scope.credential.agent_id
    return Job(uuid=new_uuid(), group_id=scope.group_id, agent_id=agent_id, created_at=utc_now(), kind=kind)


def _texts_to_pin(tasks: Sequence[Task]) -> set[str]:
    """Return the rules that the tasks will add to the pinned ones. The commit counts them again, exactly."""
    now = utc_now()
    return {
        fact.content
        for task in tasks
        if (episode := task.episode) and not task.order.replaces
        for fact in task.order.external_facts or [ExternalFact(content=episode.content)]
        if (episode.pinned if fact.pinned is None else fact.pinned)
        and (fact.source or episode.source) is Source.APPROVED_RULE
        and (fact.invalid_at is None or fact.invalid_at > now)
    }


def _match_retries(
    scope: Scope, submissions: Sequence[Submission], holders: dict[str, list[Job]]
) -> tuple[list[Job], list[Task]]:
    """Return each submission's job, and the tasks of those that are new."""
    latest = {external_id: held[-1] for external_id, held in holders.items() if held}
    answers, tasks = [], []
    for submission in submissions:
        external_id = submission.episode.external_id
        job = None if external_id is None else latest.get(external_id)
        if job is None or (job.body_hash != submission.body_hash and not submission.id_is_digest):
            if job is not None and not submission.replaces:
                raise Conflict(
                    f"The external_id {external_id!r} is in use with another body. "
                    "Send `replace: true` to replace it."
                )
            tasks.append(_task(scope, replace(submission, replaces=job is not None)))
            job = tasks[-1].job
            if external_id is not None:
                latest[external_id] = job
        answers.append(job)
    return answers, tasks


def _task(scope: Scope, submission: Submission) -> Task:
    episode = submission.episode
    job = Job(
        uuid=new_uuid(),
        group_id=scope.group_id,
        agent_id=scope.credential.agent_id,
        created_at=episode.created_at,
        episode_uuid=episode.uuid,
        highest_source=submission.highest_source,
        body_hash=submission.body_hash,
        warnings=submission.warnings,
    )
    order = JobInput(
        actor=scope.credential.actor, external_facts=submission.external_facts, replaces=submission.replaces
    )
    return Task(job, order, episode)
