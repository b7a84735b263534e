"""What people do to stored facts: approve, revoke, end, resolve and merge."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from app.domain.model.errors import InvalidRequest
from app.domain.model.records import Action, Ending, Entity
from app.domain.rules import timeline
from app.domain.rules.draft import Draft


def set_approval(draft: Draft, uuid: str, approved: bool) -> None:
    fact = draft.fact(uuid)
    if fact.approved is not approved:
        draft.record(replace(fact, approved=approved), Action.APPROVED if approved else Action.REVOKED)


def invalidate(draft: Draft, uuid: str, invalid_at: datetime | None) -> None:
    """Ends a fact. One that already ends by then stays as it is."""
    fact = draft.fact(uuid)
    draft.actor.require_authority(fact.authority, f"Ending fact {uuid}")
    if invalid_at is not None and invalid_at < fact.valid_at:
        raise InvalidRequest(f"invalid_at is before the fact's valid_at ({fact.valid_at.isoformat()}).")
    moment = invalid_at or max(draft.now, fact.valid_at)
    if fact.outlasts(moment):
        timeline.end(draft, uuid, Ending(moment), Action.INVALIDATED)


def resolve_conflict(draft: Draft, kept_uuid: str, dropped_uuid: str) -> None:
    """The dropped fact ends where the two began to overlap."""
    overlap_start = max(draft.fact(kept_uuid).valid_at, draft.fact(dropped_uuid).valid_at)
    timeline.end(draft, dropped_uuid, Ending(overlap_start, kept_uuid), Action.SUPERSEDED)


def merge_entities(draft: Draft, merged: Entity, into: Entity, fact_uuids: Sequence[str]) -> None:
    """Moves the facts to `into`, which answers to both names from now on."""
    own_labels = {
        label for each in (into, merged) for label in each.labels if label not in each.ontology_labels
    }
    ontology_labels = dict.fromkeys((*into.ontology_labels, *merged.ontology_labels))
    draft.put_entity(
        replace(
            into,
            labels=tuple(dict.fromkeys((*into.labels, *merged.labels))),
            ontology_valid=into.ontology_valid or merged.ontology_valid,
            ontology_labels=tuple(label for label in ontology_labels if label not in own_labels),
            summary=into.summary or merged.summary,
            aliases=(*into.aliases, merged.name, *merged.aliases),
            short_forms=tuple(dict.fromkeys((*into.short_forms, *merged.short_forms))),
        )
    )
    del draft.entities.current[merged.uuid]
    for uuid in fact_uuids:
        fact = draft.fact(uuid)
        subject, object_ = (into.ref if end == merged.ref else end for end in (fact.subject, fact.object))
        draft.record(replace(fact, subject=subject, object=object_), Action.MERGED)
    for uuid in fact_uuids:
        timeline.close_settled_conflicts(draft, uuid)
        timeline.settle(draft, uuid)
