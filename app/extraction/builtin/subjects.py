"""These functions make entities of the speakers and subjects that an episode's structure names."""

from dataclasses import replace

from app.domain.model.proposal import ProposedEntity
from app.domain.model.records import Role
from app.extraction.blocks.block import Context
from app.extraction.builtin.endpoints import names_in
from app.extraction.builtin.entities import clean_name, speaker_entity

_UNREADABLE = "record"


def entity_called(name: str, label: str | None = None) -> ProposedEntity:
    """Return the entity with this whole name, and the labels and short forms that it has in a sentence."""
    name = clean_name(name) or _UNREADABLE
    is_same = (entity for entity in names_in(name) if entity.name.rstrip(".") == name.rstrip("."))
    entity = next(is_same, ProposedEntity(name))
    return replace(entity, labels=(label,)) if label and not entity.labels else entity


def speaker_of(context: Context) -> ProposedEntity | None:
    entity = speaker_entity(context.speaker or "")
    if entity is None:
        return None
    if context.role is Role.ASSISTANT:
        return ProposedEntity(entity.name)
    if context.organization and context.organization in entity.name:
        return entity_called(entity.name, "Organization")  # A mailbox such as "Acme Billing".
    if context.speaker_name == context.speaker:
        return entity
    short_forms = () if Role.named_by(entity.name) else (entity.name, *entity.short_forms)
    return replace(entity, name=clean_name(context.speaker_name or ""), short_forms=short_forms)
