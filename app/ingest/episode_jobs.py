"""This module runs episode jobs: it gets their proposals, embeds them and commits them."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

from app.curation.rivals import Rivals
from app.domain.model.jobs import Task
from app.domain.model.proposal import Proposal
from app.domain.model.records import Episode
from app.domain.model.vocabulary import Vocabulary
from app.extraction.extractor import ExtractionContext, Extractor
from app.extraction.names.vetting import with_tidy_names, without_secret_names
from app.extraction.verbatim import propose_verbatim
from app.ingest.commit_planner import Extracted, absorb
from app.ingest.known_memory import StoredMemory
from app.ingest.lookahead import Lookahead
from app.providers.embedder import Embedder
from app.retrieval.retriever import Retriever
from app.store.graph.client import GroupGraph
from app.store.records import jobs
from app.store.write.commit import Committer


async def _no_vocabulary(_graph: GroupGraph) -> Vocabulary:
    return Vocabulary()


class EpisodeJobs:
    def __init__(
        self, committer: Committer, extractor: Extractor, embedder: Embedder, retriever: Retriever
    ) -> None:
        self._committer = committer
        self._extractor = extractor
        self._embedder = embedder
        self._retriever = retriever
        self._lookahead = Lookahead(embedder)
        self._running_batches = 0
        self._rivals = Rivals(retriever.index, embedder, retriever.calibration)
        self.vocabulary_of: Callable[[GroupGraph], Awaitable[Vocabulary]] = _no_vocabulary
        self.runs_alone = extractor.uses_model

    async def run(self, graph: GroupGraph, tasks: Sequence[Task]) -> None:
        self._running_batches += 1
        try:
            await self._run(graph, tasks)
        finally:
            self._running_batches -= 1

    async def _run(self, graph: GroupGraph, tasks: Sequence[Task]) -> None:
        graph.require_embedder(self._embedder)
        context = ExtractionContext(StoredMemory(graph, self._retriever), await self.vocabulary_of(graph))
        stated = await asyncio.to_thread(_verbatim_proposals, tasks)
        batch = []
        for task in tasks:
            if (episode := task.episode) is not None:
                proposal = stated.get(task.job.uuid) or await self._extract(graph, task, episode, context)
                batch.append(Extracted(task.job, task.order, episode, proposal, task.is_verbatim))
        batch = await asyncio.to_thread(lambda: [_vetted(item, context.vocabulary) for item in batch])
        # Embedding first keeps the time short in which another change can make the plan stale.
        texts = {fact.text: None for item in batch for fact in item.proposal.facts}
        looks_ahead = stated and self._running_batches == 1  # Other groups keep the embedder busy anyway.
        vectors = await self._lookahead.embed(graph, texts, tasks if looks_ahead else ())
        planner = partial(absorb, batch=batch, rivals=self._rivals, vectors=vectors)
        await self._committer.change(graph.scope, planner, vectors=vectors)

    async def _extract(
        self, graph: GroupGraph, task: Task, episode: Episode, context: ExtractionContext
    ) -> Proposal:
        if task.proposal is not None:
            return task.proposal
        proposal = await self._extractor.propose(episode, context)
        if self._extractor.uses_model:
            await jobs.keep_proposal(graph, task.job, proposal)
        return proposal


def _vetted(item: Extracted, vocabulary: Vocabulary) -> Extracted:
    proposal = item.proposal if item.verbatim else with_tidy_names(item.proposal, vocabulary)
    return replace(item, proposal=without_secret_names(proposal, item.episode.content))


def _verbatim_proposals(tasks: Sequence[Task]) -> dict[str, Proposal]:
    return {
        task.job.uuid: propose_verbatim(task.episode, task.order.external_facts)
        for task in tasks
        if task.episode and task.is_verbatim
    }
