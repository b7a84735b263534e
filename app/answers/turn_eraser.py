"""Keeps deleted text out of the turns of sessions."""

from dataclasses import dataclass

from app.access.scopes import service_scope
from app.domain.model.scope import Scope
from app.domain.rules.draft import Draft
from app.store.graph.groups import Groups
from app.store.keyspace.borrowers import Borrowers
from app.store.keyspace.sessions import TurnStore
from app.store.write.commit import Plan


@dataclass(frozen=True, slots=True)
class TurnEraser:
    """Acts before a deletion is committed, so a process that dies at any point leaves no deleted text."""

    groups: Groups
    turns: TurnStore
    borrowers: Borrowers

    async def before_commit(self, plan: Plan) -> None:
        if removed := await plan.compute(_removed_sources):
            await self.turns.erase(plan.graph.scope, removed)
            await self._erase_borrowed(plan.graph.scope, removed)

    async def after_commit(self, plan: Plan) -> None:
        """Nothing is left to do: the bar refuses the turns of answers that are still under way."""

    async def clean_group(self, scope: Scope) -> None:
        graph = await self.groups.open(scope)
        await self.turns.erase_group(scope, graph)
        if graph is not None:
            await self._erase_borrowed(scope, [graph.state.epoch])
        else:  # The group is gone, and lends no more.
            await self.borrowers.forget(scope)

    async def _erase_borrowed(self, scope: Scope, sources: list[str]) -> None:
        for group_id in await self.borrowers.of(scope):
            await self.turns.erase(service_scope(group_id), sources)


def _removed_sources(draft: Draft) -> list[str]:
    # Erasing a name rewords the facts that had borrowed it.
    changed = (
        e.before.uuid
        for e in draft.facts.edits()
        if e.before and (not e.after or e.after.text != e.before.text)
    )
    return [*changed, *draft.removed_episodes]
