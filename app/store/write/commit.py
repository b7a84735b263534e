"""This module changes a group's graph: it plans on a revision, and commits if that still stands."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol, Self
from weakref import WeakValueDictionary

from app.domain.concurrency import in_thread_if_many
from app.domain.model.clock import utc_now
from app.domain.model.errors import NotFound
from app.domain.model.records import Entity
from app.domain.model.scope import Scope
from app.domain.model.tracked_fact import TrackedFact
from app.domain.model.vectors import EmbedderIdentity, Vector
from app.domain.rules import erasure
from app.domain.rules.draft import Draft, Edit
from app.domain.rules.entity_stats import EntityStats
from app.store.graph.client import GroupGraph
from app.store.graph.commit_log import Touched
from app.store.graph.groups import Groups
from app.store.graph.journal import run_parts
from app.store.graph.parts import parts_if_large
from app.store.graph.statement import Step, StepMissed, run_steps
from app.store.records import entities, entity_stats, jobs, tags
from app.store.redis import aof_rewrite
from app.store.redis.connection import unavailable
from app.store.write import draft_steps, episode_links
from app.store.write.draft_steps import Vectors

_MAX_REPLANS = 40
_MAX_MISSES = 3


class VectorSource(EmbedderIdentity, Protocol):
    async def embed(self, texts: Sequence[str]) -> Vector: ...


@dataclass(slots=True)
class Plan:
    """A plan holds the graph that a planner reads, and the changes that it fills in."""

    graph: GroupGraph
    draft: Draft
    # Further steps and properties of the group's node, committed with the draft.
    steps: list[Step] = field(default_factory=list)
    group_update: dict[str, object] = field(default_factory=dict)
    # These run before the draft's own steps, to store an episode that its facts cite.
    first_steps: list[Step] = field(default_factory=list)

    @classmethod
    def on(cls, graph: GroupGraph) -> Self:
        draft = Draft(
            group_id=graph.scope.group_id,
            now=utc_now(),
            actor=graph.scope.credential.actor,
            next_fact_seq=graph.state.next_fact_seq,
            next_entity_seq=graph.state.next_entity_seq,
        )
        return cls(graph, draft)

    async def compute[T](self, work: Callable[[Draft], T]) -> T:
        """Run `work` on the draft, in a thread if that is large."""
        draft = self.draft
        worksets = (draft.facts, draft.entities)
        record_count = sum(max(len(records.stored), len(records.current)) for records in worksets)
        return await in_thread_if_many(record_count, lambda: work(draft))

    async def load_entities(self, uuids: Iterable[str]) -> None:
        """Load those of the entities that the draft does not know yet."""
        found = await entities.by_uuid(self.graph, (u for u in uuids if not self.draft.entities.knows(u)))
        await in_thread_if_many(len(found), lambda: self.draft.load_entities(found))


class Observer(Protocol):
    """An observer keeps something derived, such as communities or answer history, up to date."""

    async def before_commit(self, plan: Plan) -> None:
        """Edit the draft or add steps. This runs again each time that the change is planned."""

    async def after_commit(self, plan: Plan) -> None: ...


class Committer:
    def __init__(self, groups: Groups, embedder: VectorSource) -> None:
        self._groups = groups
        self._embedder = embedder
        self.observers: list[Observer] = []
        # Spares this process's writers from racing each other. Other processes meet the guard.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def change[T](
        self,
        scope: Scope,
        planner: Callable[[Plan], Awaitable[T]],
        *,
        vectors: dict[str, Vector] | None = None,
        about: str = "record",
    ) -> T:
        """Run the planner, again if another change came first, and return what it returned.

        `vectors` holds embeddings by text that are known already. An empty group is a 404 for `about`.
        """
        vectors = {} if vectors is None else vectors
        misses = 0
        async with self._locks.setdefault(scope.group_id, asyncio.Lock()):
            for attempt in range(_MAX_REPLANS):
                plan = await self.begin(scope, about)
                try:
                    result = await planner(plan)
                    if await self._commit(plan, vectors):
                        return result
                except StepMissed:
                    misses += 1
                    if misses > _MAX_MISSES:
                        raise
                except (KeyError, NotFound):
                    # Reads are no snapshot, so a plan that raced another change may not add up.
                    if await self._groups.is_current(plan.graph):
                        raise
                await asyncio.sleep(random.uniform(0, 0.01 * attempt))
        raise unavailable("is busy with other changes to this group")

    async def begin(self, scope: Scope, about: str = "record") -> Plan:
        """Start a plan on the current revision. One that is never committed is a dry run."""
        graph = await self._groups.open(scope)
        if graph is None:
            raise NotFound.of(about)
        return Plan.on(graph)

    async def _commit(self, plan: Plan, vectors: dict[str, Vector]) -> bool:
        graph, draft = plan.graph, plan.draft
        for observer in self.observers:
            await observer.before_commit(plan)
        await plan.load_entities(await plan.compute(_edited_endpoints))
        counts = await entity_stats.recount(graph, draft, frozenset(e.uuid for e in draft.absorbed_episodes))
        await asyncio.to_thread(erasure.settle_entities, draft, counts.stats)
        stat_edits = await asyncio.to_thread(entity_stats.edits, draft, counts)
        links = await episode_links.steps(graph, draft, counts.mentions)
        new_vectors = await self._new_vectors(plan, vectors)
        # Encoding a large commit takes long enough to hold up other requests.
        steps, parts = await asyncio.to_thread(_steps, plan, links, stat_edits, *new_vectors)
        if not any(step.rows for step in steps) and not plan.group_update:
            return await self._groups.is_current(graph)
        update, touched, erases = await plan.compute(
            lambda _: (_group_update(plan), _touched(draft), _erases(draft))
        )
        update |= await entity_stats.histogram_update(graph, stat_edits.values())
        await self._groups.grow_for(graph, max(draft.next_fact_seq, draft.next_entity_seq))
        if parts is None:
            async with aof_rewrite.noted(self._groups.connection, when=erases):
                committed = await run_steps(graph, steps, update, touched)
        else:
            committed = await run_parts(graph, self._groups.redo, parts, update, touched, erases=erases)
        if committed:
            for observer in self.observers:
                await observer.after_commit(plan)
        return committed

    async def _new_vectors(self, plan: Plan, by_text: dict[str, Vector]) -> tuple[Vectors, Vectors]:
        """Return the vectors of new or reworded entities and facts. `by_text` keeps them for a retry."""
        names = await plan.compute(
            lambda draft: _reworded(draft.entities.edits(), lambda entity: entity.name)
        )
        texts = await plan.compute(lambda draft: _reworded(draft.facts.edits(), lambda fact: fact.text))
        if texts or names:
            plan.graph.require_embedder(self._embedder)
            unknown = [
                text for text in dict.fromkeys([*texts.values(), *names.values()]) if text not in by_text
            ]
            by_text.update(zip(unknown, await self._embedder.embed(unknown), strict=True))
        return (
            {uuid: by_text[name] for uuid, name in names.items()},
            {uuid: by_text[text] for uuid, text in texts.items()},
        )


def _reworded[T: (Entity, TrackedFact)](
    edits: Sequence[Edit[T]], text_of: Callable[[T], str]
) -> dict[str, str]:
    return {
        edit.after.uuid: text_of(edit.after)
        for edit in edits
        if edit.after and (edit.before is None or text_of(edit.before) != text_of(edit.after))
    }


def _edited_endpoints(draft: Draft) -> set[str]:
    return {uuid for edit in draft.facts.edits() for fact in edit.sides for uuid in fact.endpoint_uuids}


def _erases(draft: Draft) -> bool:
    return bool(draft.removed_episodes or erasure.withdrawn_facts(draft))


def _touched(draft: Draft) -> Touched:
    return Touched(
        facts=[edit.before.seq for edit in draft.facts.edits() if edit.before],
        entities=[edit.before.seq for edit in draft.entities.edits() if edit.before],
    )


def _node_labels(plan: Plan) -> list[str]:
    return draft_steps.extended_node_labels(plan.graph.state.node_labels, plan.draft.entities.edits())


def _steps(
    plan: Plan,
    links: list[Step],
    stat_edits: dict[str, Edit[EntityStats]],
    entity_vectors: Vectors,
    fact_vectors: Vectors,
) -> tuple[list[Step], list[Step] | None]:
    """Return the plan's steps, and their parts if they are too large for one statement."""
    draft = plan.draft
    steps = [
        *plan.first_steps,
        *draft_steps.entity_steps(draft.entities.edits(), entity_vectors, _node_labels(plan)),
        *draft_steps.fact_steps(draft.facts.edits(), fact_vectors),
        *links,
        *entity_stats.steps(draft, stat_edits),
        *tags.link_steps(draft),
        *plan.steps,
        *jobs.erasure_steps(draft),
        *draft_steps.removal_steps(draft),
        *tags.unused_steps(draft),
    ]
    return steps, parts_if_large(steps)


def _group_update(plan: Plan) -> dict[str, object]:
    state, draft = plan.graph.state, plan.draft
    return plan.group_update | {
        "fact_count": state.fact_count + len(draft.facts.current) - len(draft.facts.stored),
        "entity_count": state.entity_count + len(draft.entities.current) - len(draft.entities.stored),
        "next_fact_seq": draft.next_fact_seq,
        "next_entity_seq": draft.next_entity_seq,
        "node_labels": _node_labels(plan),
    }
