"""This module loads the stored entities that proposed names may stand for."""

from collections.abc import Iterable

from app.domain.model.proposal import ProposedFact
from app.domain.rules.identity import may_be_short
from app.store.records import entities
from app.store.write.commit import Plan


async def load_named_entities(plan: Plan, facts: Iterable[ProposedFact]) -> None:
    """Load into the draft each entity that has an endpoint's name, a variant of it or its short form."""
    endpoints = {endpoint for fact in facts for endpoint in (fact.subject, fact.object)}
    short_forms = {endpoint.name for endpoint in endpoints if may_be_short(endpoint)}
    names = {endpoint.name for endpoint in endpoints}
    plan.draft.load_entities(await entities.named(plan.graph, names, short_forms))
    plan.draft.load_entities(
        await entities.by_uuid(plan.graph, {e.same_as_uuid for e in endpoints if e.same_as_uuid})
    )
