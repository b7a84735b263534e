"""This module stores a fact without repeating what Graphiti's own properties already hold.

`card` adds what readers see, and `record` adds the evidence, endings, disputes and history. Both are JSON
that leaves out every field which has its usual value. The usual values are part of the storage format.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, fields
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from app.domain.model.abridged_fact import AbridgedFact, Abridgement
from app.domain.model.authority import Source
from app.domain.model.records import Action, EntityRef, ExternalRef, Fact
from app.domain.model.tracked_fact import TrackedFact
from app.store.graph.wire import Row

type _Fields = dict[str, Any]

VIEW_COLUMNS = (
    "n.card, n.uuid, n.group_id, n.seq, n.fact, n.name, n.source_node_uuid, n.target_node_uuid,"
    " n.valid_at, n.created_at, n.episodes[0]"
)
# The same columns as one string, which the store sends sooner.
_SEPARATOR = "\x1f"
VIEW_LINE = f"string.join([{VIEW_COLUMNS.replace('n.seq', 'toString(n.seq)')}], '{_SEPARATOR}')"
_VIEW_COLUMN_COUNT = len(VIEW_COLUMNS.split(", "))
TRACKED_COLUMNS = f"n.record, {VIEW_COLUMNS}"
ABRIDGEMENT_COLUMN = "split(n.record, ']')[0]"  # An abridged record begins with that list.

_TRACKED, _ABRIDGED = TypeAdapter(TrackedFact), TypeAdapter(AbridgedFact)
_ABRIDGEMENT = "abridgement"
_IN_COLUMNS = {
    *("uuid", "group_id", "seq", "text", "relation", "subject", "object"),
    *("valid_at", "created_at", "statement_uuid"),
}
_USUAL_VIEW: _Fields = {
    **{field.name: field.default for field in fields(Fact) if field.default is not MISSING},
    "approved": False,
    "source": Source.OBSERVATION,
    "confidence": 1.0,
    "invalid_at": None,
    "expired_at": None,
    "episode_count": 1,
    "tags": (),
    "external_refs": (),
    "conflicting_fact_uuids": (),
}
# A search decodes cards for every reply, so they are not validated. JSON lacks the types of these fields.
_VIEW_TYPES: Mapping[str, Callable[[Any], object]] = {
    "source": Source,
    "external_refs": lambda refs: tuple(ExternalRef(**ref) for ref in refs),
    **dict.fromkeys(("invalid_at", "expired_at", "reference_time"), datetime.fromisoformat),
    **dict.fromkeys(("episode_uuids", "tags", "conflicting_fact_uuids", "applies_to"), tuple),
}


def dump_card(view: Fact, first_episode_uuid: str) -> str:
    usual = _usual_view(view.valid_at, first_episode_uuid)
    unusual = {
        name: own
        for name, value in usual.items()
        if (own := getattr(view, name)) != value and name not in _IN_COLUMNS
    }
    return to_json([view.source_entity.name, view.target_entity.name, view.statement_uuid, unusual]).decode()


def view_of(row: Row) -> Fact:
    """Return the fact that a row of `VIEW_COLUMNS` holds."""
    card, uuid, group_id, seq, text, relation, subject, object_, valid, created, episode_uuid = row
    subject_name, object_name, statement_uuid, unusual = from_json(card)
    valid_at = datetime.fromisoformat(valid)
    values = _usual_view(valid_at, episode_uuid)
    values.update(
        uuid=uuid,
        group_id=group_id,
        seq=seq,
        fact=text,
        relation=relation,
        source_entity=EntityRef(subject, subject_name),
        target_entity=EntityRef(object_, object_name),
        valid_at=valid_at,
        created_at=datetime.fromisoformat(created),
        statement_uuid=statement_uuid,
    )
    for name, value in unusual.items():
        values[name] = _VIEW_TYPES[name](value) if name in _VIEW_TYPES else value
    # The constructor of a frozen dataclass sets field by field, which takes longer than all of the above.
    fact = object.__new__(Fact)
    object.__setattr__(fact, "__dict__", values)
    return fact


def views_by_seq(lines: Iterable[str]) -> dict[int, Fact] | None:
    """Return the facts that values of `VIEW_LINE` hold, or None if one has the separator in its text."""
    views = {}
    for line in lines:
        row: Row = line.split(_SEPARATOR)
        if len(row) != _VIEW_COLUMN_COUNT:
            return None
        row[3] = seq = int(row[3])
        views[seq] = view_of(row)
    return views


def _usual_view(valid_at: datetime, episode_uuid: str) -> _Fields:
    return {**_USUAL_VIEW, "reference_time": valid_at, "episode_uuids": (episode_uuid,), "metadata": {}}


def dump_record(fact: TrackedFact) -> str:
    record = _TRACKED.dump_python(fact, exclude=_IN_COLUMNS, exclude_defaults=True)
    if isinstance(fact, AbridgedFact):
        record = {_ABRIDGEMENT: fact.abridgement, **record}
    if not fact.approved:
        del record["approved"]
    for part, usual in _usual_items(fact.valid_at, fact.created_at, fact.evidence[0].episode_uuid).items():
        if part in record:
            record[part] = [
                {name: value for name, value in item.items() if value != usual.get(name, MISSING)}
                for item in record[part]
            ]
    return to_json(record).decode()


def is_abridged(record: str) -> bool:
    return record.startswith(_ABRIDGEMENT, len('{"'))


def abridgement_of(stored: str) -> Abridgement | None:
    """Return what a value of `ABRIDGEMENT_COLUMN` holds, if its fact is abridged."""
    return Abridgement(*from_json(stored + "]}")[_ABRIDGEMENT]) if is_abridged(stored) else None


def tracked_of(row: Row) -> TrackedFact:
    """Return the fact that a row of `TRACKED_COLUMNS` holds."""
    stored, card, uuid, group_id, seq, text, relation, subject, object_, valid, created, episode_uuid = row
    subject_name, object_name, statement_uuid, _ = from_json(card)
    valid_at, created_at = datetime.fromisoformat(valid), datetime.fromisoformat(created)
    record = {
        "uuid": uuid,
        "group_id": group_id,
        "seq": seq,
        "text": text,
        "relation": relation,
        "subject": EntityRef(subject, subject_name),
        "object": EntityRef(object_, object_name),
        "approved": False,
        "valid_at": valid_at,
        "created_at": created_at,
        "statement_uuid": statement_uuid,
        **from_json(stored),
    }
    for part, usual in _usual_items(valid_at, created_at, episode_uuid).items():
        if part in record:
            record[part] = [usual | item for item in record[part]]
    return (_ABRIDGED if _ABRIDGEMENT in record else _TRACKED).validate_python(record)


def _usual_items(valid_at: datetime, created_at: datetime, episode_uuid: str) -> dict[str, _Fields]:
    """Return the evidence and the version that a fact has when it has just been observed."""
    return {
        "evidence": {
            "episode_uuid": episode_uuid,
            "source": Source.OBSERVATION,
            "confidence": 1.0,
            "reference_time": valid_at,
            "recorded_at": created_at,
        },
        "history": {
            "at": created_at,
            "action": Action.CREATED,
            "approved": False,
            "rival_uuids": (),
            **dict.fromkeys(("user_id", "reason", "invalid_at", "expired_at")),
        },
    }
