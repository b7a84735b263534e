"""Removing facts and episodes, and what their removal undoes.

The draft must hold the rivals of the removed facts and, to reopen, the facts that they ended
with those facts' timelines.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

from app.domain.model.authority import Source
from app.domain.model.records import Action, Episode
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules import timeline
from app.domain.rules.draft import Draft
from app.domain.rules.entity_stats import EntityStats


def remove_facts(draft: Draft, uuids: Collection[str], *, reopen: bool) -> None:
    rivals = [(uuid, rival) for uuid in uuids for rival in draft.fact(uuid).rival_uuids]
    for uuid in uuids:
        draft.remove_fact(uuid)
    for uuid, rival_uuid in rivals:
        timeline.close_conflict(draft, uuid, rival_uuid)
    if reopen:
        _reopen(draft, frozenset(uuids))


def remove_episode(draft: Draft, episode: Episode, *, reopen: bool) -> None:
    """Removes the facts that only this episode supported, and its evidence from the others."""
    draft.removed_episodes[episode.uuid] = episode
    unsupported = []
    for fact in map(draft.fact, episode.fact_uuids):
        if fact.episode_uuids == (episode.uuid,):
            unsupported.append(fact.uuid)
        else:
            _withdraw_evidence(draft, fact, episode.uuid)
    remove_facts(draft, unsupported, reopen=reopen)


def withdrawn_facts(draft: Draft) -> list[TrackedFact]:
    """The stored facts that the draft removes or takes evidence from."""
    withdrawn = []
    for edit in draft.facts.edits():
        if edit.before is not None:
            _, lost = edit.gained_and_lost(lambda fact: fact.episode_uuids)
            if lost:
                withdrawn.append(edit.before)
    return withdrawn


def _withdraw_evidence(draft: Draft, fact: TrackedFact, episode_uuid: str) -> None:
    remaining = replace(fact, evidence=tuple(e for e in fact.evidence if e.episode_uuid != episode_uuid))
    withdrawn_rank = max(e.source.rank for e in fact.evidence if e.episode_uuid == episode_uuid)
    rank = min(withdrawn_rank, fact.authority) if remaining.source is fact.source else fact.authority
    draft.actor.require_authority(rank, f"Removing evidence of fact {fact.uuid}")
    lost_its_rule = fact.source is Source.APPROVED_RULE and remaining.source is not Source.APPROVED_RULE
    approved_on_review = any(version.action is Action.APPROVED for version in fact.history)
    if lost_its_rule and not approved_on_review:
        remaining = replace(remaining, approved=False)
    draft.record(remaining, Action.EVIDENCE_REMOVED)


def _reopen(draft: Draft, removed: frozenset[str]) -> None:
    ended = [fact for fact in draft.facts.current.values() if any(e.by_fact in removed for e in fact.endings)]
    for fact in ended:
        endings = tuple(ending for ending in fact.endings if ending.by_fact not in removed)
        draft.record(
            replace(fact, endings=endings, expired_at=fact.expired_at if endings else None), Action.REOPENED
        )
    for fact in ended:
        timeline.settle_end(draft, fact.uuid)


def settle_entities(draft: Draft, tallies: Mapping[str, EntityStats]) -> None:
    """An entity lives by its facts and has their tags. Its summary may quote what was withdrawn."""
    withdrawn_from = {uuid for fact in withdrawn_facts(draft) for uuid in fact.end_uuids}
    for entity in list(draft.entities.current.values()):
        tally = tallies.get(entity.uuid)
        if tally is None and entity.uuid in draft.entities.stored:
            continue
        if tally is None or not tally.relation_count:
            del draft.entities.current[entity.uuid]
            continue
        summary = "" if entity.uuid in withdrawn_from else entity.summary
        settled = replace(entity, tags=tuple(sorted(tally.tags)), summary=summary)
        if settled != entity:
            draft.put_entity(settled)
