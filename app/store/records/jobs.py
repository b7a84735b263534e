"""Jobs are stored in their group's graph. Only finishing or deleting one moves the revision."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate
from typing import NamedTuple

from app.domain.model.changes import EventType, Happening
from app.domain.model.clock import from_micros, to_micros, utc_now
from app.domain.model.jobs import Backlog, Job, JobInput, JobStatus, Task
from app.domain.model.proposal import Proposal
from app.domain.rules import erasure
from app.domain.rules.draft import Draft
from app.store.graph import lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.codec import JOB, JOB_INPUT, PROPOSAL, REJECTIONS, episode_numbering, episode_properties
from app.store.graph.statement import Step
from app.store.graph.wire import Row
from app.store.records import changes, episodes

COLUMNS = "j.record, j.seq, j.status, j.attempts, j.rejected"
_PENDING = "j.status IN ['queued', 'running']"
_JOB = "MATCH (j:MemoryJob) WHERE j.uuid = row.uuid"
# Each job of a batch adds work on the event loop and in the store, however little it states.
_MAX_DUE = 125
_ACCEPT = f"""
CALL {{
  UNWIND $external_keys AS key MATCH (j:MemoryJob) WHERE j.external_key = key RETURN count(j) AS holders
}}
WITH g WHERE holders = $holders
WITH g, g.next_job_seq AS first SET g.next_job_seq = first + size($rows)
WITH first
CALL {{
  WITH first UNWIND $rows AS row CREATE (j:MemoryJob) SET j = row.job, j.seq = first + row.offset
  WITH row, j.seq AS seq WHERE row.episode IS NOT NULL
  CREATE (p:Episodic) {episode_numbering("row.episode")}
  RETURN count(*) AS stored
}}
RETURN first"""


class DueJob(NamedTuple):
    """A due job comes with enough to form a batch without reading its episode."""

    job: Job
    weight: int  # About how many facts it will make.
    verbatim: bool
    replaces: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class _FinishStep(Step):
    jobs: Sequence[Job]


def lease_name(group_id: str) -> str:
    """Return the name of the lease whose holder alone runs the group's jobs."""
    return f"jobs:{group_id}"


async def accept(graph: GroupGraph, tasks: Sequence[Task], known_holders: Mapping[str, list[Job]]) -> bool:
    """Store jobs and episodes at once. Return False if the external ids are no longer held as was read."""
    params = {
        "rows": await asyncio.to_thread(_accepted_rows, tasks),
        "external_keys": list(map(lookup_tokens.external_id, known_holders)),
        "holders": sum(map(len, known_holders.values())),
    }
    return bool(await graph.write(f"WITH g {_ACCEPT}", params))


def _accepted_rows(tasks: Sequence[Task]) -> list[dict[str, object]]:
    return [
        {
            "offset": offset,
            "job": job_properties(task),
            "episode": None if task.episode is None else episode_properties(task.episode),
        }
        for offset, task in enumerate(tasks)
    ]


def job_properties(task: Task) -> dict[str, object]:
    job, episode = task.job, task.episode
    external_id = episode.external_id if episode else None
    return {
        "uuid": job.uuid,
        "status": job.status.value,
        "attempts": job.attempts,
        "agent_id": job.agent_id,
        "episode_uuid": job.episode_uuid,
        "external_key": None if external_id is None else lookup_tokens.external_id(external_id),
        "record": JOB.dump(job),
        "order": JOB_INPUT.dump(task.order),
        "created_us": to_micros(job.created_at),
        "due_us": 0,
        "verbatim": task.is_verbatim,
        "forgets": task.order.forgets is not None or None,
        "replaces": task.order.replaces,
        "weight": len(task.order.external_facts) or 1 + len(episode.content if episode else "") // 100,
    }


async def holding(graph: GroupGraph, external_ids: Iterable[str]) -> dict[str, list[Job]]:
    """Return the jobs that hold each external id, oldest first."""
    holders: dict[str, list[Job]] = {external_id: [] for external_id in external_ids}
    query = (
        "UNWIND $keys AS key MATCH (j:MemoryJob) WHERE j.external_key = key[1]"
        f" RETURN key[0], {COLUMNS} ORDER BY j.seq"
    )
    for external_id, *row in await graph.read_each(
        query, ([key, lookup_tokens.external_id(key)] for key in holders)
    ):
        holders[external_id].append(job_of(row))
    return holders


async def by_uuid(graph: GroupGraph, uuids: Iterable[str]) -> list[Job]:
    query = f"UNWIND $keys AS uuid MATCH (j:MemoryJob) WHERE j.uuid = uuid RETURN {COLUMNS}"
    return list(map(job_of, await graph.read_each(query, dict.fromkeys(uuids))))


