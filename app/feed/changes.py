"""This module adds each commit's events to the change feed, and reads the feed."""

import asyncio
from dataclasses import dataclass

from app.domain.model.changes import Event, EventType, FeedPosition, Happening
from app.domain.model.errors import ServiceError
from app.domain.model.scope import Scope
from app.domain.rules.changes import happenings_of
from app.store.graph.groups import Groups
from app.store.keyspace.cursors import Cursors
from app.store.records import changes, jobs
from app.store.write.commit import Plan


class CursorExpired(ServiceError):
    """The feed no longer holds the events that follow a cursor."""

    status, code = 410, "cursor_expired"


@dataclass(frozen=True, slots=True)
class FeedPage:
    items: list[Event]
    next_cursor: str
    has_more: bool


class ChangeFeed:
    def __init__(self, groups: Groups, cursors: Cursors, max_events: int) -> None:
        self._groups = groups
        self._cursors = cursors
        self._max_events = max_events

    async def page(self, scope: Scope, limit: int, cursor: str | None, *, from_now: bool) -> FeedPage:
        """Return the events after a cursor. Without one, begin at the oldest kept event or `from_now`."""
        request = ["changes", scope.group_id]
        graph = await self._groups.open(scope)
        if cursor is None:
            after = await changes.end_of(graph) if from_now else FeedPosition()
        else:
            epoch, sequence = await self._cursors.position(request, cursor, [""])
            after = FeedPosition(epoch, int(sequence))
        stretch = await changes.read(graph, after, limit)
        if cursor is not None:
            _require_unbroken(after, stretch)
        following = await self._cursors.issue(request, [stretch.end.epoch, stretch.end.sequence])
        return FeedPage(stretch.events, following, stretch.has_more)

    async def before_commit(self, plan: Plan) -> None:
        # A job's event comes last, so that its reader has already seen what the job changed.
        done = (Happening(EventType.JOB_DONE, (j.uuid, j.episode_uuid)) for j in jobs.finished_by(plan.steps))
        draft = plan.draft
        entries = await asyncio.to_thread(
            lambda: changes.entries_of([*happenings_of(draft), *done], draft.now)
        )
        plan.steps += changes.append_steps(entries, self._max_events)

    async def after_commit(self, plan: Plan) -> None:
        """Do nothing, since the events were committed with the change."""


def _require_unbroken(after: FeedPosition, stretch: changes.Stretch) -> None:
    if after.epoch not in ("", stretch.end.epoch) or after.sequence > stretch.end.sequence:
        cause = "The group has been deleted, replaced or restored since this cursor was issued."
    elif stretch.missed:
        cause = f"The feed has dropped {stretch.missed} events that followed this cursor."
    else:
        return
    raise CursorExpired(f"{cause} Take a new cursor with `start=now`, and then read what you need again.")
