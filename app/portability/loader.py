"""This module puts an export's records into a staged graph, checking each against those before it."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from app.domain.export_format import (
    CommunityEntry,
    EntityEntry,
    Entry,
    EpisodeEntry,
    FactEntry,
    Header,
    JobEntry,
    NumberedEntry,
    OntologyEntry,
    TagEntry,
)
from app.domain.model.errors import Forbidden
from app.domain.model.jobs import JobStatus
from app.domain.model.tracked_fact import TrackedFact
from app.domain.model.vectors import Vector
from app.domain.rules.draft import Draft
from app.portability import checks, lines
from app.portability.lines import refusal
from app.portability.reader import Numbered
from app.providers.embedder import Embedder
from app.store.graph import lookup
from app.store.graph.lookup import ENTITIES, EPISODES, FACTS, Kind
from app.store.graph.schema import FIRST_SEQ
from app.store.records import episodes, jobs
from app.store.transfer import foreign_attributes, snapshot
from app.store.transfer.bulk_writer import BulkWriter
from app.store.transfer.snapshot import JOBS

_KINDS = {"episode": EPISODES, "job": JOBS, "entity": ENTITIES, "fact": FACTS}
# FalkorDB numbers a graph's property names in 16 bits.
_MAX_ATTRIBUTE_NAMES = 2_000


class Loader:
    def __init__(
        self, writer: BulkWriter, header: Header, embedder: Embedder, job_kinds: Collection[str]
    ) -> None:
        self._writer = writer
        self._embedder = embedder
        self._job_kinds = job_kinds
        self._scope = writer.graph.scope
        self.reembeds = (header.embedder, header.dimension) != (embedder.name, embedder.dimension)
        self._last_seqs: dict[str, int] = {}
        self._attribute_names: set[str] = set()
        self._community_uuids: set[str] = set()
        # The line of each dispute whose other side has not come yet.
        self._unanswered: dict[tuple[str, str], int] = {}

    async def add(self, batch: Numbered[Entry]) -> None:
        """Check and store a batch of entries, which are all of one type."""
        for number, entry in batch:
            self._admit(number, entry)
        own: Numbered[Any] = [(number, self._as_ours(entry)) for number, entry in batch]
        if batch[0][1].type in _KINDS:
            await self._require_new(own)
        adders: dict[str, Callable[[Numbered[Any]], Awaitable[None]]] = {
            "episode": self._add_episodes,
            "job": self._add_jobs,
            "entity": self._add_entities,
            "fact": self._add_facts,
            "tag": self._add_tags,
            "community": self._add_communities,
            "ontology": self._add_ontology,
        }
        await adders[batch[0][1].type](own)

    async def finish(self) -> None:
        for number in self._unanswered.values():
            raise refusal(number, "`disputes` names a fact that is missing or does not name this one")
        await self._writer.finish_tags()

    def _admit(self, number: int, entry: Entry) -> None:
        for fault in checks.faults(entry):
            raise refusal(number, fault)
        credential = self._scope.credential
        credential.actor.require_authority(checks.asserted_rank(entry), f"Importing line {number}")
        if credential.user_id is not None and checks.named_users(entry) - {None, credential.user_id}:
            raise Forbidden(f"Line {number} names another user_id than the one this credential is bound to.")

    def _as_ours(self, entry: Any) -> Entry:
        """Return the entry as it is stored: in the chosen group, whichever one the file names."""
        if isinstance(entry, OntologyEntry):
            return entry
        ours: Entry = replace(entry, record=replace(entry.record, group_id=self._scope.group_id))
        if isinstance(ours, EpisodeEntry):
            return replace(ours, record=replace(ours.record, fact_uuids=()))
        if isinstance(ours, JobEntry) and ours.order is not None:
            # A job that runs later may not do more than the importer could.
            allowed = (ours.order.actor.max_source, self._scope.credential.actor.max_source)
            actor = replace(ours.order.actor, max_source=min(allowed, key=lambda source: source.rank))
            return replace(ours, order=replace(ours.order, actor=actor))
        return ours

    async def _require_new(self, batch: Numbered[NumberedEntry]) -> None:
        section, graph = batch[0][1].type, self._writer.graph
        kind = _KINDS[section]
        uuids = (entry.record.uuid for _, entry in batch)
        taken = set(await lookup.stored_uuids(graph, kind, uuids))
        for number, entry in batch:
            record = entry.record
            if record.uuid in taken:
                raise refusal(number, f"an earlier {section} has the same `uuid`")
            if not self._last_seqs.get(section, FIRST_SEQ - 1) < record.seq < kind.next_seq(graph.state):
                raise refusal(
                    number, f"`seq` must rise from 1, and stay below the header's `{kind.next_seq_field}`"
                )
            taken.add(record.uuid)
            self._last_seqs[section] = record.seq

    async def _add_episodes(self, batch: Numbered[EpisodeEntry]) -> None:
        kept = self._attributes(EPISODES, batch)
        await self._writer.add_episodes([entry for _, entry in batch], kept)

    async def _add_jobs(self, batch: Numbered[JobEntry]) -> None:
        uuids = (entry.record.episode_uuid for _, entry in batch if entry.record.episode_uuid)
        stored = {episode.uuid: episode for episode in await episodes.by_uuid(self._writer.graph, uuids)}
        for number, entry in batch:
            job = entry.record
            episode = stored.get(job.episode_uuid or "")
            if job.kind not in self._job_kinds:
                raise refusal(number, f"`kind` is not one of {', '.join(self._job_kinds)}")
            # A finished job outlives its episode.
            if episode is None and job.episode_uuid is not None and job.status is not JobStatus.DONE:
                raise refusal(number, "the job's episode is not in the file")
            if episode is not None and episode.seq != job.seq:
                raise refusal(number, "a job and its episode must have the same `seq`")
        await self._writer.add_jobs([entry for _, entry in batch], stored)

    async def _add_entities(self, batch: Numbered[EntityEntry]) -> None:
        kept = self._attributes(ENTITIES, batch)
        vectors = await self._vectors(batch, lambda entity: entity.name)
        await self._writer.add_entities([entry.record for _, entry in batch], vectors, kept)

    async def _add_facts(self, batch: Numbered[FactEntry]) -> None:
        graph = self._writer.graph
        draft = await self._writer.draft_of_facts([entry.record for _, entry in batch])
        lengths = await episodes.lengths(graph, (u for _, e in batch for u in e.record.episode_uuids))
        waiting = await jobs.unfinished_episodes(graph, lengths)
        for number, entry in batch:
            _require_references(number, entry.record, draft, lengths, waiting)
            self._pair_disputes(number, entry.record)
        kept = self._attributes(FACTS, batch)
        vectors = await self._vectors(batch, lambda fact: fact.text)
        await self._writer.add_facts(draft, vectors, kept)

    async def _add_tags(self, batch: Numbered[TagEntry]) -> None:
        await self._writer.name_tags(entry.record for _, entry in batch)

    async def _add_communities(self, batch: Numbered[CommunityEntry]) -> None:
        for number, entry in batch:
            community = entry.record
            if community.uuid in self._community_uuids:
                raise refusal(number, "an earlier community has the same `uuid`")
            if community.rank <= self._last_seqs.get("community", -1):
                raise refusal(number, "`rank` must rise from 0")
            self._community_uuids.add(community.uuid)
            self._last_seqs["community"] = community.rank
            found = await lookup.stored_uuids(self._writer.graph, ENTITIES, community.member_uuids)
            if len(found) < len(community.member_uuids):
                raise refusal(number, "`member_uuids` names an entity that is not in the file")
        vectors = await self._vectors(batch, snapshot.community_text)
        await self._writer.add_communities((entry.record for _, entry in batch), vectors)

    async def _add_ontology(self, batch: Numbered[OntologyEntry]) -> None:
        for number, entry in batch:
            if self._writer.graph.state.ontology:
                raise refusal(number, "a group has one ontology, and this is the second")
            await self._writer.add_ontology(entry.record)

    def _pair_disputes(self, number: int, fact: TrackedFact) -> None:
        for rival in fact.rival_uuids:
            if self._unanswered.pop((rival, fact.uuid), None) is None:
                self._unanswered[fact.uuid, rival] = number

    async def _vectors(self, batch: Numbered[Any], text_of: Callable[[Any], str]) -> dict[str, Vector]:
        """Return the vectors by uuid, since equal texts embedded at different times can differ slightly."""
        vectors, missing = {}, {}
        for number, entry in batch:
            if entry.vector is None or self.reembeds:
                missing[entry.record.uuid] = text_of(entry.record)
            else:
                vectors[entry.record.uuid] = lines.load_vector(number, entry.vector, self._embedder.dimension)
        return dict(zip(missing, await self._embedder.embed(list(missing.values())), strict=True)) | vectors

    def _attributes(self, kind: Kind, batch: Numbered[Any]) -> foreign_attributes.ByUuid:
        """Check the entries' foreign attributes, and return them."""
        having = [(number, entry) for number, entry in batch if entry.attributes]
        for number, entry in having:
            ours = foreign_attributes.reserved_names(kind, entry.record)
            if not all(foreign_attributes.is_name(name) and name not in ours for name in entry.attributes):
                raise refusal(number, "`attributes` has a name that is reserved or cannot be stored")
            self._attribute_names.update(entry.attributes)
            if len(self._attribute_names) > _MAX_ATTRIBUTE_NAMES:
                raise refusal(number, f"the file has over {_MAX_ATTRIBUTE_NAMES} names of attributes")
        return {entry.record.uuid: entry.attributes for _, entry in having}


def _require_references(
    number: int, fact: TrackedFact, draft: Draft, lengths: Mapping[str, int], waiting: Collection[str]
) -> None:
    for name, endpoint in (("subject", fact.subject), ("object", fact.object)):
        entity = draft.entities.current.get(endpoint.uuid)
        if entity is None or entity.ref != endpoint:
            raise refusal(number, f"no entity in the file has the uuid and name of `{name}`")
    for evidence in fact.evidence:
        if evidence.episode_uuid not in lengths or evidence.episode_uuid in waiting:
            raise refusal(number, "`evidence` names an episode that is missing, or whose job is not done")
        if not 0 <= evidence.start <= evidence.end <= lengths[evidence.episode_uuid]:
            raise refusal(number, "the `start` and `end` of its evidence are not within the episode")
