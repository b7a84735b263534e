"""Moves a group to this process's embedder. After an interruption it goes on where it stopped."""

import asyncio

from app.domain.model.errors import Conflict, NotFound
from app.domain.model.jobs import JobStatus
from app.domain.model.scope import Scope
from app.portability.progress import Progress
from app.providers.embedder import Embedder
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.store.keyspace.cursors import START
from app.store.records import jobs
from app.store.redis.leases import lease
from app.store.transfer import reembedding, snapshot

_BATCH = 250


class Reembedder:
    def __init__(self, groups: Groups, embedder: Embedder, progress: Progress) -> None:
        self._groups = groups
        self._embedder = embedder
        self._progress = progress

    async def move(self, scope: Scope, pause_seconds: float) -> bool:
        """False if the group had this embedder already."""
        graph = await self._groups.open(scope)
        if graph is None:
            raise NotFound("This group holds nothing.")
        ours = self._embedder.name, self._embedder.dimension
        moves = (graph.state.embedder, graph.state.dimension) != ours
        if moves:
            # With the workers' lease, the group's jobs wait instead of failing.
            async with lease(self._groups.connection, jobs.lease_name(scope.group_id)):
                await self.replace_vectors(scope, pause_seconds)
        await self._retry_refused_jobs(await self._groups.reopen(scope))
        return moves

    async def replace_vectors(self, scope: Scope, pause_seconds: float) -> None:
        """The pause lets searches that opened the group before it was marked come to their end."""
        graph = await self._groups.reopen(scope)
        if not reembedding.is_under_way(graph, self._embedder):
            await reembedding.begin(graph, self._embedder)
            await asyncio.sleep(pause_seconds)
            graph = await self._groups.reopen(scope)
            if not reembedding.is_under_way(graph, self._embedder):
                raise Conflict("Another command is moving this group.")
        for stage, part in zip(("Embedding entities", "Embedding facts"), reembedding.PARTS, strict=True):
            await self._replace_part(graph, stage, part)
        async for rows in snapshot.scan_communities(graph):
            found = list(map(snapshot.community_of, rows))
            vectors = await self._embedder.embed(list(map(snapshot.community_text, found)))
            await reembedding.store_communities(graph, list(zip(found, vectors, strict=True)))
        await reembedding.finish(graph, self._embedder)

    async def _replace_part(self, graph: GroupGraph, stage: str, part: reembedding.Part) -> None:
        end = part.kind.next_seq(graph.state)
        for start in range(await reembedding.position(graph, part), end, _BATCH):
            self._progress(stage, start, end)
            texts = await reembedding.texts(graph, part, start, start + _BATCH)
            vectors = await self._embedder.embed(list(texts.values()))
            await reembedding.store(graph, part, dict(zip(texts, vectors, strict=True)), start + _BATCH)
        self._progress(stage, end, end)

    async def _retry_refused_jobs(self, graph: GroupGraph) -> None:
        """Those that failed only because their worker and the group had different embedders."""
        after = START
        while failed := await jobs.page(graph, JobStatus.FAILED, None, after, _BATCH):
            after = failed[-1].seq
            await self._groups.note_activity(graph.scope)
            for job in failed:
                if job.embedder_mismatch:
                    await jobs.retry(graph, job)
