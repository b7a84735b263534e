"""This planner saves an entity that a caller declares, which may have no facts yet."""

from dataclasses import replace

from app.domain.model.authority import Source
from app.domain.model.errors import Conflict
from app.domain.model.records import Entity
from app.domain.rules.draft import Edit
from app.domain.rules.entity_stats import EntityStats
from app.domain.rules.name_erasure import rename_endpoints
from app.store.records import entities, entity_stats, facts
from app.store.write.commit import Plan


async def declare_entity(plan: Plan, uuid: str, name: str, summary: str) -> Entity:
    """Create or update an entity. A name has one entity, so a known name wins over an unknown uuid."""
    draft = plan.draft
    draft.load_entities(
        [*await entities.by_uuid(plan.graph, [uuid]), *await entities.named(plan.graph, [name])]
    )
    named = draft.entity_named(name)
    entity = draft.entities.current.get(uuid) or named or await _create(plan, uuid, name)
    if entity.name != name and entity.uuid == uuid:
        if named and named.uuid != uuid:
            raise Conflict(f"The entity {named.uuid} has that name. Merge the two, or choose another name.")
        entity = await _rename(plan, entity, name)
    if summary and summary != entity.summary:
        entity = draft.put_entity(replace(entity, summary=summary))
    return entity


async def _create(plan: Plan, uuid: str, name: str) -> Entity:
    draft = plan.draft
    entity = draft.put_entity(
        Entity(
            uuid=uuid, group_id=draft.group_id, name=name, created_at=draft.now, seq=draft.take_entity_seq()
        )
    )
    draft.declared_entity_uuids.add(uuid)
    # A commit makes stats only for the endpoints of its facts.
    empty = {uuid: Edit(None, EntityStats())}
    plan.steps += entity_stats.steps(draft, empty)
    plan.group_update |= await entity_stats.histogram_update(plan.graph, empty.values())
    return entity


async def _rename(plan: Plan, entity: Entity, name: str) -> Entity:
    """Rename an entity, which takes the authority of its facts. It still answers to its old name."""
    draft = plan.draft
    touching = await facts.tracked_touching(plan.graph, [entity.uuid])
    rank = max((fact.authority for fact in touching), default=0)
    if await facts.any_rule_applies_to(plan.graph, [name, entity.name, *entity.aliases]):
        rank = Source.APPROVED_RULE.rank
    draft.actor.require_authority(rank, "Renaming this entity")
    aliases = tuple(alias for alias in (*entity.aliases, entity.name) if alias != name)
    renamed = draft.put_entity(replace(entity, name=name, aliases=aliases))
    draft.load_facts(touching)
    rename_endpoints(draft, [renamed])
    return renamed
