"""This module turns records into graph properties, and back.

Each element carries Graphiti's own properties and ours: its record as JSON, and flat integers and tokens for
the indexes. `fact_codec` writes and reads a fact's JSON.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from pydantic import TypeAdapter

from app.domain.model.abridged_fact import AbridgedFact
from app.domain.model.clock import to_micros
from app.domain.model.jobs import Job, JobInput
from app.domain.model.proposal import Proposal, Rejection
from app.domain.model.records import Change, Entity, Episode, conflict_uuid
from app.domain.model.tracked_fact import TrackedFact
from app.store.graph import fact_codec, filter_tokens, lookup_tokens, rule_tokens
from app.store.graph.paging import EvidencePage
from app.store.graph.rank_features import FEATURES_PROPERTY, dump_features
from app.store.graph.wire import Row
from app.text.terms import name_terms, text_terms

type Properties = dict[str, object]

_QUICK_CHARS = 100_000


class Json[T]:
    def __init__(self, record_type: type[T]) -> None:
        self._adapter = TypeAdapter(record_type)

    def dump(self, record: T) -> str:
        return self._adapter.dump_json(record, exclude_defaults=True).decode()

    def load(self, text: str) -> T:
        return self._adapter.validate_json(text)

    async def load_all(self, texts: Sequence[str]) -> list[T]:
        return await decoded(self.load, texts, sum(map(len, texts)))


async def decoded[S, T](decode: Callable[[S], T], stored: Sequence[S], chars: int) -> list[T]:
    """Decode records of so many characters in all, in a thread if they would hold up the event loop."""
    if chars < _QUICK_CHARS:
        return list(map(decode, stored))
    return await asyncio.to_thread(lambda: list(map(decode, stored)))


ENTITY, EPISODE = Json(Entity), Json(Episode)
EVIDENCE_PAGE = Json(EvidencePage)
JOB, JOB_INPUT, PROPOSAL = Json(Job), Json(JobInput), Json(Proposal)
REJECTIONS = Json(tuple[Rejection, ...])

EPISODE_COLUMNS = "n.record, n.content, n.entity_edges, n.seq"


def _written(moment: datetime | None) -> str | None:
    return None if moment is None else moment.isoformat()


def stamp(group_id: str, created_at: datetime) -> Properties:
    """Return the properties that Graphiti wants on every element, even one that has no record."""
    return {"group_id": group_id, "created_at": created_at.isoformat()}


def fact_properties(fact: TrackedFact) -> Properties:
    """Return all of a fact's properties but its vectors. A null removes a property."""
    view, terms = fact.view(), _fact_terms(fact)
    return stamp(fact.group_id, fact.created_at) | {
        "uuid": fact.uuid,
        "source_node_uuid": fact.subject.uuid,
        "target_node_uuid": fact.object.uuid,
        "name": fact.relation,
        "fact": fact.text,
        "episodes": list(fact.episode_uuids),
        "expired_at": _written(fact.expired_at),
        "valid_at": _written(fact.valid_at),
        "invalid_at": _written(view.invalid_at),
        "reference_time": _written(view.reference_time),
        "seq": fact.seq,
        "approved": fact.approved,
        "card": fact_codec.dump_card(view, fact.evidence[0].episode_uuid),
        "record": fact_codec.dump_record(fact),
        "terms": " ".join(terms),
        "marks": " ".join(dict.fromkeys(_fact_tokens(fact))),
        "place": fact.place,
        "created_us": to_micros(fact.created_at),
        "invalid_us": None if view.invalid_at is None else to_micros(view.invalid_at),
        FEATURES_PROPERTY: dump_features(fact, len(terms)),
        filter_tokens.NUMBERS_PROPERTY: filter_tokens.dump_numbers(fact.vouched_evidence),
    }


def _fact_terms(fact: TrackedFact) -> dict[str, None]:
    names = (fact.subject.name, fact.object.name)
    own = map(lookup_tokens.term, text_terms(fact.text))
    return dict.fromkeys(
        [*own, *_name_terms(names[0]), *_name_terms(names[1]), *map(lookup_tokens.name_term, names)]
    )


@lru_cache(maxsize=4_096)
def _name_terms(name: str) -> tuple[str, ...]:
    return tuple(map(lookup_tokens.term, name_terms(name)))