async def unfinished_episodes(graph: GroupGraph, uuids: Iterable[str]) -> set[str]:
    """Return the episodes whose facts are still to come."""
    query = (
        "UNWIND $keys AS uuid MATCH (j:MemoryJob) WHERE j.episode_uuid = uuid"
        " WITH j WHERE j.status <> 'done' RETURN j.episode_uuid"
    )
    return {uuid for (uuid,) in await graph.read_each(query, uuids)}


async def highest_waiting_rank(graph: GroupGraph, episode_uuid: str | None = None) -> int:
    """Return the highest rank that the unfinished job of an episode, or any unfinished job, is to assert."""
    wanted = (
        "j.status IN ['queued', 'running', 'failed']" if episode_uuid is None else "j.episode_uuid = $uuid"
    )
    query = f"MATCH (j:MemoryJob) WHERE {wanted} WITH j WHERE j.status <> 'done' RETURN collect(j.record)"
    rows = await graph.read(query, uuid=episode_uuid)
    records = rows[0][0] if rows else []
    return max((JOB.load(record).highest_source.rank for record in records), default=0)


async def page(
    graph: GroupGraph,
    status: JobStatus | None,
    agent_id: str | None,
    after: int,
    limit: int,
    *,
    newest_first: bool = False,
) -> list[Job]:
    """Return the jobs that follow the seq `after`, which is below 0 at the start of the list."""
    follows = "j.seq < $after" if newest_first and after >= 0 else "j.seq > $after"
    conditions = [follows, *(["j.status = $status"] if status else [])]
    conditions += [] if agent_id is None else ["j.agent_id = $agent_id"]
    query = (
        f"MATCH (j:MemoryJob) WHERE {' AND '.join(conditions)}"
        f" WITH j ORDER BY j.seq {'DESC' if newest_first else 'ASC'} LIMIT $limit RETURN {COLUMNS}"
    )
    rows = await graph.read(query, after=after, status=status, agent_id=agent_id, limit=limit)
    return list(map(job_of, rows))


async def backlog(graph: GroupGraph) -> Backlog:
    query = (
        "MATCH (j:MemoryJob) WHERE j.status IN ['queued', 'running', 'failed']"
        " WITH j, j.status = 'failed' AS failed"
        " RETURN count(CASE WHEN NOT failed THEN 1 END), count(CASE WHEN failed THEN 1 END),"
        " min(CASE WHEN NOT failed THEN j.created_us END), min(CASE WHEN NOT failed THEN j.due_us END)"
    )
    rows = await graph.read(query)
    pending, failed, oldest, due = rows[0] if rows else (0, 0, None, None)
    return Backlog(
        pending, failed, *(None if micros is None else from_micros(micros) for micros in (oldest, due))
    )


async def next_due(graph: GroupGraph, weight: int, *, apart_from: Iterable[str] = ()) -> list[DueJob]:
    """Return the oldest jobs that may run now, forgetting first. A `running` one was interrupted.

    They weigh at most `weight` together, unless the first weighs more alone.
    """
    query = (
        f"MATCH (j:MemoryJob) WHERE {_PENDING} WITH j WHERE j.due_us <= $now"
        f" WITH j ORDER BY j.forgets IS NULL, j.seq LIMIT $limit"
        f" RETURN j.uuid, j.weight, j.verbatim, j.replaces, {COLUMNS}"
    )
    left_out = set(apart_from)
    found = await graph.read(query, now=to_micros(utc_now()), limit=min(weight, _MAX_DUE) + len(left_out))
    rows = [row for uuid, *row in found if uuid not in left_out][:_MAX_DUE]
    count = max(1, sum(total <= weight for total in accumulate(row[0] for row in rows)))
    return [DueJob(job_of(row[3:]), *row[:3]) for row in rows[:count]]


async def orders(graph: GroupGraph, uuids: Iterable[str]) -> list[JobInput]:
    """Return the inputs of the jobs that are not done."""
    query = "UNWIND $keys AS uuid MATCH (j:MemoryJob) WHERE j.uuid = uuid RETURN j.order"
    return [JOB_INPUT.load(order) for (order,) in await graph.read_each(query, uuids) if order]


async def claim(graph: GroupGraph, uuids: Sequence[str]) -> list[Task]:
    """Mark the jobs that are still pending as running, and count the attempt."""
    await _update(
        graph,
        f"{_JOB} WITH j WHERE {_PENDING} SET j.status = 'running', j.attempts = j.attempts + 1",
        [{"uuid": uuid} for uuid in uuids],
    )
    query = (
        "UNWIND $keys AS uuid MATCH (j:MemoryJob) WHERE j.uuid = uuid WITH j WHERE j.status = 'running'"
        f" RETURN j.order, j.proposal, {COLUMNS}"
    )
    claimed = [
        (job_of(row), order, proposal) for order, proposal, *row in await graph.read_each(query, uuids)
    ]
    episode_uuids = (job.episode_uuid for job, _, _ in claimed if job.episode_uuid)
    stored = {episode.uuid: episode for episode in await episodes.by_uuid(graph, episode_uuids)}
    return [
        Task(
            job,
            JOB_INPUT.load(order),
            stored.get(job.episode_uuid or ""),
            proposal and PROPOSAL.load(proposal),
        )
        for job, order, proposal in claimed
    ]


