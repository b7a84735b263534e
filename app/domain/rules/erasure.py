"""These rules remove facts and episodes, and undo what the removed facts did to others.

The draft must hold the rivals of the removed facts, the facts that they ended or outdated and those that
followed them. To reopen, it must also hold the timelines of the facts that they ended.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

from app.domain.model.authority import Source
from app.domain.model.records import Action, Ending, Episode, Evidence
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules import timeline
from app.domain.rules.draft import Draft
from app.domain.rules.entity_stats import EntityStats

type _Gone = Mapping[str, TrackedFact]


def remove_statements(draft: Draft, uuids: Collection[str], *, reopen: bool) -> list[str]:
    """Remove the facts with those of their twins that the actor may remove, and return all their uuids."""
    removed = dict.fromkeys(fact.uuid for uuid in uuids for fact in draft.changeable_statement(uuid))
    remove_facts(draft, removed, reopen=reopen)
    return list(removed)


def remove_facts(draft: Draft, uuids: Collection[str], *, reopen: bool) -> None:
    gone = {uuid: draft.fact(uuid) for uuid in uuids}
    for uuid in gone:
        draft.remove_fact(uuid)
    for fact in gone.values():
        for rival_uuid in fact.rival_uuids:
            timeline.close_conflict(draft, fact.uuid, rival_uuid)
    if gone:
        undo_effects(draft, gone, reopen=reopen)


def remove_episode(draft: Draft, episode: Episode, *, reopen: bool) -> None:
    """Remove the facts that only this episode supported, and take its evidence from the others."""
    draft.removed_episodes[episode.uuid] = episode
    unsupported = []
    for fact in map(draft.fact, episode.fact_uuids):
        if fact.episode_uuids == (episode.uuid,):
            unsupported.append(fact.uuid)
        else:
            _withdraw_evidence(draft, fact, episode.uuid)
    remove_facts(draft, unsupported, reopen=reopen)


def withdrawn_facts(draft: Draft) -> list[TrackedFact]:
    """Return the stored facts that the draft removes or takes evidence from."""
    current = draft.facts.current
    return [
        before
        for uuid, before in draft.facts.stored.items()
        if (after := current.get(uuid)) is not before
        and (after is None or not set(after.episode_uuids).issuperset(before.episode_uuids))
    ]


def _withdraw_evidence(draft: Draft, fact: TrackedFact, episode_uuid: str) -> None:
    needed = max(_rank_to_withdraw(fact, item) for item in fact.evidence if item.episode_uuid == episode_uuid)
    draft.actor.require_authority(needed, f"Removing evidence of fact {fact.uuid}")
    remaining = replace(fact, evidence=tuple(e for e in fact.evidence if e.episode_uuid != episode_uuid))
    lost_its_rule = fact.source is Source.APPROVED_RULE and remaining.source is not Source.APPROVED_RULE
    if lost_its_rule and fact.approved_on_review_at is None:
        # The rule had set the start of the lower fact that it took over.
        starts = (v.former_valid_at for v in fact.history if v.action is Action.RESTATED)
        valid_at = next(filter(None, starts), fact.valid_at)
        remaining = replace(remaining, approved=False, valid_at=min(valid_at, fact.valid_at))
    draft.record(remaining, Action.EVIDENCE_REMOVED)


def _rank_to_withdraw(fact: TrackedFact, item: Evidence) -> int:
    """Return the fact's own authority for the evidence that it rests on, and less for a mere restatement."""
    if item is fact.main_evidence or (fact.approved and item in fact.vouched_evidence):
        return fact.authority
    return min(item.source.rank, fact.authority)


def undo_effects(draft: Draft, gone: _Gone, *, reopen: bool) -> None:
    """Clear the links to facts that are removed or rejected. With `reopen`, what they ended holds again."""
    others = [fact for fact in draft.facts.current.values() if fact.uuid not in gone]
    for fact in others:
        if fact.outdated_by and fact.outdated_by in gone:
            follower = _follower(draft, gone, gone[fact.outdated_by], ended_only=False)
            may_link = follower and follower.authority >= fact.authority and follower.may_displace(fact)
            draft.put_fact(replace(fact, outdated_by=follower.uuid if follower and may_link else None))
    ended = [draft.fact(fact.uuid) for fact in others if any(e.by_fact in gone for e in fact.endings)]
    if reopen:
        _reopen(draft, ended, gone)
        return
    for fact in ended:
        draft.put_fact(replace(fact, endings=tuple(_unlinked(ending, gone) for ending in fact.endings)))


def _unlinked(ending: Ending, gone: _Gone) -> Ending:
    removed = gone.get(ending.by_fact or "")
    return ending if removed is None else Ending(ending.at, None, max(ending.authority, removed.authority))


def _reopen(draft: Draft, ended: list[TrackedFact], gone: _Gone) -> None:
    for fact in ended:
        endings = tuple(ending for ending in fact.endings if ending.by_fact not in gone)
        draft.record(
            replace(fact, endings=endings, expired_at=fact.expired_at if endings else None), Action.REOPENED
        )
    for fact in ended:
        timeline.settle_end(draft, fact.uuid)
        # Where no timeline says what comes next, whatever replaced the removed fact takes its place.
        for removed in filter(None, (gone.get(ending.by_fact or "") for ending in fact.endings)):
            on_one_timeline = fact.is_state and removed.is_state and removed.timeline == fact.timeline
            follower = None if on_one_timeline else _follower(draft, gone, removed, ended_only=True)
            if follower is not None and follower.valid_at >= fact.valid_at and follower.uuid != fact.uuid:
                timeline.contest(draft, fact.uuid, follower.uuid)


def _follower(draft: Draft, gone: _Gone, fact: TrackedFact, *, ended_only: bool) -> TrackedFact | None:
    """Return the first surviving fact in the chain of those that ended, or outdated, this one."""
    seen = set()
    while fact.uuid not in seen:
        seen.add(fact.uuid)
        uuid = fact.superseded_by or (None if ended_only else fact.outdated_by) or ""
        if uuid not in gone:
            return draft.facts.current.get(uuid)
        fact = gone[uuid]
    return None


def settle_entities(draft: Draft, stats: Mapping[str, EntityStats]) -> None:
    """Remove the entities without facts, give the rest their facts' tags, and clear stale summaries."""
    withdrawn_from = {uuid for fact in withdrawn_facts(draft) for uuid in fact.endpoint_uuids}
    for entity in list(draft.entities.current.values()):
        own = stats.get(entity.uuid)
        if own is None and (
            entity.uuid in draft.entities.stored or entity.uuid in draft.declared_entity_uuids
        ):
            continue
        if own is None or not own.relation_count:
            del draft.entities.current[entity.uuid]
            continue
        summary = "" if entity.uuid in withdrawn_from else entity.summary
        settled = replace(entity, tags=tuple(sorted(own.tags)), summary=summary)
        if settled != entity:
            draft.put_entity(settled)