def _fact_tokens(fact: TrackedFact) -> list[str]:
    flags = {
        lookup_tokens.DISPUTED: bool(fact.disputes),
        lookup_tokens.CHANGES_STATE: fact.change is not Change.NONE,
    }
    return [
        lookup_tokens.seq(fact.seq),
        lookup_tokens.bucket(fact.seq // lookup_tokens.BUCKET_SIZE),
        lookup_tokens.tier(fact.approved),
        lookup_tokens.authority(fact.authority),
        *lookup_tokens.identity(fact.identity),
        lookup_tokens.subject(fact.subject.uuid),
        lookup_tokens.relation(fact.relation),
        lookup_tokens.line(fact.timeline[1]),
        *map(lookup_tokens.endpoint, sorted(fact.endpoint_uuids)),
        *_support_tokens(fact),
        *map(lookup_tokens.tag, fact.tags),
        *map(lookup_tokens.session, fact.session_ids),
        *(token for ref in fact.external_refs for token in lookup_tokens.external_refs(ref)),
        *(lookup_tokens.ended_by(ending.by_fact) for ending in fact.endings if ending.by_fact),
        *(lookup_tokens.conflict(conflict_uuid(fact.uuid, rival)) for rival in fact.rival_uuids),
        *(token for token, applies in flags.items() if applies),
        *lookup_tokens.for_curation(fact),
        *rule_tokens.tokens_of(fact),
        *filter_tokens.tokens_of(fact.vouched_evidence),
    ]


def _support_tokens(fact: TrackedFact) -> list[str]:
    """Return a token for each of a fact's episodes. A paged fact is found through their lists instead."""
    if isinstance(fact, AbridgedFact):
        return [lookup_tokens.PAGED, lookup_tokens.paged_fact(fact.uuid)]
    return list(map(lookup_tokens.episode, fact.episode_uuids))


def entity_properties(entity: Entity) -> Properties:
    names = (entity.name, *entity.aliases)
    terms = [
        *(term for name in names for term in _name_terms(name)),
        *map(lookup_tokens.name_term, names),
    ]
    tokens = [
        lookup_tokens.bucket(entity.seq // lookup_tokens.BUCKET_SIZE),
        *map(lookup_tokens.entity_name, names),
        *map(lookup_tokens.short_form, entity.short_forms),
        *map(lookup_tokens.tag, entity.tags),
    ]
    return stamp(entity.group_id, entity.created_at) | {
        "uuid": entity.uuid,
        "name": entity.name,
        "summary": entity.summary,
        "seq": entity.seq,
        "labels": entity.labels,
        "record": ENTITY.dump(entity),
        "terms": " ".join(dict.fromkeys(terms)),
        "marks": " ".join(dict.fromkeys(tokens)),
    }


def episode_properties(episode: Episode) -> Properties:
    """Return an episode's properties but `seq` and its bucket, which the storing statement assigns."""
    tokens = [lookup_tokens.kind(episode.kind), *map(lookup_tokens.tag, episode.tags)]
    if episode.session_id is not None:
        tokens.append(lookup_tokens.session(episode.session_id))
    if episode.external_id is not None:
        tokens.append(lookup_tokens.external_id(episode.external_id))
    if episode.expires_at is not None:
        tokens.append(lookup_tokens.EXPIRES)
    return stamp(episode.group_id, episode.created_at) | {
        "uuid": episode.uuid,
        "name": episode.name or "",
        "source": episode.kind.value,
        "source_description": episode.source_description or "",
        "content": episode.content,
        "valid_at": _written(episode.reference_time),
        "expires_us": None if episode.expires_at is None else to_micros(episode.expires_at),
        "entity_edges": list(episode.fact_uuids),
        "record": EPISODE.dump(replace(episode, content="", fact_uuids=(), seq=0)),
        "marks": " ".join(tokens),
    }


def numbered_episode_properties(episode: Episode) -> Properties:
    properties = episode_properties(episode)
    bucket = lookup_tokens.bucket(episode.seq // lookup_tokens.BUCKET_SIZE)
    return properties | {"seq": episode.seq, "marks": f"{properties['marks']} {bucket}"}


def episode_numbering(properties: str) -> str:
    """Return Cypher that numbers the episode `p`, for a statement that binds `seq` itself."""
    bucket = f"' {lookup_tokens.BUCKET_PREFIX}' + toString(seq / {lookup_tokens.BUCKET_SIZE})"
    return f"SET p = {properties}, p.seq = seq, p.marks = {properties}.marks + {bucket}"


def episode_of(row: Row) -> Episode:
    """Return the episode that a row of `EPISODE_COLUMNS` holds."""
    record, content, fact_uuids, seq = row
    return replace(EPISODE.load(record), content=content, fact_uuids=tuple(fact_uuids), seq=seq)
