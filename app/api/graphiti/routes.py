"""These routes have the paths and shapes of Graphiti's. The OpenAPI document leaves them out."""

import asyncio
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query

from app.answers.graph_search import GraphSearch
from app.api.graphiti.groups import in_any_group, scope_of, scopes_of
from app.api.graphiti.schemas import (
    AddEntityNode,
    AddMessages,
    EntityNode,
    Episode,
    Fact,
    Facts,
    GetMemory,
    Result,
    Search,
)
from app.api.guards import Administrator, Reader, Writer
from app.api.large_bodies import LargeBodyRoute
from app.api.schemas.episodes import to_submissions
from app.api.schemas.graph_search import GraphSearchInput
from app.api.uses import PathUuid, UsesEraser, UsesIntake, UsesRecordReader, service
from app.domain.model.errors import NotFound
from app.domain.model.filters import ListFilter
from app.domain.model.scope import Permission, Scope
from app.store.redis.capacity import using_reserve

PREFIX = "/graphiti/"
router = APIRouter(prefix=PREFIX.rstrip("/"), include_in_schema=False, route_class=LargeBodyRoute)

_UsesSearch = Annotated[GraphSearch, service(GraphSearch)]
_MAX_FACTS = 50
_MAX_EPISODES = 10_000


@router.get("/healthcheck")
async def healthcheck() -> dict[str, str]:
    return {"status": "healthy"}


@router.post("/messages", status_code=202)
async def add_messages(body: AddMessages, caller: Writer, intake: UsesIntake) -> Result:
    scope = scope_of(caller, Permission.WRITE, body.group_id)
    if submissions := await asyncio.to_thread(lambda: to_submissions(scope, body.to_episodes())):
        await intake.submit(scope, submissions)
    return Result(message="Messages added to processing queue")


@router.post("/entity-node", status_code=201)
async def add_entity_node(body: AddEntityNode, caller: Writer, intake: UsesIntake) -> EntityNode:
    scope = scope_of(caller, Permission.WRITE, body.group_id)
    return EntityNode.of(await intake.declare_entity(scope, body.uuid, body.name, body.summary or ""))


@router.post("/search")
async def search(body: Search, caller: Reader, graph: _UsesSearch) -> Facts:
    scopes = scopes_of(caller, Permission.READ, body.named_groups)
    return await _facts(graph, scopes, body.text, body.max_facts)


@router.post("/get-memory")
async def get_memory(body: GetMemory, caller: Reader, graph: _UsesSearch) -> Facts:
    scopes = [scope_of(caller, Permission.READ, body.group_id)]
    try:
        return await _facts(graph, scopes, body.text, body.max_facts, body.center_node_uuid)
    except NotFound:  # Graphiti answers although the centre does not exist.
        return await _facts(graph, scopes, body.text, body.max_facts)


@router.get("/entity-edge/{uuid}")
async def get_entity_edge(uuid: PathUuid, caller: Reader, reader: UsesRecordReader) -> Fact:
    scopes = scopes_of(caller, Permission.READ)
    return Fact.of(await in_any_group(scopes, lambda scope: reader.fact(scope, uuid)))


@router.delete("/entity-edge/{uuid}")
async def delete_entity_edge(uuid: PathUuid, caller: Writer, eraser: UsesEraser) -> Result:
    scopes = scopes_of(caller, Permission.WRITE)
    await in_any_group(scopes, lambda scope: eraser.delete_fact(scope, uuid, None, reopen=False))
    return Result(message="Entity Edge deleted")


@router.get("/episodes/{group_id}")
async def get_episodes(
    group_id: str, last_n: Annotated[int, Query(ge=0)], caller: Reader, reader: UsesRecordReader
) -> list[Episode]:
    scope = scope_of(caller, Permission.READ, group_id)
    return list(map(Episode.of, await reader.latest_episodes(scope, min(last_n, _MAX_EPISODES))))


@router.delete("/episode/{uuid}")
async def delete_episode(
    uuid: PathUuid, caller: Writer, eraser: UsesEraser, reader: UsesRecordReader
) -> Result:
    async def delete(scope: Scope) -> None:
        # The uuid that a client gave a message is its episode's `external_id`.
        sent = await reader.episodes(scope, ListFilter(external_id=uuid), _MAX_EPISODES, None)
        for target in [episode.uuid for episode in sent.items] or [uuid]:
            await eraser.delete_episode(scope, target, None, reopen=False)

    await in_any_group(scopes_of(caller, Permission.WRITE), delete)
    return Result(message="Episode deleted")


@router.delete("/group/{group_id}")
async def delete_group(group_id: str, caller: Administrator, eraser: UsesEraser) -> Result:
    await eraser.delete_group(scope_of(caller, Permission.ADMIN, group_id))
    return Result(message="Group deleted")


@router.post("/clear")
async def clear(caller: Administrator, eraser: UsesEraser) -> Result:
    with using_reserve():  # Like every DELETE, it must work when the store is full.
        for scope in scopes_of(caller, Permission.ADMIN):
            await eraser.delete_group(scope)
    return Result(message="Graph cleared")


async def _facts(
    graph: GraphSearch, scopes: Sequence[Scope], text: str, limit: int, center_uuid: str | None = None
) -> Facts:
    if not text.strip() or not limit:
        return Facts(facts=[])
    asked = GraphSearchInput(query=text, limit=min(limit, _MAX_FACTS), center_node_uuid=center_uuid)
    return Facts(facts=list(map(Fact.of, (await graph.search(scopes, asked.to_request())).edges)))
