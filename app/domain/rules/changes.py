"""These rules say which events of the change feed a draft causes."""

from collections.abc import Iterator

from app.domain.model.changes import EventType, Happening
from app.domain.model.records import conflict_uuid
from app.domain.model.tracked_fact import TrackedFact
from app.domain.rules.draft import Draft, Edit


def happenings_of(draft: Draft) -> list[Happening]:
    edits = draft.facts.edits()
    of_facts = [happening for edit in edits for happening in _of_fact(edit)]
    # Both facts of a conflict name it.
    of_conflicts = dict.fromkeys(happening for edit in edits for happening in _of_conflicts(edit))
    of_episodes = [Happening(EventType.EPISODE_DELETED, (uuid,)) for uuid in draft.removed_episodes]
    return [*of_facts, *of_conflicts, *of_episodes]


def _of_fact(edit: Edit[TrackedFact]) -> Iterator[Happening]:
    before, after = edit.before, edit.after
    ids = (edit.latest.uuid, edit.latest.statement_uuid)
    if after is None:
        yield Happening(EventType.FACT_DELETED, ids)
        return
    if after.approved != bool(before and before.approved):
        yield Happening(EventType.FACT_APPROVED if after.approved else EventType.FACT_REVOKED, ids)
    if after.proposed and not (before and before.proposed):
        yield Happening(EventType.FACT_PROPOSED, ids)
    if after.invalid_at != (before.invalid_at if before else None):
        if after.invalid_at is None:
            yield Happening(EventType.FACT_REOPENED, ids)
        else:
            yield Happening(EventType.FACT_ENDED, (*ids, after.superseded_by))


def _of_conflicts(edit: Edit[TrackedFact]) -> Iterator[Happening]:
    gained, lost = edit.gained_and_lost(lambda fact: fact.rival_uuids)
    for type_, rivals in ((EventType.CONFLICT_CLOSED, lost), (EventType.CONFLICT_OPENED, gained)):
        for rival in sorted(rivals):
            pair = sorted((edit.latest.uuid, rival))
            yield Happening(type_, (conflict_uuid(*pair), *pair))
