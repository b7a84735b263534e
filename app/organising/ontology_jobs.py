"""Brings stored entities in line with a new or deleted ontology, a bounded batch to a commit.

Every step can be repeated, so an interrupted run is simply begun again.
"""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from app.curation.loading import load_for_removal
from app.domain.model.jobs import Task
from app.domain.model.records import Entity
from app.domain.model.scope import Actor, Scope
from app.domain.rules import erasure
from app.organising.active_ontologies import ActiveOntologies
from app.organising.enrichment import state_links
from app.organising.ontology_index import OntologyIndex
from app.store.graph.client import GroupGraph
from app.store.records import entities, episodes, jobs
from app.store.write import ontologies
from app.store.write.commit import Committer, Plan

# About this many entities and facts share a commit, which holds the group's reads while it runs.
_BATCH_WEIGHT = 250


class OntologyJobs:
    runs_alone = True

    def __init__(self, committer: Committer, active: ActiveOntologies) -> None:
        self._committer = committer
        self._active = active

    async def run(self, graph: GroupGraph, tasks: Sequence[Task]) -> None:
        await self.apply(graph.scope, tasks[0].order.actor)

        async def finish(plan: Plan) -> None:
            plan.steps.append(jobs.finish_step(await jobs.by_uuid(plan.graph, [tasks[0].job.uuid])))

        await self._committer.change(graph.scope, finish)

    async def apply(self, scope: Scope, actor: Actor) -> None:
        """The new links come before the old ones go, so a fact that both state keeps its uuid and approval.

        If the ontology is replaced meanwhile, whoever replaced it finishes the work.
        """
        graph = (await self._committer.begin(scope)).graph
        digest, stored = await ontologies.load_with_digest(graph)
        ontology = await self._active.of(graph)
        if stored is None or ontology is None or stored.applied:
            return
        async for window in entities.every(graph):
            for batch in await asyncio.to_thread(list, _batches(ontology.index, window)):
                await self._committer.change(scope, partial(self._enrich, uuids=batch))
        for uuid in stored.retired_episode_uuids:
            await self._committer.change(scope, partial(_retire, uuid=uuid, actor=actor))

        async def conclude(plan: Plan) -> None:
            if plan.graph.state.ontology != digest:
                return
            if stored.document:
                ontologies.save(plan, replace(stored, retired_episode_uuids=(), applied=True))
            else:
                ontologies.remove(plan)

        await self._committer.change(scope, conclude)

    async def _enrich(self, plan: Plan, uuids: Sequence[str]) -> None:
        if (ontology := await self._active.of(plan.graph)) is None:
            return
        found = await entities.by_uuid(plan.graph, uuids)
        plan.draft.load_entities(found)
        for entity in found:
            plan.draft.put_entity(ontology.index.enriched(entity))
        linked = (entity.uuid for entity in found if ontology.index.links(entity))
        mentioned = await ontologies.mentioned(plan.graph, linked, ontology.all_episode_uuids, ())
        await state_links(plan, ontology, [entity for entity in found if entity.uuid in mentioned])


def _batches(index: OntologyIndex, window: Iterable[Entity]) -> Iterator[list[str]]:
    """The uuids of the entities that may have to change."""
    batch, weight = [], 0
    for entity in window:
        if work := len(index.links(entity)) + (index.enriched(entity) is not entity):
            batch.append(entity.uuid)
            weight += work
        if weight >= _BATCH_WEIGHT:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


async def _retire(plan: Plan, uuid: str, actor: Actor) -> None:
    """The actor's authority is checked for each fact, and not for an episode that supports none."""
    plan.draft.actor, plan.draft.reason = actor, "The ontology was replaced or deleted."
    for episode in await episodes.by_uuid(plan.graph, [uuid]):
        await load_for_removal(plan, episode, reopen=False)
        erasure.remove_episode(plan.draft, episode, reopen=False)
