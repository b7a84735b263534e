"""This module stores records that are already whole, with all that is derived from them.

No rule is applied.
"""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from app.domain.export_format import EpisodeEntry, JobEntry, StoredCommunity, StoredTag
from app.domain.model.jobs import JobInput, JobStatus, Task
from app.domain.model.ontology import StoredOntology
from app.domain.model.records import Entity, Episode
from app.domain.model.tracked_fact import TrackedFact
from app.domain.model.vectors import Vector
from app.domain.rules.draft import Draft, Edit
from app.domain.rules.entity_stats import EntityStats
from app.store.graph import lookup
from app.store.graph.client import GroupGraph
from app.store.graph.codec import EPISODE, numbered_episode_properties
from app.store.graph.lookup import ENTITIES, EPISODES, FACTS
from app.store.graph.statement import Step, run_steps
from app.store.records import entities, entity_stats, jobs, tags
from app.store.redis.connection import unavailable
from app.store.transfer import foreign_attributes, snapshot
from app.store.write import draft_steps, episode_links, ontologies
from app.store.write.commit import Plan

_TAGGING_WINDOW = 500


class BulkWriter:
    """A bulk writer is the one writer of a graph that nobody else can open yet.

    Each call is one statement.
    """

    def __init__(self, graph: GroupGraph) -> None:
        self.graph = graph

    def new_draft(self) -> Draft:
        return Plan.on(self.graph).draft

    async def commit(self, steps: Iterable[Step], update: Mapping[str, object] | None = None) -> None:
        update = dict(update or {})
        if not await run_steps(self.graph, steps, update):
            raise unavailable("lost the graph that was being filled")
        state = self.graph.state
        own = {name: value for name, value in update.items() if hasattr(state, name)}
        self.graph = replace(self.graph, state=replace(state, **own, revision=state.revision + 1))  # type: ignore[arg-type]

    async def add_episodes(
        self, entries: Sequence[EpisodeEntry], attributes: foreign_attributes.ByUuid
    ) -> None:
        rows = [numbered_episode_properties(e.record) | {"next_place": e.next_place} for e in entries]
        await self.commit(
            [Step("CREATE (p:Episodic) SET p = row", rows), *foreign_attributes.steps(EPISODES, attributes)]
        )

    async def add_jobs(self, entries: Sequence[JobEntry], episodes: Mapping[str, Episode]) -> None:
        rows = []
        for entry in entries:
            job = entry.record
            order = entry.order or JobInput(actor=self.graph.scope.credential.actor)
            task = Task(job, order, episodes.get(job.episode_uuid or ""))
            row = jobs.job_properties(task) | jobs.progress_properties(job, job.status) | {"seq": job.seq}
            rows.append(row | ({"order": None} if job.status is JobStatus.DONE else {}))
        await self.commit([Step("CREATE (j:MemoryJob) SET j = row", rows)])

    async def add_entities(
        self, records: Sequence[Entity], vectors: draft_steps.Vectors, attributes: foreign_attributes.ByUuid
    ) -> None:
        draft = self.draft_of_entities(records)
        edits = draft.entities.edits()
        labels = draft_steps.extended_node_labels(self.graph.state.node_labels, edits)
        steps = [
            *draft_steps.entity_steps(edits, vectors, labels),
            *tags.link_steps(draft),
            *foreign_attributes.steps(ENTITIES, attributes),
        ]
        await self.commit_entities(draft, steps, {"node_labels": labels})

    def draft_of_entities(self, records: Iterable[Entity]) -> Draft:
        draft = self.new_draft()
        for entity in records:
            draft.put_entity(entity)
        return draft

    async def commit_entities(
        self, draft: Draft, steps: Sequence[Step], update: Mapping[str, object]
    ) -> None:
        """Commit the draft's entities. Each starts with counts of zero, which its facts then raise."""
        zeros = entity_stats.steps(
            draft, {uuid: Edit(None, EntityStats()) for uuid in draft.entities.current}
        )
        count = self.graph.state.entity_count + len(draft.entities.current)
        await self.commit([*steps, *zeros], {**update, "entity_count": count})

    async def draft_of_facts(self, records: Sequence[TrackedFact]) -> Draft:
        """Return a draft of the facts, with those of their endpoints that are stored."""
        draft = self.new_draft()
        draft.load_entities(
            await entities.by_uuid(self.graph, (u for f in records for u in f.endpoint_uuids))
        )
        for fact in records:
            draft.put_fact(fact)
        return draft

    async def recount(self, draft: Draft) -> entity_stats.Recount:
        cited = (uuid for fact in draft.facts.current.values() for uuid in fact.episode_uuids)
        rows = await lookup.by_key(self.graph, EPISODES, "uuid", cited, "n.uuid, size(n.entity_edges)")
        return await entity_stats.recount(
            self.graph, draft, frozenset(uuid for uuid, facts in rows if not facts)
        )

    async def add_facts(
        self, draft: Draft, vectors: draft_steps.Vectors, attributes: foreign_attributes.ByUuid
    ) -> None:
        created = await asyncio.to_thread(draft_steps.fact_steps, draft.facts.edits(), vectors)
        steps = [*created, *foreign_attributes.steps(FACTS, attributes)]
        await self.commit_facts(draft, await self.recount(draft), steps, {})

    async def commit_facts(
        self, draft: Draft, counts: entity_stats.Recount, steps: Sequence[Step], update: Mapping[str, object]
    ) -> None:
        links = await episode_links.steps(self.graph, draft, counts.mentions)
        stat_steps = entity_stats.steps(draft, entity_stats.edits(draft, counts))
        count = self.graph.state.fact_count + len(draft.facts.current)
        await self.commit([*steps, *links, *stat_steps], {**update, "fact_count": count})

    async def name_tags(self, records: Iterable[StoredTag]) -> None:
        await self.commit([snapshot.tag_naming_step(records)])

    async def add_communities(
        self, records: Iterable[StoredCommunity], vectors: Mapping[str, Vector]
    ) -> None:
        await self.commit(snapshot.community_creation_steps(records, vectors))

    async def add_ontology(self, record: StoredOntology) -> None:
        plan = Plan.on(self.graph)
        ontologies.save(plan, record)
        await self.commit(plan.steps, plan.group_update)

    async def finish_tags(self) -> None:
        """Link the episodes to their tags, and remove the tags that nothing carries."""
        await self._link_episode_tags()
        await self.commit([snapshot.UNUSED_TAGS_STEP])

    async def _link_episode_tags(self) -> None:
        """Link the episodes to their tags. An unfinished job links its own episode when it is done."""
        async for rows in lookup.scan(self.graph, EPISODES, "n.record", window=_TAGGING_WINDOW):
            tagged = [episode for (record,) in rows if (episode := EPISODE.load(record)).tags]
            waiting = await jobs.unfinished_episodes(self.graph, (episode.uuid for episode in tagged))
            draft = self.new_draft()
            draft.absorbed_episodes += [episode for episode in tagged if episode.uuid not in waiting]
            if draft.absorbed_episodes:
                await self.commit(tags.link_steps(draft))