async def keep_proposal(graph: GroupGraph, job: Job, proposal: Proposal) -> None:
    row = {"uuid": job.uuid, "proposal": PROPOSAL.dump(proposal)}
    await _update_pending(graph, [row])


async def requeue(graph: GroupGraph, jobs: Iterable[Job], due: datetime | None = None) -> None:
    """Put running jobs back, with the `error` and `attempts` that they carry."""
    rows = [
        progress_properties(job, JobStatus.QUEUED) | {"due_us": to_micros(due) if due else 0} for job in jobs
    ]
    await _update_pending(graph, rows)


async def fail(graph: GroupGraph, job: Job) -> bool:
    """Mark a job as failed, and tell the feed. Return False if the job, or its group, is gone or finished."""
    entries = changes.entries_of([Happening(EventType.JOB_FAILED, (job.uuid, job.episode_uuid))], utc_now())
    cypher = (
        f"{_JOB} WITH j, row WHERE {_PENDING} SET j += row.job"
        f" WITH row MATCH (m:MemoryGroup) {changes.appending('m', 'row.entries')}"
    )
    row = {"uuid": job.uuid, "job": progress_properties(job, JobStatus.FAILED), "entries": entries}
    return await _update(graph, cypher, [row]) > 0


async def retry(graph: GroupGraph, job: Job) -> None:
    fresh_start = replace(job, error=None, attempts_at_retry=job.attempts)
    row = progress_properties(fresh_start, JobStatus.QUEUED) | {"due_us": 0}
    await _update(graph, f"{_JOB} WITH j, row WHERE j.status = 'failed' SET j += row", [row])


def finish_step(jobs: Iterable[Job]) -> Step:
    finished = list(jobs)
    rows = [
        progress_properties(replace(job, error=None), JobStatus.DONE) | {"order": None, "proposal": None}
        for job in finished
    ]
    return _FinishStep(f"{_JOB} WITH j, row WHERE j.status <> 'done' SET j += row", rows, jobs=finished)


def finished_by(steps: Iterable[Step]) -> list[Job]:
    return [job for step in steps if isinstance(step, _FinishStep) for job in step.jobs]


def delete_step(job: Job) -> Step:
    return Step(f"{_JOB} DELETE j", [{"uuid": job.uuid}], exact=False)


def erasure_steps(draft: Draft) -> list[Step]:
    """Return the steps that erase what jobs hold of removed episodes.

    A removed episode takes its unfinished job along. What a model proposed may quote removed text.
    """
    of_episode = "MATCH (j:MemoryJob) WHERE j.episode_uuid = row"
    removed = sorted(draft.removed_episodes)
    touched = {uuid for fact in erasure.withdrawn_facts(draft) for uuid in fact.episode_uuids}
    return [
        Step(f"{of_episode} WITH j WHERE j.status <> 'done' DELETE j", removed, exact=False),
        Step(f"{of_episode} SET j.external_key = NULL", removed, exact=False),
        Step(f"{of_episode} SET j.rejected = NULL", sorted(touched.union(removed)), exact=False),
    ]


async def _update_pending(graph: GroupGraph, rows: Sequence[object]) -> int:
    return await _update(graph, f"{_JOB} WITH j, row WHERE {_PENDING} SET j += row", rows)


async def _update(graph: GroupGraph, cypher: str, rows: Sequence[object]) -> int:
    query = f"WITH g CALL {{ UNWIND $rows AS row {cypher} RETURN count(*) AS updated }} RETURN updated"
    return sum(updated for (updated,) in await graph.write(query, {"rows": rows}))


def progress_properties(job: Job, status: JobStatus) -> dict[str, object]:
    return {
        "uuid": job.uuid,
        "status": status.value,
        "attempts": job.attempts,
        "record": JOB.dump(replace(job, status=JobStatus.QUEUED, attempts=0, seq=0, rejected=())),
        "rejected": REJECTIONS.dump(job.rejected) if job.rejected else None,
    }


def job_of(row: Row) -> Job:
    record, seq, status, attempts, rejected = row
    rejections = REJECTIONS.load(rejected) if rejected else ()
    return replace(
        JOB.load(record), seq=seq, status=JobStatus(status), attempts=attempts, rejected=rejections
    )
