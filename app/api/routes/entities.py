"""Reading, merging and deleting entities."""

from typing import Annotated

from fastapi import APIRouter, Query

from app.api.guards import ReadScope, WriteScope
from app.api.schemas.curation import MergeInput
from app.api.schemas.records import CompletionQuery, Completions, Entity, EntityPage
from app.api.uses import (
    DeletionParameters,
    PathUuid,
    RecordParameters,
    UsesCurator,
    UsesEraser,
    UsesRecordReader,
)

router = APIRouter(prefix="/v1", tags=["entities"])


@router.get("/entities")
async def list_entities(query: RecordParameters, scope: ReadScope, reader: UsesRecordReader) -> EntityPage:
    """`tags` are the entity's own. Any other filter selects the ends of the facts that it selects."""
    return EntityPage.of(await reader.entities(scope, query.to_filter(), query.limit, query.cursor))


@router.get("/entities/completions")
async def complete_entity_names(
    query: Annotated[CompletionQuery, Query()], scope: ReadScope, reader: UsesRecordReader
) -> Completions:
    """Completes a name that someone has begun to type."""
    return Completions.of({"items": await reader.completions(scope, query.prefix, query.limit)})


@router.get("/entities/{uuid}")
async def get_entity(uuid: PathUuid, scope: ReadScope, reader: UsesRecordReader) -> Entity:
    """Reads an entity."""
    return Entity.of(await reader.entity(scope, uuid))


@router.post("/entities/{uuid}/merge")
async def merge_entity(
    uuid: PathUuid, body: MergeInput, scope: WriteScope, curator: UsesCurator, reader: UsesRecordReader
) -> Entity:
    """Moves this entity's facts to another, which then answers to both names, and returns that one."""
    merged = await curator.merge(scope, uuid, body.into, body.reason)
    return Entity.of(await reader.entity(scope, merged.uuid))


@router.delete("/entities/{uuid}", status_code=204)
async def delete_entity(
    uuid: PathUuid, query: DeletionParameters, scope: WriteScope, eraser: UsesEraser
) -> None:
    """Erases an entity and its facts, but not its episodes."""
    await eraser.delete_entity(scope, uuid, query.reason, reopen=query.reopen)
