"""Listing a group's tags and communities."""

from app.domain.model.records import Page
from app.domain.model.scope import Scope
from app.domain.model.tags import TagUse
from app.domain.rules.communities import Community
from app.store.graph.groups import Groups
from app.store.keyspace.cursors import START, Cursors
from app.store.records import communities, tags


class Catalogue:
    def __init__(self, groups: Groups, cursors: Cursors) -> None:
        self._groups = groups
        self._cursors = cursors

    async def tags(self, scope: Scope, limit: int, cursor: str | None) -> Page[TagUse]:
        graph = await self._groups.open(scope)
        request = ["tags", scope.group_id, graph and graph.state.epoch]
        (after,) = await self._cursors.position(request, cursor, [""])
        found = [] if graph is None else await tags.page(graph, after, limit + 1)
        return await self._cursors.cut(request, found, limit, lambda tag: [tag.name])

    async def communities(self, scope: Scope, limit: int, cursor: str | None) -> Page[Community]:
        graph = await self._groups.open(scope)
        request = ["communities", scope.group_id, graph and graph.state.epoch]
        (after,) = await self._cursors.position(request, cursor, [START])
        found = [] if graph is None else await communities.page(graph, after, limit + 1)
        page = await self._cursors.cut(request, found, limit, lambda ranked: ranked[:1])
        return Page(items=[community for _, community in page.items], next_cursor=page.next_cursor)
