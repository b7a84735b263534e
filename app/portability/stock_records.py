"""Our records from stock Graphiti's properties. Nothing in a stock graph carries authority."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from app.domain.export_format import StoredCommunity
from app.domain.model import positions
from app.domain.model.authority import Source
from app.domain.model.jobs import ExternalFact
from app.domain.model.records import Action, Ending, Entity, Episode, EpisodeKind, Evidence, Version, new_uuid
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules.draft import Draft
from app.extraction.verbatim import propose_verbatim
from app.store.transfer.adoption import Element
from app.text.names import DEFAULT_RELATION, relation_name

_AGENT_ID = "graphiti"
_STAND_IN = "Stands in for the episode of a fact that stock Graphiti stored without one."


def _text(element: Element, name: str) -> str:
    return str(element.properties.get(name, ""))


def _moment(element: Element, name: str) -> datetime | None:
    """One that cannot be read stays among the element's attributes."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(_text(element, name))
        return moment.replace(tzinfo=UTC) if moment.tzinfo is None else moment.astimezone(UTC)
    return None


def _created_at(draft: Draft, element: Element) -> datetime:
    return _moment(element, "created_at") or draft.now


def episode(draft: Draft, element: Element, seq: int) -> Episode:
    created_at, kind = _created_at(draft, element), _text(element, "source")
    return Episode(
        uuid=element.uuid,
        group_id=draft.group_id,
        content=_text(element, "content"),
        reference_time=_moment(element, "valid_at") or created_at,
        created_at=created_at,
        name=_text(element, "name") or None,
        kind=EpisodeKind(kind) if kind in EpisodeKind else EpisodeKind.TEXT,
        source_description=_text(element, "source_description") or None,
        agent_id=_AGENT_ID,
        seq=seq,
    )


def stand_in_episode(draft: Draft, fact: Element, seq: int) -> Episode:
    """Every fact of ours has evidence."""
    created_at = _created_at(draft, fact)
    return Episode(
        uuid=new_uuid(),
        group_id=draft.group_id,
        content=_text(fact, "fact"),
        reference_time=_moment(fact, "reference_time") or _moment(fact, "valid_at") or created_at,
        created_at=created_at,
        source_description=_STAND_IN,
        agent_id=_AGENT_ID,
        seq=seq,
    )


def entity(draft: Draft, element: Element) -> Entity:
    return Entity(
        uuid=element.uuid,
        group_id=draft.group_id,
        name=_text(element, "name"),
        created_at=_created_at(draft, element),
        labels=tuple(label for label in element.extra if label != "Entity"),
        summary=_text(element, "summary"),
        seq=draft.take_entity_seq(),
    )


def community(draft: Draft, element: Element, rank: int) -> StoredCommunity:
    return StoredCommunity(
        uuid=element.uuid,
        group_id=draft.group_id,
        name=_text(element, "name"),
        summary=_text(element, "summary"),
        created_at=_created_at(draft, element),
        rank=rank,
        member_uuids=(),
    )


def cited_episodes(element: Element) -> list[str]:
    cited = element.properties.get("episodes")
    return list(dict.fromkeys(map(str, cited))) if isinstance(cited, list) else []


def fact(draft: Draft, element: Element, episodes: Sequence[Episode]) -> TrackedFact:
    """Return the fact for one of stock's edges. The draft must hold its endpoints."""
    subject, object_ = (draft.entities.current[uuid].ref for uuid in element.extra)
    text, created_at = _text(element, "fact"), _created_at(draft, element)
    expired_at = _moment(element, "expired_at")
    invalid_at = _moment(element, "invalid_at") or expired_at
    first, *later = (_evidence(text, episode, max(created_at, episode.created_at)) for episode in episodes)
    said_at = first.reference_time
    adopted = TrackedFact(
        uuid=element.uuid,
        group_id=draft.group_id,
        seq=draft.take_fact_seq(),
        text=text,
        relation=relation_name(_text(element, "name")) or DEFAULT_RELATION,
        subject=subject,
        object=object_,
        approved=False,
        valid_at=_moment(element, "valid_at") or min(said_at, invalid_at or said_at),
        created_at=created_at,
        expired_at=expired_at,
        evidence=(replace(first, recorded_at=created_at), *later),
        endings=() if invalid_at is None else (Ending(invalid_at),),
        place=positions.position_of(positions.first_position(episodes[0], None), first.start),
    )
    return replace(adopted, history=_history(adopted))


def _evidence(text: str, episode: Episode, recorded_at: datetime) -> Evidence:
    (located,) = propose_verbatim(episode, [ExternalFact(content=text, subject="", object="")]).facts
    return Evidence(
        episode_uuid=episode.uuid,
        start=located.start,
        end=located.end,
        source=Source.OBSERVATION,
        confidence=1.0,
        reference_time=episode.reference_time,
        recorded_at=recorded_at,
    )


def _history(fact: TrackedFact) -> tuple[Version, ...]:
    """Stock keeps none, but its times say when a fact was learned and when it was retired."""
    created = Version(
        at=fact.created_at,
        action=Action.CREATED,
        agent_id=_AGENT_ID,
        user_id=None,
        reason=None,
        approved=False,
        invalid_at=fact.invalid_at,
        expired_at=fact.expired_at,
        rival_uuids=(),
    )
    if fact.expired_at is None or fact.expired_at <= fact.created_at:
        return (created,)
    retired = replace(created, at=fact.expired_at, action=Action.INVALIDATED)
    return replace(created, invalid_at=None, expired_at=None), retired
