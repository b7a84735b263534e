"""Records to graph properties and back.

Each element carries Graphiti's own properties, taken from Graphiti's record for it, and ours: its
record as JSON, and flat integers and tokens for the indexes. A fact has two: `record` with all that
is behind it, and `card`, the bounded part that readers see.
"""

from dataclasses import replace
from datetime import datetime
from enum import Enum

from graphiti_core.edges import EntityEdge
from graphiti_core.nodes import EntityNode, EpisodeType, EpisodicNode
from pydantic import BaseModel, TypeAdapter

from app.domain.model.clock import to_micros, to_seconds
from app.domain.model.jobs import Job, JobInput
from app.domain.model.proposal import Proposal, Rejection
from app.domain.model.records import Change, Entity, Episode, Fact, conflict_uuid
from app.domain.model.tracked_fact import TrackedFact
from app.store.graph import lookup_tokens
from app.store.graph.wire import Row
from app.store.traits import dump_traits
from app.text.terms import name_terms, text_terms

type Properties = dict[str, object]


class Json[T]:
    def __init__(self, record_type: type[T]) -> None:
        self._adapter = TypeAdapter(record_type)

    def dump(self, record: T) -> str:
        return self._adapter.dump_json(record, exclude_defaults=True).decode()

    def load(self, text: str) -> T:
        return self._adapter.validate_json(text)


CARD, TRACKED_FACT = Json(Fact), Json(TrackedFact)
ENTITY, EPISODE = Json(Entity), Json(Episode)
JOB, JOB_INPUT, PROPOSAL = Json(Job), Json(JobInput), Json(Proposal)
REJECTIONS = Json(tuple[Rejection, ...])

EPISODE_COLUMNS = "n.record, n.content, n.entity_edges, n.seq"
_NOT_STORED = {"attributes", "labels", "fact_embedding", "name_embedding", "episode_metadata"}


def _graphiti_properties(record: BaseModel) -> Properties:
    return {name: _primitive(value) for name, value in record.__dict__.items() if name not in _NOT_STORED}


