"""This module shows the episodes behind facts, in their own words."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from app.domain.concurrency import in_thread_if_many
from app.domain.model.authority import Source, authority_of
from app.domain.model.clock import utc_now
from app.domain.model.errors import InvalidRequest
from app.domain.model.records import Episode, Evidence, FactStatus, status_of
from app.domain.model.scope import Scope
from app.domain.model.tracked_fact import TrackedFact
from app.store.graph import lookup
from app.store.graph.client import GroupGraph
from app.store.graph.groups import Groups
from app.store.records import episode_slices, facts
from app.text.excerpts import excerpt_of, surroundings


@dataclass(frozen=True, slots=True, kw_only=True)
class Testimony:
    uuid: str
    name: str | None
    source: Source
    agent_id: str
    speaker: str | None
    source_description: str | None
    reference_time: datetime
    excerpt: str
    truncated: bool
    passage_start: int
    passage_end: int


@dataclass(frozen=True, slots=True, kw_only=True)
class FactEvidence:
    edge_uuid: str
    group_id: str
    fact: str
    approved: bool
    valid_at: datetime
    invalid_at: datetime | None
    status: FactStatus
    statement_uuid: str
    superseded_by: str | None
    outdated_by: str | None
    conflicting_fact_uuids: tuple[str, ...]
    episode_count: int
    episodes: list[Testimony]


@dataclass(frozen=True, slots=True)
class Dossier:
    evidence: list[FactEvidence]
    missing_edge_uuids: list[str]


class EvidenceReader:
    def __init__(self, groups: Groups) -> None:
        self._groups = groups

    async def open(
        self, scopes: Sequence[Scope], fact_uuids: Sequence[str], max_episodes: int, max_chars: int
    ) -> Dossier:
        """Return the evidence in request order. A uuid that is in several groups has an entry for each."""
        graphs = await self._groups.open_all(scopes)
        order = {uuid: number for number, uuid in enumerate(dict.fromkeys(fact_uuids))}
        found: list[FactEvidence] = []
        for graph in graphs:
            found += await _evidence(
                graph, await facts.tracked_by_uuid(graph, order), max_episodes, max_chars
            )
        known = {item.edge_uuid for item in found}
        missing = [uuid for uuid in order if uuid not in known]
        for graph in graphs:
            await _refuse_other_records(graph, missing, fact_uuids)
        return Dossier(sorted(found, key=lambda item: order[item.edge_uuid]), missing)


async def _refuse_other_records(graph: GroupGraph, missing: Sequence[str], asked: Sequence[str]) -> None:
    for kind, what in ((lookup.ENTITIES, "an entity"), (lookup.EPISODES, "an episode")):
        if others := await lookup.stored_uuids(graph, kind, missing):
            raise InvalidRequest(
                f"edge_uuids[{asked.index(others[0])}] is the uuid of {what}, and fact uuids are wanted. "
                "Take them from the facts that search or expand returns."
            )


async def _evidence(
    graph: GroupGraph, tracked: Sequence[TrackedFact], max_episodes: int, max_chars: int
) -> list[FactEvidence]:
    def part(item: Evidence) -> tuple[str, range]:
        return item.episode_uuid, surroundings(item.start, max_chars)

    chosen = await in_thread_if_many(
        sum(len(fact.evidence) for fact in tracked),
        lambda: {fact.uuid: _strongest_first(fact)[:max_episodes] for fact in tracked},
    )
    episodes = await episode_slices.sliced(graph, (part(item) for items in chosen.values() for item in items))
    return [
        FactEvidence(
            edge_uuid=fact.uuid,
            group_id=graph.group_id,
            fact=fact.text,
            approved=fact.approved,
            valid_at=fact.valid_at,
            invalid_at=fact.invalid_at,
            status=status_of(fact.valid_at, fact.invalid_at, utc_now()),
            statement_uuid=fact.statement_uuid,
            superseded_by=fact.superseded_by,
            outdated_by=fact.outdated_by,
            conflicting_fact_uuids=fact.rival_uuids,
            episode_count=fact.episode_count,
            episodes=[
                _testimony(episodes[part(item)], item, max_chars)
                for item in chosen[fact.uuid]
                if part(item) in episodes
            ],
        )
        for fact in tracked
    ]


def _strongest_first(fact: TrackedFact) -> list[Evidence]:
    """Return one for each episode: what a reviewer saw first, then by authority, then the newest."""
    vouched = set(fact.vouched_evidence)

    def strength(item: Evidence) -> tuple[bool, int, datetime, datetime]:
        standing_rule = fact.approved and item.source is Source.APPROVED_RULE
        return (
            item in vouched,
            authority_of(item.source, standing_rule),
            item.reference_time,
            item.recorded_at,
        )

    by_episode: dict[str, Evidence] = {}
    for item in sorted(fact.evidence, key=strength, reverse=True):
        by_episode.setdefault(item.episode_uuid, item)
    return list(by_episode.values())


def _testimony(sliced: Episode, item: Evidence, max_chars: int) -> Testimony:
    offset = surroundings(item.start, max_chars).start
    excerpt = excerpt_of(sliced.content, item.start - offset, item.end - offset, max_chars)
    return Testimony(
        uuid=sliced.uuid,
        name=sliced.name,
        source=item.source,
        agent_id=sliced.agent_id,
        speaker=sliced.speaker,
        source_description=sliced.source_description,
        reference_time=sliced.reference_time,
        excerpt=excerpt.text,
        truncated=excerpt.truncated,
        passage_start=excerpt.passage_start,
        passage_end=excerpt.passage_end,
    )
