"""This module loads records that lie in several groups, each from its own group's graph."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence

from app.domain.model.records import Entity, Fact
from app.store.graph.client import GroupGraph
from app.store.records import entities, facts


async def records_at[K, T](
    graphs: Sequence[GroupGraph],
    keys: Iterable[tuple[str, K]],
    load: Callable[[GroupGraph, list[K]], Awaitable[Mapping[K, T]]],
) -> list[T]:
    """Return the record of each distinct (group id, key) that exists, in order. Groups may share a key."""
    wanted = list(dict.fromkeys(keys))
    loaded = {
        graph.group_id: await load(graph, [key for group_id, key in wanted if group_id == graph.group_id])
        for graph in graphs
    }
    return [loaded[group_id][key] for group_id, key in wanted if key in loaded.get(group_id, ())]


async def facts_at(graphs: Sequence[GroupGraph], keys: Iterable[tuple[str, int]]) -> list[Fact]:
    """By group id and seq."""

    async def by_seq(graph: GroupGraph, seqs: list[int]) -> dict[int, Fact]:
        return {fact.seq: fact for fact in await facts.by_seq(graph, seqs)}

    return await records_at(graphs, keys, by_seq)


async def entities_at(graphs: Sequence[GroupGraph], keys: Iterable[tuple[str, str]]) -> list[Entity]:
    """By group id and uuid."""

    async def by_uuid(graph: GroupGraph, uuids: list[str]) -> dict[str, Entity]:
        return {entity.uuid: entity for entity in await entities.by_uuid(graph, uuids)}

    return await records_at(graphs, keys, by_uuid)


def endpoint_keys(edges: Iterable[Fact]) -> list[tuple[str, str]]:
    """Return the keys by which `entities_at` loads the distinct endpoints of these facts."""
    return list(dict.fromkeys((fact.group_id, uuid) for fact in edges for uuid in fact.endpoint_uuids))
