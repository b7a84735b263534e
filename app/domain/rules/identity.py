"""These rules decide which entity a proposed name stands for."""

from dataclasses import replace

from app.domain.model.proposal import ProposedEntity
from app.domain.model.records import Entity, EntityRef, new_uuid
from app.domain.rules.draft import Draft


def resolve_entity(draft: Draft, proposed: ProposedEntity) -> EntityRef:
    """Return the entity that a name stands for, and create it if there is none."""
    known = draft.entity_named(proposed.name) or draft.entities.current.get(proposed.same_as_uuid or "")
    if known is None and proposed.may_be_short:
        owners = draft.entities_shortened_to(proposed.name)
        known = owners[0] if len(owners) == 1 else None
    if known is None:
        known = draft.put_entity(
            Entity(
                uuid=new_uuid(),
                group_id=draft.group_id,
                name=proposed.name,
                created_at=draft.now,
                seq=draft.take_entity_seq(),
            )
        )
    enriched = replace(
        known,
        labels=tuple(dict.fromkeys((*known.labels, *proposed.labels))),
        ontology_labels=tuple(label for label in known.ontology_labels if label not in proposed.labels),
        summary=proposed.summary or known.summary,
        short_forms=tuple(dict.fromkeys((*known.short_forms, *proposed.short_forms))),
    )
    if enriched != known:
        draft.put_entity(enriched)
    return known.ref
