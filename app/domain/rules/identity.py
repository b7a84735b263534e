"""These rules decide which entity a proposed name stands for. When several would fit, none is chosen."""

from dataclasses import replace

from app.domain.model.proposal import ProposedEntity
from app.domain.model.records import Entity, EntityRef, new_uuid
from app.domain.rules.draft import Draft
from app.text.given_names import pronoun_for
from app.text.names import name_key
from app.text.spellings import spelling_of

_PERSON = "Person"
_NOT_PEOPLE = frozenset({"Place", "Organization", "Team", "Service", "Technology", "Product", "Work"})


def resolve_entity(draft: Draft, proposed: ProposedEntity) -> EntityRef:
    """Return the entity that a name stands for, and create it if there is none."""
    known = _known_entity(draft, proposed) or draft.put_entity(
        Entity(
            uuid=new_uuid(),
            group_id=draft.group_id,
            name=proposed.name,
            created_at=draft.now,
            seq=draft.take_entity_seq(),
        )
    )
    if proposed.name == known.name and not (proposed.labels or proposed.short_forms or proposed.summary):
        return known.ref
    # A label read from text is a guess, and does not add to those that the entity has already.
    is_labelled = len(known.labels) > len(known.ontology_labels)
    labels = () if proposed.may_vary and is_labelled else proposed.labels
    is_new_spelling = name_key(proposed.name) not in map(name_key, _spellings(known))
    forms = (*known.short_forms, *proposed.short_forms, *([proposed.name] if is_new_spelling else ()))
    enriched = replace(
        known,
        labels=tuple(dict.fromkeys((*known.labels, *labels))),
        ontology_labels=tuple(label for label in known.ontology_labels if label not in labels),
        summary=proposed.summary or known.summary,
        short_forms=tuple(dict.fromkeys(forms)),
    )
    if enriched != known:
        draft.put_entity(enriched)
    return known.ref


def may_be_short(proposed: ProposedEntity) -> bool:
    """Return whether a name may be part of a fuller one, as "Dr Okoro" and "M. Okoro" always may."""
    if proposed.may_be_short or not proposed.may_vary:
        return proposed.may_be_short
    parts = proposed.name.split()
    return len(parts) == 2 and (bool(spelling_of(proposed.name).titles) or parts[0][1:] == ".")


def _known_entity(draft: Draft, proposed: ProposedEntity) -> Entity | None:
    named = draft.entity_named(proposed.name)
    if named and _is_namesake(proposed, named):  # In "Austin called", Austin Reed fits better than the city.
        return _shortened_entity(draft, proposed) or named
    return (
        named
        or draft.entities.current.get(proposed.same_as_uuid or "")
        or _variant_entity(draft, proposed)
        or _shortened_entity(draft, proposed)
    )


def _variant_entity(draft: Draft, proposed: ProposedEntity) -> Entity | None:
    if not proposed.may_vary:
        return None
    spelled_alike = draft.entities_spelled_like(proposed.name)
    fitting = [e for e in spelled_alike if _agrees(proposed, e) and _may_drop_parts(proposed, e)]
    if len(fitting) > 1:  # Beside Peter Lund and Peter J. Lund, "Dr Peter J. Lund" is the second.
        untitled = replace(spelling_of(proposed.name), titles=frozenset())
        fitting = [e for e in fitting if replace(spelling_of(e.name), titles=frozenset()) == untitled]
    return fitting[0] if len(fitting) == 1 else None


def _shortened_entity(draft: Draft, proposed: ProposedEntity) -> Entity | None:
    if not may_be_short(proposed):
        return None
    pronoun = pronoun_for(proposed.name) if spelling_of(proposed.name).titles else None
    fitting = [
        entity
        for entity in draft.entities_shortened_to(proposed.name)
        if _agrees(proposed, entity) and (pronoun is None or pronoun_for(entity.name) in (None, pronoun))
    ]
    return fitting[0] if len(fitting) == 1 else None


def _spellings(entity: Entity) -> tuple[str, ...]:
    return entity.name, *entity.aliases, *entity.short_forms


def _agrees(proposed: ProposedEntity, entity: Entity) -> bool:
    """Return whether the name contradicts none of the ways in which the entity has been written."""
    spelling = spelling_of(proposed.name)
    alike = [other for other in map(spelling_of, _spellings(entity)) if other.key == spelling.key]
    return bool(alike) and all(map(spelling.agrees_with, alike)) and not _is_namesake(proposed, entity)


def _may_drop_parts(proposed: ProposedEntity, entity: Entity) -> bool:
    """Return False for "Dr Pepper" and "pepper", and for "Plan B Ventures" and "Plan Ventures"."""
    one, other = spelling_of(proposed.name), spelling_of(entity.name)
    if one.titles != other.titles and (proposed.name.islower() or entity.name.islower()):
        return False
    is_person = _PERSON in (*proposed.labels, *entity.labels) or "." in proposed.name + entity.name
    return is_person or one.middle_initials == other.middle_initials


def _is_namesake(proposed: ProposedEntity, entity: Entity) -> bool:
    """Return whether one of the two is known to be a person, and the other known not to be."""
    return any(
        _PERSON in one and _PERSON not in other and not _NOT_PEOPLE.isdisjoint(other)
        for one, other in ((proposed.labels, entity.labels), (entity.labels, proposed.labels))
    )
