"""This module keeps entities in line with the group's ontology, within the commit that changes them.

An entity is *mentioned* while some episode other than the ontology's own supports one of its facts. A link
is a fact while one of its endpoints is mentioned. So its other endpoint brings in nothing more, and the
ontology keeps nothing alive by itself.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from app.curation.loading import load_facts
from app.domain.model.authority import Source
from app.domain.model.ontology import Link
from app.domain.model.proposal import ProposedEntity, ProposedFact
from app.domain.model.records import Entity, EntityRef, Episode
from app.domain.model.scope import Actor
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules import erasure
from app.domain.rules.assertion import Assertion, assert_fact
from app.domain.rules.draft import Draft
from app.domain.rules.identity import resolve_entity
from app.organising.active_ontologies import ActiveOntologies, ActiveOntology
from app.organising.ontology_index import OntologyIndex
from app.store.records import entities, facts
from app.store.write import ontologies
from app.store.write.commit import Plan

_ONTOLOGY = Actor("ontology", None, Source.APPLICATION)


class Enrichment:
    def __init__(self, active: ActiveOntologies) -> None:
        self._active = active

    async def before_commit(self, plan: Plan) -> None:
        if (ontology := await self._active.of(plan.graph)) is None:
            return
        draft = plan.draft
        if ontology.episode_uuids:
            await _follow_mentions(plan, ontology)
        for edit in draft.entities.edits():
            if edit.after is not None:
                draft.put_entity(ontology.index.enriched(edit.after))

    async def after_commit(self, plan: Plan) -> None:
        pass


async def _follow_mentions(plan: Plan, ontology: ActiveOntology) -> None:
    draft = plan.draft
    gaining, losing = set[str](), set[str]()
    for edit in draft.facts.edits():
        before, after = (_mentioned_by(fact, ontology) for fact in (edit.before, edit.after))
        gaining |= after - before
        losing |= before - after
    draft.load_entities(
        await entities.by_uuid(plan.graph, (u for u in gaining if not draft.entities.knows(u)))
    )
    linked = [e for uuid, e in draft.entities.current.items() if uuid in gaining and ontology.index.links(e)]
    # One that gains a name by a merge may gain links with it.
    known = (
        e.uuid for e in linked if (old := draft.entities.stored.get(e.uuid)) and old.aliases == e.aliases
    )
    already = await ontologies.mentioned(plan.graph, known, ontology.all_episode_uuids, ())
    await state_links(plan, ontology, [entity for entity in linked if entity.uuid not in already])
    if orphans := losing - await _mentioned_after(plan, ontology, losing):
        await _take_back_links(plan, ontology, orphans)


def _mentioned_by(fact: TrackedFact | None, ontology: ActiveOntology) -> frozenset[str]:
    if fact is None or ontology.all_episode_uuids.issuperset(fact.episode_uuids):
        return frozenset()
    return fact.endpoint_uuids


async def _mentioned_after(plan: Plan, ontology: ActiveOntology, uuids: set[str]) -> set[str]:
    """Those of the entities that are mentioned once the draft is committed."""
    drafted = plan.draft.facts
    in_draft = {uuid for fact in drafted.current.values() for uuid in _mentioned_by(fact, ontology)}
    stored = await ontologies.mentioned(
        plan.graph, uuids - in_draft, ontology.all_episode_uuids, drafted.stored
    )
    return (uuids & in_draft) | stored


async def _take_back_links(plan: Plan, ontology: ActiveOntology, orphans: set[str]) -> None:
    """A link that someone approved stays."""
    draft = plan.draft
    await load_facts(plan, await ontologies.facts_of(plan.graph, orphans, ontology.episode_uuids))
    exposed = [
        fact for fact in draft.facts.current.values() if fact.endpoint_uuids & orphans and not fact.approved
    ]
    held = await _mentioned_after(
        plan, ontology, {u for fact in exposed for u in fact.endpoint_uuids} - orphans
    )
    with _on_its_own_authority(draft):
        erasure.remove_facts(
            draft, [fact.uuid for fact in exposed if not fact.endpoint_uuids & held], reopen=False
        )


async def state_links(plan: Plan, ontology: ActiveOntology, mentioned: Sequence[Entity]) -> None:
    """Asserts the links of these entities, which the draft holds, unless they are facts already."""
    draft, index = plan.draft, ontology.index
    wanted = [(entity, link) for entity in mentioned for link in index.links(entity)]
    evidence = await _evidence(plan, ontology, (link for _, link in wanted))
    wanted = [(entity, link) for entity, link in wanted if link in evidence]
    endpoints = {concept for _, link in wanted for concept in (link.subject, link.object)}
    draft.load_entities(
        await entities.named(plan.graph, {name for c in endpoints for name in index.names_for(c)})
    )
    assertions = [_assertion(draft, index, entity, link, evidence[link]) for entity, link in wanted]
    stored = draft.entities.stored.keys()
    repeatable = (a.identity for a in assertions if stored >= {a.subject.uuid, a.object.uuid})
    await load_facts(plan, await facts.tracked_with_identity(plan.graph, repeatable))
    with _on_its_own_authority(draft):
        for assertion in assertions:
            same = draft.facts_with_identity(assertion.identity)
            if not any(assertion.episode.uuid in fact.episode_uuids for fact in same):
                assert_fact(draft, assertion)


async def _evidence(plan: Plan, ontology: ActiveOntology, links: Iterable[Link]) -> dict[Link, Episode]:
    """Each link's episode, without its content. A link whose episode was deleted has none."""
    of_part = dict(enumerate(ontology.episode_uuids))
    uuids = {link: of_part.get(ontology.index.passages[link].part, "") for link in links}
    stored = await ontologies.episode_headers(
        plan.graph, set(uuids.values()) - plan.draft.removed_episodes.keys()
    )
    return {link: stored[uuid] for link, uuid in uuids.items() if uuid in stored}


def _assertion(draft: Draft, index: OntologyIndex, entity: Entity, link: Link, episode: Episode) -> Assertion:
    matched = index.matches(entity)
    subject, object_ = (
        entity.ref if concept in matched else _entity_for(draft, index.names_for(concept))
        for concept in (link.subject, link.object)
    )
    _, start, end = index.passages[link]
    proposed = ProposedFact(
        text=link.text,
        subject=ProposedEntity(subject.name),
        relation=link.relation,
        object=ProposedEntity(object_.name),
        start=start,
        end=end,
    )
    return Assertion(episode, proposed, subject, object_, None)


def _entity_for(draft: Draft, names: Sequence[str]) -> EntityRef:
    known = next(filter(None, map(draft.entity_named, names)), None)
    return resolve_entity(draft, ProposedEntity(names[0])) if known is None else known.ref


@contextmanager
def _on_its_own_authority(draft: Draft) -> Iterator[None]:
    """Whoever uploaded the ontology had this authority. Whoever mentions one of its names need not."""
    actor, reason = draft.actor, draft.reason
    draft.actor, draft.reason = _ONTOLOGY, None
    try:
        yield
    finally:
        draft.actor, draft.reason = actor, reason
