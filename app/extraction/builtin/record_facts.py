"""This module makes a few compact facts of each record, and one of each piece of code."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from app.domain.model.proposal import ProposedEntity, ProposedFact
from app.domain.model.vocabulary import Vocabulary
from app.extraction.blocks.block import Field, RecordBlock, TextBlock, marked
from app.extraction.blocks.fields import is_name_sized, is_status
from app.extraction.blocks.wording import ID, RECORD_STATE, fields_text, labelled
from app.extraction.builtin.endpoints import names_in
from app.extraction.builtin.relations import relation_from
from app.extraction.builtin.subjects import entity_called, speaker_of
from app.extraction.names.labels import label_of_noun
from app.text.dates import named_period
from app.text.excerpts import shortened
from app.text.lexicon import FIXED_TAGS, listed_tag
from app.text.listings import words
from app.text.names import DEFAULT_RELATION, name_key

_MAX_FIELDS_PER_FACT = 8
_MAX_FIELD_CHARS_PER_FACT = 280
_MAX_LINKS_PER_FACT = 6
_MAX_LABEL_CHARS = 200
_MAX_REFERENCES = 3
_MAX_NAME_WORDS = 4
# Under these keys stands a description, which may hold names but is none.
_DESCRIPTIONS = words(
    "subject summary title issue reason message description note notes comment text error action"
)
_HEADLINES = words("subject summary title issue")
# Under these keys stands a category, which would join every record that has it.
_CATEGORIES = words(
    "type kind category priority severity level tier currency method terms unit tool code role"
)
# These name whoever has the record at the moment, which changes while its status may not.
_HOLDERS = words("assignee owner manager by to agent handler")


def record_facts(record: RecordBlock, now: datetime, vocabulary: Vocabulary) -> Iterator[ProposedFact]:
    """Yield the record's facts. A status stands alone, so that it can end while the other fields hold."""
    subject = _subject(record, vocabulary)
    targets = {field: _targets(field, vocabulary) for field in record.fields}
    statuses = [field for field in record.fields if record.has_identity and is_status(field)]
    groups = [
        *_grouped([field for field in record.fields if field not in statuses]),
        *([s] for s in statuses),
    ]
    references = [field for field in record.fields if _is_reference(field, targets[field])][:_MAX_REFERENCES]
    if record.label == record.context.label():
        references = []  # A document's title says enough.
    for group in groups:
        notes = [*record.notes, *(field.value for field in references if field not in group)]
        text = labelled(_label(record, notes), fields_text((field.name, field.value) for field in group))
        links = [(subject, _relation(f.name, vocabulary), target) for f in group for target in targets[f]]
        if group is groups[0]:
            links = [*_link_from_whole(record, subject, vocabulary), *links]
        links = [link for link in links if link[0].name != link[2].name][:_MAX_LINKS_PER_FACT]
        period = named_period("; ".join(field.value for field in group), now)
        for source, relation, target in links or [(subject, DEFAULT_RELATION, subject)]:
            fact = ProposedFact(
                text=text,
                subject=source,
                relation=relation,
                object=target,
                start=min(field.start for field in group),
                end=max(field.end for field in group),
                period=period,
                state=RECORD_STATE if record.has_identity and source is subject else None,
            )
            yield marked(fact, record)


def code_fact(block: TextBlock) -> ProposedFact:
    """Return a fact that keeps code findable. Its words are no names, so it links nothing."""
    context = block.context
    about = (
        entity_called(context.subject) if context.subject else speaker_of(context) or ProposedEntity("code")
    )
    text = labelled(context.label(), block.text)
    fact = ProposedFact(
        text=text, subject=about, relation="HAS_CODE", object=about, start=block.start, end=block.end
    )
    return marked(fact, block)


def _label(record: RecordBlock, notes: Sequence[str]) -> str:
    label = record.label
    if record.context.quoted and "quoting" not in label.lower():
        label = f"Quoting {label}"
    shown = ", ".join(notes).replace("(", "").replace(")", "")
    label = shortened(label, _MAX_LABEL_CHARS)
    return f"{label} ({shortened(shown, max(40, _MAX_LABEL_CHARS - len(label)))})" if shown else label


def _grouped(fields: Sequence[Field]) -> list[list[Field]]:
    groups: list[list[Field]] = []
    room = 0
    for field in fields:
        size = len(field.name) + len(field.value) + 5
        is_repeated = groups and any(other.name == field.name for other in groups[-1])
        if not groups or size > room or len(groups[-1]) == _MAX_FIELDS_PER_FACT or is_repeated:
            groups.append([])
            room = _MAX_FIELD_CHARS_PER_FACT
        groups[-1].append(field)
        room -= size
    return groups


def _subject(record: RecordBlock, vocabulary: Vocabulary) -> ProposedEntity:
    entity = _entity(record.subject, vocabulary, record.kind)
    if record.key is None:
        return entity
    # A later record that gives only the id means the same entity as one that also gave a name.
    if record.key == record.subject:
        return replace(entity, may_be_short=True)
    return replace(entity, short_forms=(*entity.short_forms, record.key), may_be_short=False)


def _entity(name: str, vocabulary: Vocabulary, noun: str = "") -> ProposedEntity:
    return entity_called(vocabulary.names.get(name_key(name), name), label_of_noun(noun) if noun else None)


def _link_from_whole(
    record: RecordBlock, subject: ProposedEntity, vocabulary: Vocabulary
) -> Iterator[tuple[ProposedEntity, str, ProposedEntity]]:
    if record.part_of:
        whole, key = record.part_of
        yield _entity(whole, vocabulary), _relation(key, vocabulary) if key else DEFAULT_RELATION, subject


def _targets(field: Field, vocabulary: Vocabulary) -> list[ProposedEntity]:
    """Return the entities that a value names. Figures, categories and statuses are none."""
    key = field.name.lower().rpartition(" ")[2]
    found: list[ProposedEntity] = []
    for value in field.items or (field.value,):
        if name_key(value) in vocabulary.names:
            found.append(_entity(value, vocabulary))
        elif key in _CATEGORIES or is_status(field) or not any(map(str.isalpha, value)):
            continue
        elif ID.fullmatch(value) or (key not in _DESCRIPTIONS and _looks_like_a_name(value)):
            found.append(_entity(value, vocabulary, key))
        else:
            found += names_in(value)
    return found


def _looks_like_a_name(value: str) -> bool:
    parts = value.split()
    if not value[0].isupper() or value.isupper() or len(parts) > _MAX_NAME_WORDS or "," in value:
        return False
    if any(part.lower() in FIXED_TAGS or part[0].isdigit() for part in parts):
        return False
    return (len(parts) > 1 and listed_tag(parts[0].lower()) in (None, "NNP")) or (
        value.istitle() and len(parts) > 1
    )


def _is_reference(field: Field, targets: Sequence[ProposedEntity]) -> bool:
    """Tell whether a field says which record this is, so that the facts without the field should show it."""
    key = field.name.lower().rpartition(" ")[2]
    return key in _HEADLINES or (bool(targets) and is_name_sized(field.value) and key not in _HOLDERS)


def _relation(name: str, vocabulary: Vocabulary) -> str:
    if known := vocabulary.relations.get(name_key(name)):
        return known
    parts = name.lower().split() or ["value"]
    is_verbal = listed_tag(parts[0]) == "VBZ" or FIXED_TAGS.get(parts[-1]) in ("IN", "TO")
    return relation_from(" ".join(parts if is_verbal else ["has", *parts]))
