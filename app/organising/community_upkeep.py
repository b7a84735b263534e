"""This module rewrites a community in the same commit that deletes, ends or moves a fact behind its words."""

from collections.abc import Mapping

from app.domain.model.errors import Conflict, ProviderUnavailable
from app.domain.model.records import Fact
from app.domain.model.tracked_fact import TrackedFact
from app.domain.model.vectors import Vector
from app.domain.rules import erasure
from app.domain.rules.communities import Description, describe
from app.domain.rules.draft import Draft
from app.providers.embedder import Embedder
from app.store.records import communities, facts
from app.store.write.commit import Plan


def standing(fact: Fact | TrackedFact) -> tuple[object, ...]:
    """Return what a community's description takes from a fact. Erasing a name can change its words."""
    if isinstance(fact, Fact):
        return fact.source_entity, fact.target_entity, fact.fact, fact.invalid_at
    return fact.subject, fact.object, fact.text, fact.invalid_at


class CommunityUpkeep:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    async def before_commit(self, plan: Plan) -> None:
        changed, bereft = await plan.compute(_changed_facts), await plan.compute(_bereft_entities)
        # Asking once spares a large change a look-up for each of its records.
        if not (changed or bereft) or not await communities.any_exist(plan.graph):
            return
        revised = await _rewritten(plan, await communities.described_by(plan.graph, changed))
        revised |= dict.fromkeys(await communities.untraceable_around(plan.graph, bereft))
        if revised:
            plan.steps += communities.revision_steps(revised, await self._vectors(plan, revised))

    async def after_commit(self, plan: Plan) -> None:
        pass

    async def _vectors(self, plan: Plan, revised: Mapping[str, Description | None]) -> dict[str, Vector]:
        """Empty if the embedder cannot serve this group: a deletion must not wait for it."""
        texts = [description.text for description in revised.values() if description]
        try:
            plan.graph.require_embedder(self._embedder)
            return dict(zip(texts, await self._embedder.embed(texts), strict=True))
        except (Conflict, ProviderUnavailable):
            return {}


def _changed_facts(draft: Draft) -> list[str]:
    return [
        edit.before.uuid
        for edit in draft.facts.edits()
        if edit.before and (edit.after is None or standing(edit.before) != standing(edit.after))
    ]


def _bereft_entities(draft: Draft) -> set[str]:
    return {uuid for fact in erasure.withdrawn_facts(draft) for uuid in fact.endpoint_uuids}


async def _rewritten(plan: Plan, sources: Mapping[str, list[str]]) -> dict[str, Description | None]:
    """From the central facts that remain. None where none does."""
    drafted = plan.draft.facts
    uuids = {uuid for fact_uuids in sources.values() for uuid in fact_uuids}
    stored = await facts.by_uuid(plan.graph, (uuid for uuid in uuids if not drafted.knows(uuid)))
    remaining = {fact.uuid: fact for fact in stored}
    remaining |= {uuid: drafted.current[uuid].view() for uuid in uuids if uuid in drafted.current}
    central = {uuid: [remaining[u] for u in own if u in remaining] for uuid, own in sources.items()}
    return {uuid: describe(own, plan.draft.now) if own else None for uuid, own in central.items()}
