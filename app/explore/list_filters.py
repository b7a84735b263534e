"""This module reads a list's filter as it was meant, where it could not match as it was written."""

from dataclasses import replace

from app.domain.model.errors import InvalidRequest
from app.domain.model.filters import ListFilter
from app.store.graph import lookup, lookup_tokens
from app.store.graph.client import GroupGraph
from app.store.graph.lookup import ENTITIES, EPISODES, FACTS
from app.store.records import entities
from app.text.names import tag_name

_MAX_TAGS = 100


async def as_meant(graph: GroupGraph, wanted: ListFilter) -> ListFilter:
    tags = tuple(dict.fromkeys([part for tag in wanted.tags for part in await _tags_in(graph, tag)]))
    if len(tags) > _MAX_TAGS:
        raise InvalidRequest(f"tags: a list takes at most {_MAX_TAGS}")
    entity_uuid = wanted.entity_uuid and await _entity_uuid(graph, wanted.entity_uuid)
    return replace(wanted, tags=tags, entity_uuid=entity_uuid)


async def _tags_in(graph: GroupGraph, tag: str) -> list[str]:
    """A tag may hold a comma, so `a,b` and `["a","b"]` are two tags only if the group has no such tag."""
    parts = [tag_name(name) for part in tag.strip("[]").split(",") if (name := part.strip("\"' "))]
    if not parts or not ("," in tag or tag.startswith(('["', "['"))):
        return [tag]
    query = lookup_tokens.has(lookup_tokens.tag(tag))
    for kind in (EPISODES, FACTS):
        if await lookup.page_seqs(graph, kind, query, -1, 1):
            return [tag]
    return parts


async def _entity_uuid(graph: GroupGraph, given: str) -> str:
    """Return the uuid of the entity that has this uuid, or else this name."""
    if await lookup.stored_uuids(graph, ENTITIES, [given]):
        return given
    named = await entities.named(graph, [given])
    if len(named) > 1:
        raise InvalidRequest("entity_uuid: several entities have that name, so send the uuid of one")
    return named[0].uuid if named else given
