"""Keeps deleted text out of the turns of sessions."""

from dataclasses import dataclass

from app.domain.model.scope import Scope
from app.store.graph.groups import Groups
from app.store.keyspace.sessions import TurnStore
from app.store.write.commit import Plan


@dataclass(frozen=True, slots=True)
class TurnEraser:
    """Acts before a deletion is committed, so a process that dies at any point leaves no deleted text."""

    groups: Groups
    turns: TurnStore

    async def before_commit(self, plan: Plan) -> None:
        facts = plan.draft.facts
        removed = [*(facts.stored.keys() - facts.current.keys()), *plan.draft.removed_episodes]
        await self.turns.erase(plan.graph.scope, removed)

    async def after_commit(self, plan: Plan) -> None:
        """Nothing is left to do: the bar refuses the turns of answers that are still under way."""

    async def clean_group(self, scope: Scope) -> None:
        await self.turns.erase_group(scope, await self.groups.open(scope))
