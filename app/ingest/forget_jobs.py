"""Forgetting is checked and counted when it is asked for. A job then erases, and survives a restart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from app.curation import forgetting
from app.domain.model.jobs import Job, Task
from app.domain.model.scope import Scope
from app.domain.model.selection import Selection
from app.ingest.intake import Intake
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.store.keyspace.sessions import drop_sessions
from app.store.records import episodes, jobs
from app.store.redis import aof_rewrite
from app.store.write.commit import Committer, Plan


@dataclass(slots=True)
class Forgotten:
    """This holds what a selection matched, and the job that erases it."""

    episode_count: int = 0
    fact_count: int = 0
    agent_ids: set[str] = field(default_factory=set)
    session_ids: set[str] = field(default_factory=set)
    job: Job | None = None


class ForgetJobs:
    runs_alone = True

    def __init__(self, groups: Groups, committer: Committer, intake: Intake) -> None:
        self._groups = groups
        self._committer = committer
        self._intake = intake

    async def forget(self, scope: Scope, selection: Selection, *, dry_run: bool) -> Forgotten:
        """Queue the erasure of the selected episodes, or raise if the caller may not delete all of them."""
        graph = await self._groups.open(scope)
        found = Forgotten() if graph is None else await _survey(graph, selection)
        if not dry_run:
            await self._drop_sessions(scope, selection, found)
            if found.episode_count:
                found.job = await self._intake.enqueue_forgetting(scope, selection)
        return found

    async def run(self, graph: GroupGraph, tasks: Sequence[Task]) -> None:
        job, order = tasks[0].job, tasks[0].order

        async def finish(plan: Plan) -> None:
            plan.steps.append(jobs.finish_step(await jobs.by_uuid(plan.graph, [job.uuid])))

        if order.forgets is not None:
            async for batch in forgetting.in_batches(graph, episodes.selected(graph, order.forgets)):
                if earlier := [episode for episode in batch if episode.seq < job.seq]:
                    await forgetting.erase(self._committer, graph, order.actor, earlier)
        # The job's input names what was forgotten, and goes when the job is done.
        async with aof_rewrite.noted(self._groups.connection):
            await self._committer.change(graph.scope, finish)

    async def _drop_sessions(self, scope: Scope, selection: Selection, found: Forgotten) -> None:
        session_ids = None if selection.session_id is None else {selection.session_id}
        if selection.metadata:  # Answer sessions have none, so the episodes say which are meant.
            session_ids = found.session_ids
        await drop_sessions(
            self._groups.connection,
            scope,
            session_ids=session_ids,
            user_id=selection.user_id,
            agent_ids={scope.credential.agent_id, *found.agent_ids},
            idle_since=selection.before,
        )


async def _survey(graph: GroupGraph, selection: Selection) -> Forgotten:
    found, citations = Forgotten(), Counter[str]()
    async for batch in forgetting.in_batches(graph, episodes.selected(graph, selection)):
        supported = await forgetting.supported_facts(graph, batch)
        if refused := await forgetting.refusals(graph, graph.scope.credential.actor, batch, supported):
            raise next(iter(refused.values()))
        for episode in batch:
            citations.update(episode.fact_uuids)
            found.agent_ids.add(episode.agent_id)
            found.session_ids.update(filter(None, [episode.session_id]))
        found.episode_count += len(batch)
        found.fact_count += sum(citations[uuid] == fact.episode_count for uuid, fact in supported.items())
    return found
