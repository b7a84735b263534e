"""Listing, reading and deleting sessions."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.domain.model.errors import NotFound
from app.domain.model.records import Page
from app.domain.model.scope import Scope
from app.domain.model.sessions import SessionSummary, Turn
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.store.keyspace.cursors import Cursors
from app.store.keyspace.sessions import Owner, TurnStore


@dataclass(frozen=True, slots=True)
class Sessions:
    groups: Groups
    turns: TurnStore
    cursors: Cursors

    async def page(
        self, scope: Scope, user_id: str | None, limit: int, cursor: str | None
    ) -> Page[SessionSummary]:
        owner = await self._owner(scope, user_id)
        request = ["sessions", scope.group_id, owner.key]
        found = await self.turns.sessions(owner)
        return await self.cursors.page(request, found, lambda session: session.session_id, limit, cursor)

    async def turns_of(self, scope: Scope, user_id: str | None, session_id: str) -> list[Turn]:
        return await self._require(await self._owner(scope, user_id), session_id, last=None)

    async def delete(self, scope: Scope, user_id: str | None, session_id: str) -> None:
        owner = await self._owner(scope, user_id)
        await self._require(owner, session_id, last=1)
        await self.turns.delete(owner, session_id)

    async def _owner(self, scope: Scope, user_id: str | None) -> Owner:
        return Owner(scope, user_id, await self.groups.open(scope))

    async def _require(self, owner: Owner, session_id: str, last: int | None) -> list[Turn]:
        if not (turns := (await self.turns.history(owner, session_id, last)).turns):
            raise NotFound("This agent and user have no session with that id in this group.")
        return turns


def session_owner(scope: Scope, user_id: str | None, graphs: Sequence[GroupGraph]) -> Owner:
    """Return the owner of the sessions in one of several groups that are read together."""
    return Owner(scope, user_id, next((graph for graph in graphs if graph.group_id == scope.group_id), None))
