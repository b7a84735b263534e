"""The record reader reads a group's records, one by one or page by page."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass

from app.domain.model.errors import NotFound
from app.domain.model.filters import ListFilter
from app.domain.model.jobs import Backlog
from app.domain.model.records import Entity, Episode, Fact, Page, Version
from app.domain.model.scope import Credential, Scope, is_pattern
from app.domain.rules.ordering import approved_facts_first
from app.explore.fact_counts import MAX_COUNTED_FACTS, FactCounts, count_facts
from app.explore.list_filters import as_meant
from app.explore.summaries import with_summaries
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.store.keyspace.cursors import START, Cursors, approved_first_page
from app.store.records import entities, episodes, facts, jobs
from app.store.records.sizes import GroupSizes

type _Loader[K, T] = Callable[[GroupGraph, Iterable[K]], Awaitable[list[T]]]


@dataclass(frozen=True, slots=True)
class GroupSummary:
    group_id: str
    entity_count: int = 0
    fact_count: int = 0
    episode_count: int = 0
    pending_jobs: int = 0
    failed_jobs: int = 0
    size_bytes: int = 0


class RecordReader:
    def __init__(self, groups: Groups, cursors: Cursors) -> None:
        self._groups = groups
        self._cursors = cursors
        self._sizes = GroupSizes()

    async def summary(self, scope: Scope) -> GroupSummary:
        # Jobs first, so that "none pending" is never shown beside counts from before the last commit.
        graph = await self._groups.open(scope)
        backlog = Backlog() if graph is None else await jobs.backlog(graph)
        if (graph := await self._groups.open(scope)) is None:
            return GroupSummary(scope.group_id)
        counts = (graph.state.entity_count, graph.state.fact_count, await episodes.count(graph))
        return GroupSummary(
            scope.group_id, *counts, backlog.pending, backlog.failed, await self._sizes.of(graph)
        )

    async def group_ids(self, credential: Credential, limit: int, cursor: str | None) -> Page[str]:
        entries = {*credential.groups, *credential.read_groups}
        names = {entry for entry in entries if not is_pattern(entry)}
        if names != entries:
            names.update(filter(credential.reaches, await self._groups.group_ids()))
        return await self._cursors.page("groups", names, str, limit, cursor)

    async def fact(self, scope: Scope, uuid: str) -> Fact:
        return await self._one(scope, facts.by_uuid, uuid, "fact")

    async def entity(self, scope: Scope, uuid: str) -> Entity:
        return await self._one(scope, _summarised(entities.by_uuid), uuid, "entity")

    async def episode(self, scope: Scope, uuid: str) -> Episode:
        return await self._one(scope, episodes.by_uuid, uuid, "episode")

    async def history(self, scope: Scope, uuid: str, limit: int, cursor: str | None) -> Page[Version]:
        request = ["history", scope.group_id, uuid]
        (start,) = await self._cursors.position(request, cursor, [0])
        history = (await self._one(scope, facts.tracked_by_uuid, uuid, "fact")).history
        stop = start + limit
        following = await self._cursors.issue(request, [stop]) if stop < len(history) else None
        return Page(items=list(history[start:stop]), next_cursor=following)

    async def facts(self, scope: Scope, wanted: ListFilter, limit: int, cursor: str | None) -> Page[Fact]:
        graph = await self._groups.open(scope)
        request = ["facts", scope.group_id, graph and graph.state.epoch, wanted]
        tier, after = await self._cursors.position(request, cursor, [0, START])
        if graph is None:
            return Page()
        wanted = await as_meant(graph, wanted)
        query = await facts.filter_query(graph, wanted)

        async def fetch(approved: bool, after: int, limit: int) -> list[int]:
            return (
                await facts.page(graph, wanted, query, approved, after, limit)
                if wanted.approved in (None, approved)
                else []
            )

        seqs, following = await approved_first_page(fetch, tier, after, limit)
        return Page(
            items=approved_facts_first(await facts.by_seq(graph, seqs)),
            next_cursor=None if following is None else await self._cursors.issue(request, following),
        )

    async def fact_counts(self, scope: Scope, wanted: ListFilter) -> FactCounts:
        graph = await self._groups.open(scope)
        found = []
        if graph is not None:
            found = await facts.newest(graph, await as_meant(graph, wanted), MAX_COUNTED_FACTS + 1)
        return count_facts(found, one_per_statement=wanted.one_per_statement)

    async def completions(self, scope: Scope, prefix: str, limit: int) -> list[Entity]:
        graph = await self._groups.open(scope)
        return [] if graph is None else await entities.completing(graph, prefix, limit)

    async def entities(
        self, scope: Scope, wanted: ListFilter, limit: int, cursor: str | None
    ) -> Page[Entity]:
        return await self._page(
            scope, "entities", wanted, entities.page, _summarised(entities.by_seq), limit, cursor
        )

    async def episodes(
        self, scope: Scope, wanted: ListFilter, limit: int, cursor: str | None
    ) -> Page[Episode]:
        return await self._page(scope, "episodes", wanted, episodes.page, episodes.by_seq, limit, cursor)

    async def latest_episodes(self, scope: Scope, limit: int) -> list[Episode]:
        graph = await self._groups.open(scope)
        return [] if graph is None else await episodes.latest(graph, limit)

    async def _page[T](
        self,
        scope: Scope,
        listing: str,
        wanted: ListFilter,
        fetch: Callable[[GroupGraph, ListFilter, int, int], Awaitable[list[int]]],
        load: _Loader[int, T],
        limit: int,
        cursor: str | None,
    ) -> Page[T]:
        graph = await self._groups.open(scope)
        request = [listing, wanted, scope.group_id, graph and graph.state.epoch]
        (after,) = await self._cursors.position(request, cursor, [START])
        if graph is None:
            return Page()
        seqs = await fetch(graph, await as_meant(graph, wanted), after, limit + 1)
        page = await self._cursors.cut(request, seqs, limit, lambda seq: [seq])
        return Page(items=await load(graph, page.items), next_cursor=page.next_cursor)

    async def _one[T](self, scope: Scope, load: _Loader[str, T], uuid: str, what: str) -> T:
        graph = await self._groups.open(scope)
        found = [] if graph is None else await load(graph, [uuid])
        if not found:
            raise NotFound.of(what)
        return found[0]


def _summarised[K](load: _Loader[K, Entity]) -> _Loader[K, Entity]:
    async def load_summarised(graph: GroupGraph, keys: Iterable[K]) -> list[Entity]:
        return await with_summaries([graph], await load(graph, keys))

    return load_summarised
