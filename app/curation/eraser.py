"""The eraser deletes facts, entities, episodes and whole groups."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext

from app.curation.loading import (
    load_effects,
    load_entity,
    load_for_removal,
    load_named_statements,
    load_statements,
    statement_members,
)
from app.curation.preconditions import require_match
from app.curation.redaction import give_reason
from app.domain.model.authority import Source
from app.domain.model.errors import NotFound
from app.domain.model.scope import Scope
from app.domain.rules import erasure
from app.store.graph.groups import Groups
from app.store.graph.redo import ignoring_marks
from app.store.records import episodes, facts, jobs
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

    async def delete_fact(
        self, scope: Scope, uuid: str, reason: str | None, *, reopen: bool, if_match: str | None = None
    ) -> list[str]:
        """Delete a fact with its twins, and return their uuids."""

        async def planner(plan: Plan) -> list[str]:
            await load_named_statements(plan, [uuid])
            require_match(plan.draft, [uuid], if_match)
            return await _remove_statements(plan, [uuid], reason, reopen)

        return await self._committer.change(scope, planner, about="fact")

    async def delete_entity(self, scope: Scope, uuid: str, reason: str | None, *, reopen: bool) -> None:
        async def planner(plan: Plan) -> None:
            await load_entity(plan, uuid)
            touching = await load_statements(plan, await facts.tracked_touching(plan.graph, [uuid]))
            await _remove_statements(plan, touching, reason, reopen)
            if not touching:  # A declared or adopted entity may have no facts to leave with.
                del plan.draft.entities.current[uuid]

        await self._committer.change(scope, planner, about="entity")

    async def delete_episode(self, scope: Scope, uuid: str, reason: str | None, *, reopen: bool) -> None:
        async def planner(plan: Plan) -> None:
            give_reason(plan, reason)
            await remove_episode(plan, uuid, reopen=reopen)

        await self._committer.change(scope, planner, about="episode")

    async def delete_group(self, scope: Scope) -> None:
        actor = scope.credential.actor
        # No fact outranks the highest source, so its deletion need not wait for a commit to be applied.
        with ignoring_marks() if actor.max_source.rank == len(Source) - 1 else nullcontext():
            if graph := await self._groups.open(scope):
                highest = await facts.highest_authority(graph, above=actor.max_source.rank)
                highest = max(highest, await jobs.highest_waiting_rank(graph))
                actor.require_authority(highest, "Deleting this group's facts")
            await self._delete_group(scope)

    async def _delete_group(self, scope: Scope) -> None:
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
    if not found[
        0
    ].fact_uuids:  # It may still be waiting to assert its source, or those of its external facts.
        rank = max(found[0].source.rank, await jobs.highest_waiting_rank(plan.graph, uuid))
        plan.draft.actor.require_authority(rank, "Removing this episode")
    await load_for_removal(plan, found[0], reopen=reopen)
    await asyncio.to_thread(erasure.remove_episode, plan.draft, found[0], reopen=reopen)


async def _remove_statements(plan: Plan, uuids: list[str], reason: str | None, reopen: bool) -> list[str]:
    give_reason(plan, reason)
    await load_effects(plan, await plan.compute(lambda _: statement_members(plan, uuids)), reopen=reopen)
    return await asyncio.to_thread(erasure.remove_statements, plan.draft, uuids, reopen=reopen)
