"""This module builds a group's communities, and puts them in place of the old ones in one commit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import batched

from app.domain.concurrency import run_each
from app.domain.model.clock import utc_now
from app.domain.model.jobs import Task
from app.domain.model.records import Fact
from app.domain.model.vectors import Vector
from app.domain.rules.communities import Description, describe
from app.extraction.llm.errors import metered
from app.organising.child_process import ChildProcesses
from app.organising.community_naming import described_by_model
from app.organising.community_upkeep import standing
from app.providers.embedder import Embedder
from app.providers.llm.model import LanguageModel
from app.providers.llm.usage import UsageMeter
from app.store.graph.client import GroupGraph
from app.store.records import communities, facts, jobs
from app.store.records.communities import NewCommunity
from app.store.write.commit import Committer, Plan

# The group's other jobs wait meanwhile, so only the largest communities get a call.
_MODEL_NAMED = 20
_CALLS_AT_ONCE = 4
_CLUSTERING_SECONDS = 900
_CLUSTERS_PER_READ = 50


@dataclass(frozen=True, slots=True)
class _Cluster:
    member_seqs: list[int]
    central: list[Fact]
    description: Description


class CommunityJobs:
    runs_alone = True

    def __init__(
        self, committer: Committer, embedder: Embedder, model: LanguageModel | None, children: ChildProcesses
    ) -> None:
        self._committer = committer
        self._embedder = embedder
        self._model = model
        self._children = children

    async def run(self, graph: GroupGraph, tasks: Sequence[Task]) -> None:
        graph.require_embedder(self._embedder)
        now = utc_now()
        clusters = await self._clusters(graph, now)
        with metered() as meter:
            clusters[:_MODEL_NAMED] = await self._named(clusters[:_MODEL_NAMED], now, meter)
        vectors: dict[str, Vector] = {}
        await self._embed(clusters, vectors)

        async def planner(plan: Plan) -> None:
            if not await jobs.by_uuid(plan.graph, [tasks[0].job.uuid]):
                return  # It was deleted meanwhile.
            current = clusters if plan.graph.version == graph.version else await _refreshed(plan, clusters)
            await self._embed(current, vectors)
            built = [NewCommunity(cluster.description, cluster.member_seqs) for cluster in current]
            plan.steps += communities.replacement_steps(plan.graph, plan.draft.now, built, vectors)
            plan.steps.append(
                jobs.finish_step(replace(t.job, usage=t.job.usage + meter.usage) for t in tasks)
            )

        await self._committer.change(graph.scope, planner)

    async def _clusters(self, graph: GroupGraph, now: datetime) -> list[_Cluster]:
        found: list[tuple[list[int], list[int]]] = await self._children.call(
            "app.organising.clustering:clusters",
            await communities.link_windows(graph, now),
            communities.MAX_COMMUNITIES,
            seconds=_CLUSTERING_SECONDS,
        )
        clusters = []
        for part in batched(found, _CLUSTERS_PER_READ):
            read = await facts.by_seq(graph, (seq for _, seqs in part for seq in seqs))
            by_seq = {fact.seq: fact for fact in read}
            for member_seqs, fact_seqs in part:
                if central := [by_seq[seq] for seq in fact_seqs if seq in by_seq]:
                    clusters.append(_Cluster(member_seqs, central, describe(central, now)))
        return clusters

    async def _named(self, clusters: list[_Cluster], now: datetime, meter: UsageMeter) -> list[_Cluster]:
        if (model := self._model) is None:
            return clusters

        async def name(cluster: _Cluster) -> _Cluster:
            return replace(cluster, description=await described_by_model(model, cluster.central, now, meter))

        return await run_each(name, clusters, _CALLS_AT_ONCE)

    async def _embed(self, clusters: Sequence[_Cluster], vectors: dict[str, Vector]) -> None:
        texts = list({cluster.description.text for cluster in clusters} - vectors.keys())
        vectors.update(zip(texts, await self._embedder.embed(texts), strict=True))


async def _refreshed(plan: Plan, clusters: Sequence[_Cluster]) -> list[_Cluster]:
    """Facts may have been deleted or changed while the job ran."""
    uuids = (fact.uuid for cluster in clusters for fact in cluster.central)
    stored = {fact.uuid: fact for fact in await facts.by_uuid(plan.graph, uuids)}
    refreshed = []
    for cluster in clusters:
        central = [stored[fact.uuid] for fact in cluster.central if fact.uuid in stored]
        if list(map(standing, central)) == list(map(standing, cluster.central)):
            refreshed.append(cluster)
        elif central:
            refreshed.append(_Cluster(cluster.member_seqs, central, describe(central, plan.draft.now)))
    return refreshed
