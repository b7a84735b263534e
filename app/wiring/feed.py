"""This module wires the change feed and webhooks."""

from app.curation.eraser import Eraser
from app.feed.changes import ChangeFeed
from app.feed.dispatcher import TASK, Dispatcher
from app.feed.hosts import AllowedHosts
from app.feed.sender import Sender
from app.feed.webhooks import Webhooks
from app.store.keyspace.webhooks import WebhookStore
from app.store.write.commit import Observer
from app.wiring.core import Core


def install(core: Core) -> None:
    settings, store = core.settings, WebhookStore(core.connection)
    hosts = AllowedHosts(settings.webhook_hosts)
    feed = ChangeFeed(core.groups, core.cursors, settings.changes_max_events)
    core.services.add(feed, Webhooks(core.groups, store, core.cursors, hosts))
    core.services[Eraser].group_cleaners.append(store.remove_all)
    if hosts:
        sender = Sender(hosts)
        dispatcher = Dispatcher(core.groups, store, core.delivery, sender, settings.webhook_retry_seconds)
        core.services.add(dispatcher)
        core.delivery.other_tasks[TASK] = dispatcher.dispatch
        core.stack.push_async_callback(dispatcher.close)


def observers(core: Core) -> list[Observer]:
    """Return the feed's commit observers, which must follow all that edit a draft."""
    services = core.services
    return [services[ChangeFeed], *([services[Dispatcher]] if Dispatcher in services else [])]
