"""Deleting facts, entities, episodes and whole groups."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack

from app.curation.loading import load_entity, load_fact, load_facts, load_for_removal, load_for_reopening
from app.domain.model.errors import NotFound
from app.domain.model.scope import Scope
from app.domain.rules import erasure
from app.store.graph.groups import Groups
from app.store.records import episodes, facts
from app.store.redis import aof_rewrite
from app.store.write.commit import Committer, Plan


class Eraser:
    def __init__(self, groups: Groups, committer: Committer) -> None:
        self._groups = groups
        self._committer = committer
        # Each is entered around a group's deletion, to put it on record.
        self.group_witnesses: list[Callable[[Scope], AbstractAsyncContextManager[None]]] = []
        # Called when a group is deleted, for what is kept outside its graph.
        self.group_cleaners: list[Callable[[Scope], Awaitable[None]]] = []

    async def delete_fact(self, scope: Scope, uuid: str, reason: str | None, *, reopen: bool) -> None:
        async def planner(plan: Plan) -> None:
            await load_fact(plan, uuid)
            await _remove_facts(plan, [uuid], reason, reopen)

        await self._committer.change(scope, planner, about="fact")

    async def delete_entity(self, scope: Scope, uuid: str, reason: str | None, *, reopen: bool) -> None:
        async def planner(plan: Plan) -> None:
            await load_entity(plan, uuid)
            touching = await load_facts(plan, await facts.tracked_touching(plan.graph, [uuid]))
            await _remove_facts(plan, touching, reason, reopen)

        await self._committer.change(scope, planner, about="entity")

    async def delete_episode(self, scope: Scope, uuid: str, reason: str | None, *, reopen: bool) -> None:
        async def planner(plan: Plan) -> None:
            plan.draft.reason = reason
            await remove_episode(plan, uuid, reopen=reopen)

        await self._committer.change(scope, planner, about="episode")

    async def delete_group(self, scope: Scope) -> None:
        if graph := await self._groups.open(scope):
            highest = await facts.highest_authority(graph, above=scope.credential.actor.max_source.rank)
            scope.credential.actor.require_authority(highest, "Deleting this group's facts")
        async with AsyncExitStack() as witnessed, aof_rewrite.noted(self._groups.connection):
            for witness in self.group_witnesses:
                await witnessed.enter_async_context(witness(scope))
            # Before, in case we die in between; after, for what arrived meanwhile.
            await self._clean_up(scope)
            await self._groups.delete(scope)
            await self._clean_up(scope)

    async def _clean_up(self, scope: Scope) -> None:
        for clean in self.group_cleaners:
            await clean(scope)


async def remove_episode(plan: Plan, uuid: str, *, reopen: bool) -> None:
    found = await episodes.by_uuid(plan.graph, [uuid])
    if not found:
        raise NotFound.of("episode")
    if not found[0].fact_uuids:  # It may still be waiting to assert its source.
        plan.draft.actor.require_authority(found[0].source.rank, "Removing this episode")
    await load_for_removal(plan, found[0], reopen=reopen)
    erasure.remove_episode(plan.draft, found[0], reopen=reopen)


async def _remove_facts(plan: Plan, uuids: list[str], reason: str | None, reopen: bool) -> None:
    plan.draft.reason = reason
    if reopen:
        await load_for_reopening(plan, uuids)
    erasure.remove_facts(plan.draft, uuids, reopen=reopen)
