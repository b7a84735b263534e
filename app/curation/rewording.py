"""This module gives a statement new words, and finds where they stand in the graph."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.domain.model.proposal import ProposedEntity
from app.domain.model.records import Change, EntityRef
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules import revision
from app.domain.rules.identity import resolve_entity
from app.domain.rules.revision import Revision, Triple
from app.extraction.builtin.endpoints import guess_endpoints
from app.store.records import entities, episodes
from app.store.records.episodes import episodes_step
from app.store.write.commit import Plan
from app.text.names import MAX_NAME_CHARS, collapse_spacing

_MAX_VALUE_WORDS = 6


@dataclass(frozen=True, slots=True)
class _ProposedTriple:
    subject: EntityRef | ProposedEntity
    relation: str
    object: EntityRef | ProposedEntity
    state: str | None = None
    change: Change = Change.NONE


async def reword(plan: Plan, uuid: str, wanted: Revision) -> str:
    """Plan a successor with the revision's content, and return its uuid."""
    draft = plan.draft
    old = draft.fact(uuid)
    twins = [t for t in draft.twins(old) if t.authority == old.authority and t.invalid_at == old.invalid_at]
    episode = revision.episode_of_successor(draft, old, wanted)
    for source in await episodes.by_uuid(plan.graph, [old.main_evidence.episode_uuid]):
        if source.expires_at is not None:  # New words do not prolong what was to expire.
            episode = replace(episode, expires_at=source.expires_at, expires_approved=source.expires_approved)
    proposed = await asyncio.to_thread(_triples, [old, *twins], episode.content)
    names = {
        endpoint.name
        for t in proposed
        for endpoint in (t.subject, t.object)
        if isinstance(endpoint, ProposedEntity)
    }
    draft.load_entities(await entities.named(plan.graph, names, names))

    def resolved(endpoint: EntityRef | ProposedEntity) -> EntityRef:
        return endpoint if isinstance(endpoint, EntityRef) else resolve_entity(draft, endpoint)

    triples = (
        Triple(resolved(t.subject), t.relation, resolved(t.object), t.state, t.change) for t in proposed
    )
    plan.first_steps.append(episodes_step([episode]))
    draft.absorbed_episodes.append(episode)
    return await asyncio.to_thread(
        revision.succeed, draft, uuid, wanted, episode, list(dict.fromkeys(triples))
    )


def _triples(statement: Sequence[TrackedFact], text: str) -> list[_ProposedTriple]:
    """Carry over each triple that the new text still states. If it states none, guess one from its names."""
    subject, relation, object_ = guess_endpoints(text)
    reads_alike = relation == guess_endpoints(statement[0].text)[1]
    carried = []
    for fact in statement:
        value = _value_in_place_of(fact.object.name, fact.text, text)
        if value is not None and fact.subject != fact.object:
            opens_with_a_name = object_ != subject and value.startswith(object_.name)
            carried.append(_carried(fact, object_ if opens_with_a_name else ProposedEntity(value)))
        elif (
            reads_alike and _is_kept(fact.subject, fact.text, text) and _is_kept(fact.object, fact.text, text)
        ):
            carried.append(_carried(fact, fact.object))
    return carried or [_ProposedTriple(subject, relation, object_)]


def _carried(fact: TrackedFact, object_: EntityRef | ProposedEntity) -> _ProposedTriple:
    return _ProposedTriple(fact.subject, fact.relation, object_, fact.state, fact.change)


def _is_kept(entity: EntityRef, old_text: str, new_text: str) -> bool:
    """Return whether the new text names the entity, or has dropped none of the words of its name."""
    old, new = old_text.casefold(), new_text.casefold()
    return all(word in new for word in entity.name.casefold().split() if word in old)


def _value_in_place_of(name: str, old_text: str, new_text: str) -> str | None:
    """Return the few words that replace `name`, if the two texts differ in nothing else."""
    before, found, after = old_text.rstrip(". ").rpartition(name)
    new_text = new_text.rstrip(". ")
    if not (found and before and new_text.startswith(before) and new_text.endswith(after)):
        return None
    value = collapse_spacing(new_text[len(before) : len(new_text) - len(after)])
    is_a_name = 0 < len(value.split()) <= _MAX_VALUE_WORDS and len(value) <= MAX_NAME_CHARS
    return value if is_a_name and name not in value else None