def _primitive(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    return value.value if isinstance(value, Enum) else value


def stamp(group_id: str, created_at: datetime) -> Properties:
    """What Graphiti wants on every element, also on those that have no record."""
    return {"group_id": group_id, "created_at": created_at.isoformat()}


def fact_properties(fact: TrackedFact) -> Properties:
    """All but the vectors. A null removes a property."""
    card = fact.view()
    stock = EntityEdge(
        uuid=fact.uuid,
        group_id=fact.group_id,
        source_node_uuid=fact.subject.uuid,
        target_node_uuid=fact.object.uuid,
        created_at=fact.created_at,
        name=fact.relation,
        fact=fact.text,
        episodes=list(fact.episode_uuids),
        expired_at=fact.expired_at,
        valid_at=fact.valid_at,
        invalid_at=card.invalid_at,
        reference_time=card.reference_time,
    )
    return _graphiti_properties(stock) | {
        "seq": fact.seq,
        "approved": fact.approved,
        "card": CARD.dump(card),
        "record": TRACKED_FACT.dump(fact),
        "terms": " ".join(_fact_terms(fact)),
        "once_approved": fact.was_ever_approved or None,
        "marks": " ".join(_fact_marks(fact)),
        "place": fact.place,
        "valid_us": to_micros(fact.valid_at),
        "invalid_us": None if card.invalid_at is None else to_micros(card.invalid_at),
        "created_us": to_micros(fact.created_at),
        "changed_us": to_micros(fact.history[-1].at if fact.history else fact.created_at),
        "traits": dump_traits(fact),
    }


def _fact_terms(fact: TrackedFact) -> dict[str, None]:
    names = (fact.subject.name, fact.object.name)
    words = [*text_terms(fact.text), *(word for name in names for word in name_terms(name))]
    return dict.fromkeys([*map(lookup_tokens.term, words), *map(lookup_tokens.name_term, names)])


def _fact_marks(fact: TrackedFact) -> list[str]:
    flags = {
        lookup_tokens.ONCE_APPROVED: fact.was_ever_approved,
        lookup_tokens.DISPUTED: bool(fact.disputes),
        lookup_tokens.CHANGES_STATE: fact.change is not Change.NONE,
    }
    return [
        lookup_tokens.seq(fact.seq),
        lookup_tokens.bucket(fact.seq // lookup_tokens.BUCKET_SIZE),
        lookup_tokens.tier(fact.approved),
        lookup_tokens.authority(fact.authority),
        lookup_tokens.day(to_seconds(fact.evidence[0].reference_time) // lookup_tokens.DAY_SECONDS),
        lookup_tokens.identity(fact.identity),
        lookup_tokens.subject(fact.subject.uuid),
        lookup_tokens.relation(fact.relation),
        lookup_tokens.line(fact.timeline[1]),
        *map(lookup_tokens.end, sorted(fact.end_uuids)),
        *map(lookup_tokens.episode, fact.episode_uuids),
        *map(lookup_tokens.tag, fact.tags),
        *map(lookup_tokens.session, fact.session_ids),
        *(mark for ref in fact.external_refs for mark in lookup_tokens.external_refs(ref)),
        *(lookup_tokens.ended_by(ending.by_fact) for ending in fact.endings if ending.by_fact),
        *(lookup_tokens.conflict(conflict_uuid(fact.uuid, rival)) for rival in fact.rival_uuids),
        *(mark for mark, applies in flags.items() if applies),
    ]


def entity_properties(entity: Entity) -> Properties:
    stock = EntityNode(
        uuid=entity.uuid,
        group_id=entity.group_id,
        name=entity.name,
        summary=entity.summary,
        created_at=entity.created_at,
    )
    names = (entity.name, *entity.aliases)
    terms = [
        *(lookup_tokens.term(word) for name in names for word in name_terms(name)),
        *map(lookup_tokens.name_term, names),
    ]
    entity_marks = [
        lookup_tokens.bucket(entity.seq // lookup_tokens.BUCKET_SIZE),
        *map(lookup_tokens.entity_name, names),
        *map(lookup_tokens.short_form, entity.short_forms),
        *map(lookup_tokens.tag, entity.tags),
    ]
    return _graphiti_properties(stock) | {
        "seq": entity.seq,
        "labels": entity.labels,
        "record": ENTITY.dump(entity),
        "terms": " ".join(dict.fromkeys(terms)),
        "marks": " ".join(entity_marks),
    }


def episode_properties(episode: Episode) -> Properties:
    """Without `seq` and the bucket mark, which the statement that stores it assigns."""
    stock = EpisodicNode(
        uuid=episode.uuid,
        group_id=episode.group_id,
        name=episode.name or "",
        source=EpisodeType(episode.kind.value),
        source_description=episode.source_description or "",
        content=episode.content,
        valid_at=episode.reference_time,
        created_at=episode.created_at,
        entity_edges=list(episode.fact_uuids),
    )
    episode_marks = [lookup_tokens.kind(episode.kind), *map(lookup_tokens.tag, episode.tags)]
    if episode.session_id is not None:
        episode_marks.append(lookup_tokens.session(episode.session_id))
    if episode.external_id is not None:
        episode_marks.append(lookup_tokens.external_id(episode.external_id))
    return _graphiti_properties(stock) | {
        "record": EPISODE.dump(replace(episode, content="", fact_uuids=(), seq=0)),
        "marks": " ".join(episode_marks),
    }


def numbered_episode_properties(episode: Episode) -> Properties:
    properties = episode_properties(episode)
    bucket = lookup_tokens.bucket(episode.seq // lookup_tokens.BUCKET_SIZE)
    return properties | {"seq": episode.seq, "marks": f"{properties['marks']} {bucket}"}


def episode_numbering(properties: str) -> str:
    """Cypher that does the same to `p`, for a statement that binds `seq` itself."""
    bucket = f"' {lookup_tokens.BUCKET_PREFIX}' + toString(seq / {lookup_tokens.BUCKET_SIZE})"
    return f"SET p = {properties}, p.seq = seq, p.marks = {properties}.marks + {bucket}"


def episode_of(row: Row) -> Episode:
    """From `EPISODE_COLUMNS`."""
    record, content, fact_uuids, seq = row
    return replace(EPISODE.load(record), content=content, fact_uuids=tuple(fact_uuids), seq=seq)
