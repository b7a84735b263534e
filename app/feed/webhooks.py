"""This module creates, lists and deletes a group's webhooks."""

from collections.abc import Iterable

from app.domain.model.changes import EventType, Webhook
from app.domain.model.clock import utc_now
from app.domain.model.errors import Conflict, NotFound
from app.domain.model.records import Page, new_uuid
from app.domain.model.scope import Scope
from app.feed.hosts import AllowedHosts
from app.feed.sender import new_secret
from app.store.graph.groups import Groups
from app.store.keyspace.cursors import Cursors
from app.store.keyspace.webhooks import WebhookStore
from app.store.records import changes

MAX_WEBHOOKS = 20


class Webhooks:
    def __init__(self, groups: Groups, store: WebhookStore, cursors: Cursors, hosts: AllowedHosts) -> None:
        self._groups = groups
        self._store = store
        self._cursors = cursors
        self._hosts = hosts

    async def create(self, scope: Scope, url: str, events: Iterable[EventType]) -> Webhook:
        """Create a webhook, which gets the events from now on. The group need not hold anything yet."""
        webhook = Webhook(
            uuid=new_uuid(),
            url=str(self._hosts.checked(url)),
            events=tuple(dict.fromkeys(events)),
            secret=new_secret(),
            agent_id=scope.credential.agent_id,
            created_at=utc_now(),
            position=await changes.end_of(await self._groups.open(scope)),
        )
        if not await self._store.add(scope, webhook, MAX_WEBHOOKS):
            raise Conflict(f"A group may have at most {MAX_WEBHOOKS} webhooks. Delete one first.")
        return webhook

    async def page(self, scope: Scope, limit: int, cursor: str | None) -> Page[Webhook]:
        webhooks = await self._store.of_group(scope)
        return await self._cursors.page(["webhooks", scope.group_id], webhooks, _by_age, limit, cursor)

    async def delete(self, scope: Scope, uuid: str) -> None:
        if not await self._store.remove(scope, uuid):
            raise NotFound.of("webhook")


def _by_age(webhook: Webhook) -> str:
    return f"{webhook.created_at.isoformat(timespec='microseconds')} {webhook.uuid}"
