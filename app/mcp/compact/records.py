"""These functions give facts and entities in the compact form. A field that is false or empty is left out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any, Protocol

from app.api.schemas.explore_replies import Profile
from app.api.schemas.records import Entity, Fact
from app.domain.model.authority import Source
from app.domain.model.exploration import Metric
from app.text.excerpts import shortened

type Json = dict[str, Any]

# No one text may take more of a reply than this part.
_TEXTS_PER_REPLY = 3


class Named(Protocol):
    uuid: str
    name: str


@dataclass(frozen=True, slots=True)
class Form:
    """A form says how one call's reply is written."""

    max_chars: int
    names_groups: bool  # Whether the call read several groups.

    @property
    def max_text_chars(self) -> int:
        return self.max_chars // _TEXTS_PER_REPLY

    def text(self, name: str, text: str) -> Json:
        is_cut = len(text) > self.max_text_chars
        return {name: shortened(text, self.max_text_chars) if is_cut else text, "truncated": is_cut}

    def group(self, group_id: str) -> Json:
        return {"group_id": group_id} if self.names_groups else {}


def present(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}


def when(moment: datetime | None) -> str | None:
    """Write a time in UTC to the minute, or only its date at midnight."""
    if moment is None:
        return None
    return moment.date().isoformat() if moment.time() == time() else f"{moment.isoformat()[:16]}Z"


def is_standing_rule(fact: Fact) -> bool:
    return fact.approved and (fact.pinned or bool(fact.applies_to))


class Statements:
    """This joins the facts of each statement. The first one's uuid stands for all, in links to them too."""

    def __init__(self, facts: Iterable[Fact], form: Form) -> None:
        self._form = form
        alike: dict[object, list[Fact]] = {}
        for fact in facts:
            # A change within one's authority can leave the facts of a statement in different states.
            key = fact.group_id, fact.statement_uuid, fact.approved, fact.invalid_at
            alike.setdefault(key, []).append(fact)
        self._twins = {(fact.group_id, fact.uuid): twins for twins in alike.values() for fact in twins}
        self.firsts = [twins[0] for twins in alike.values()]

    def first_of(self, fact: Fact) -> Fact:
        return self._twins[fact.group_id, fact.uuid][0]

    def shown(self, fact: Fact) -> Json:
        twins = self._twins[fact.group_id, fact.uuid]
        successors = self._links(fact, (twin.superseded_by for twin in twins))
        later = self._links(fact, (twin.outdated_by for twin in twins))
        rivals = self._links(fact, (uuid for twin in twins for uuid in twin.conflicting_fact_uuids))
        return present(
            {
                "uuid": fact.uuid,
                **self._form.group(fact.group_id),
                **self._form.text("fact", fact.fact),
                "status": fact.status,
                "approved": fact.approved,
                "proposed": fact.proposed,
                "pinned": fact.pinned,
                "applies_to": fact.applies_to,
                "source": None if fact.source is Source.OBSERVATION else fact.source,
                "speaker": fact.speaker,
                "valid_at": when(fact.valid_at),
                "invalid_at": when(fact.invalid_at),
                "superseded_by": next(iter(successors), None),
                "outdated_by": next(iter(later), None),
                "conflicting_fact_uuids": rivals,
            }
        )

    def _links(self, fact: Fact, uuids: Iterable[str | None]) -> list[str]:
        keys = ((fact.group_id, uuid) for uuid in uuids if uuid is not None)
        return list(dict.fromkeys(self._twins[k][0].uuid if k in self._twins else k[1] for k in keys))


class Entities:
    """This collects each entity once, with whatever the reply's parts say about it."""

    def __init__(self, form: Form) -> None:
        self._form = form
        self._by_key: dict[tuple[str, str], Json] = {}

    def add(self, group_id: str, entity: Named, **more: object) -> None:
        own = {"uuid": entity.uuid, **self._form.group(group_id), "name": entity.name}
        self._by_key.setdefault((group_id, entity.uuid), own).update(present(more))

    def add_endpoints(self, facts: Iterable[Fact], known: Sequence[Entity] = ()) -> None:
        labels = {(entity.group_id, entity.uuid): own_labels(entity) for entity in known}
        for fact in facts:
            for entity in (fact.source_entity, fact.target_entity):
                self.add(fact.group_id, entity, labels=labels.get((fact.group_id, entity.uuid)))

    def shown(self) -> list[Json]:
        return list(self._by_key.values())


def own_labels(entity: Entity) -> list[str]:
    return [label for label in entity.labels if label != "Entity"]


def metrics_of(profile: Profile | None) -> Json:
    return {} if profile is None else {metric.value: getattr(profile, metric) for metric in Metric}


def facts_and_entities(facts: Sequence[Fact], form: Form, known: Sequence[Entity] = ()) -> Json:
    statements, entities = Statements(facts, form), Entities(form)
    entities.add_endpoints(facts, known)
    return {"facts": list(map(statements.shown, statements.firsts)), "entities": entities.shown()}
