"""The dispatcher delivers each webhook's events in order, and at least once.

A webhook is a stored position in its group's feed, which moves only after the receiver has answered. As with
jobs, the queue carries wake-ups alone, and a sweep finds the work whose wake-up was lost.
"""

import asyncio
import random
import time
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import structlog

from app.access.scopes import service_scope
from app.domain.model.changes import FeedPosition, Webhook
from app.domain.model.clock import utc_now
from app.domain.model.errors import ServiceError
from app.domain.model.scope import Scope
from app.feed.sender import Failure, Sender
from app.store.graph.groups import Groups
from app.store.keyspace.wakeups import Delivery
from app.store.keyspace.webhooks import WebhookStore
from app.store.records import changes
from app.store.redis.connection import CommandRefused
from app.store.redis.leases import try_lease
from app.store.write.commit import Plan
from app.telemetry.logs import describe

log = structlog.get_logger()

TASK = "deliver_webhooks"
_SWEEP_SECONDS = 2.0
# Most sweeps look only at groups that had jobs lately, or were behind at the sweep before.
_RECENT_SECONDS = 150.0
_SWEEPS_PER_FULL_SWEEP = 30
_BATCHES_AT_ONCE = 32
# A batch ends at either bound, and stores its progress. A killed worker repeats at most one batch.
_BATCH_EVENTS = 200
_BATCH_SECONDS = 5.0
_MAX_DOUBLINGS = 9


def retry_delay(first_seconds: float, failures: int) -> timedelta:
    """Double the delay with each failure, up to a bound. Jitter spreads the webhooks of one receiver."""
    return timedelta(seconds=first_seconds * 2 ** min(failures - 1, _MAX_DOUBLINGS) * random.uniform(0.8, 1))


class Dispatcher:
    def __init__(
        self, groups: Groups, store: WebhookStore, delivery: Delivery, sender: Sender, retry_seconds: float
    ) -> None:
        self._groups = groups
        self._store = store
        self._delivery = delivery
        self._sender = sender
        self._retry_seconds = retry_seconds
        self._slots = asyncio.Semaphore(_BATCHES_AT_ONCE)
        self._running: dict[str, asyncio.Task[None]] = {}
        self._behind: set[str] = set()

    async def before_commit(self, plan: Plan) -> None:
        """Do nothing, since only committed events are sent."""

    async def after_commit(self, plan: Plan) -> None:
        with suppress(ServiceError, CommandRefused):  # The change stands, and the sweep finds its events.
            if await self._store.has_any(plan.graph.scope):
                await self._delivery.wake(plan.graph.group_id, TASK)

    async def dispatch(self, group_id: str) -> None:
        """Start delivery to the group's webhooks that are behind and due. It waits for no receiver."""
        self._behind.add(group_id)  # So the sweep comes back if the store fails here.
        scope = service_scope(group_id)
        try:
            end = await changes.end_of(await self._groups.open(scope))
            behind = [w for w in await self._store.of_group(scope) if not w.disabled and w.position != end]
        except (ServiceError, CommandRefused):
            return
        except Exception as error:  # One group's trouble must not end the sweep.
            log.error("webhook_crashed", group_id=group_id, **describe(error))
            return
        if not behind:
            self._behind.discard(group_id)
        for webhook in behind:
            if _is_due(webhook) and webhook.uuid not in self._running:
                self._running[webhook.uuid] = asyncio.create_task(self._catch_up(scope, webhook.uuid))

    async def sweep_forever(self) -> None:
        """Find the events whose wake-up was lost, whose worker died, or whose retry has come due."""
        until_full_sweep = 0
        while True:
            with suppress(ServiceError, CommandRefused):
                group_ids = await self._store.group_ids()
                if group_ids and until_full_sweep:
                    group_ids &= set(await self._groups.group_ids(active_within_seconds=_RECENT_SECONDS))
                for group_id in group_ids | self._behind:
                    await self.dispatch(group_id)
                until_full_sweep = (until_full_sweep or _SWEEPS_PER_FULL_SWEEP) - 1
            await asyncio.sleep(_SWEEP_SECONDS)

    async def close(self) -> None:
        """Cut the deliveries off. They are repeated by the next worker."""
        running = list(self._running.values())
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
        await self._sender.close()

    async def _catch_up(self, scope: Scope, uuid: str) -> None:
        structlog.contextvars.bind_contextvars(group_id=scope.group_id, webhook_uuid=uuid)
        try:
            while True:
                async with self._slots, try_lease(self._groups.connection, f"webhook:{uuid}") as held:
                    if not held or not await self._deliver_batch(scope, uuid):
                        return
        except ServiceError as error:
            log.warning("webhook_postponed", code=error.code)
        except Exception as error:
            log.error("webhook_crashed", **describe(error))
        finally:
            del self._running[uuid]

    async def _deliver_batch(self, scope: Scope, uuid: str) -> bool:
        """Send the webhook's next events, and return whether it is worth looking for more."""
        stored = await self._store.get(scope, uuid)
        if stored is None or not _is_due(stored):
            return False
        stretch = await changes.read(await self._groups.open(scope), stored.position, _BATCH_EVENTS)
        if stretch.missed:
            log.warning("webhook_missed_events", count=stretch.missed)
        webhook = await self._send(scope, stored, stretch)
        if webhook != stored:
            await self._store.update(scope, webhook)
        return bool(stretch.events)

    async def _send(self, scope: Scope, webhook: Webhook, stretch: changes.Stretch) -> Webhook:
        """Send the wanted events until one fails, and return the webhook with its progress."""
        webhook = replace(webhook, missed_events=webhook.missed_events + stretch.missed)
        deadline = time.monotonic() + _BATCH_SECONDS
        for event in (event for event in stretch.events if event.type in webhook.events):
            webhook = replace(webhook, position=FeedPosition(stretch.end.epoch, event.sequence - 1))
            if time.monotonic() > deadline or await self._store.get(scope, webhook.uuid) is None:
                return webhook
            if failure := await self._sender.send(webhook, event):
                return self._failed(webhook, failure)
            webhook = replace(webhook, failures=0, last_error=None, next_attempt_at=None)
        return replace(webhook, position=stretch.end)

    def _failed(self, webhook: Webhook, failure: Failure) -> Webhook:
        failures = webhook.failures + 1
        log.warning("webhook_failed", failures=failures, reason=failure.reason)
        return replace(
            webhook,
            failures=failures,
            last_error=failure.reason,
            next_attempt_at=None
            if failure.is_final
            else utc_now() + retry_delay(self._retry_seconds, failures),
            disabled=failure.is_final,
        )


def _is_due(webhook: Webhook) -> bool:
    return not webhook.disabled and (webhook.next_attempt_at is None or webhook.next_attempt_at <= utc_now())
