"""These functions erase many episodes by the rules for deleting one, a bounded batch to a commit."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress

from app.curation.eraser import remove_episode
from app.domain.model.authority import authority_of
from app.domain.model.errors import Forbidden, NotFound
from app.domain.model.records import Episode, Fact
from app.domain.model.scope import Actor
from app.store.graph.client import GroupGraph
from app.store.records import facts, jobs
from app.store.write import ontologies
from app.store.write.commit import Committer, Plan

# About this many episodes and facts share a commit, which holds the group's reads while it runs.
_BATCH_WEIGHT = 200


async def in_batches(graph: GroupGraph, pages: AsyncIterator[list[Episode]]) -> AsyncIterator[list[Episode]]:
    """Regroup the episodes into batches for one commit each. Those of the ontology leave only with it."""
    ontology = await ontologies.load(graph) if graph.state.ontology else None
    spared = {*ontology.episode_uuids, *ontology.retired_episode_uuids} if ontology else set()
    batch, weight = [], 0
    async for page in pages:
        for episode in page:
            if episode.uuid not in spared:
                batch.append(episode)
                weight += 1 + len(episode.fact_uuids)
            if weight >= _BATCH_WEIGHT:
                yield batch
                batch, weight = [], 0
    if batch:
        yield batch


async def supported_facts(graph: GroupGraph, batch: Sequence[Episode]) -> dict[str, Fact]:
    found = await facts.by_uuid(graph, (uuid for episode in batch for uuid in episode.fact_uuids))
    return {fact.uuid: fact for fact in found}


async def refusals(
    graph: GroupGraph, actor: Actor, batch: Sequence[Episode], supported: dict[str, Fact]
) -> dict[str, Forbidden]:
    """Return why the actor may not delete some of the episodes, by uuid. Only doubtful ones are tried."""
    rank = actor.max_source.rank
    higher = {uuid for uuid, fact in supported.items() if authority_of(fact.source, fact.approved) > rank}
    waiting = await jobs.unfinished_episodes(graph, (item.uuid for item in batch if not item.fact_uuids))
    refused = {}
    for episode in batch:
        if episode.uuid in waiting or episode.source.rank > rank or not higher.isdisjoint(episode.fact_uuids):
            try:
                with suppress(KeyError):  # It changed meanwhile. The commit checks again.
                    await _remove(Plan.on(graph), actor, [episode])
            except Forbidden as error:
                refused[episode.uuid] = error
    return refused


async def erase(committer: Committer, graph: GroupGraph, actor: Actor, batch: Sequence[Episode]) -> None:
    async def planner(plan: Plan) -> None:
        await _remove(plan, actor, batch)

    await committer.change(graph.scope, planner, about="episode")


async def _remove(plan: Plan, actor: Actor, batch: Sequence[Episode]) -> None:
    plan.draft.actor = actor
    for episode in batch:
        with suppress(NotFound):  # It was deleted meanwhile.
            await remove_episode(plan, episode.uuid, reopen=False)
