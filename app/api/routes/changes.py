"""These routes serve the change feed and manage webhooks."""

from typing import Annotated

from fastapi import APIRouter, Query

from app.api.guards import AdminScope, ReadScope
from app.api.problems import PROBLEM_JSON
from app.api.schemas.changes import ChangePage, ChangeQuery, NewWebhook, WebhookInput, WebhookPage
from app.api.uses import PageParameters, PathUuid, service
from app.feed.changes import ChangeFeed
from app.feed.webhooks import Webhooks

router = APIRouter(prefix="/v1", tags=["changes"])
UsesWebhooks = Annotated[Webhooks, service(Webhooks)]
_EXPIRED = {
    "description": "`cursor_expired`: the events that follow the cursor are gone.",
    "content": {PROBLEM_JSON: {"schema": {"$ref": "#/components/schemas/Problem"}}},
}


@router.get("/changes", responses={410: _EXPIRED})
async def list_changes(
    query: Annotated[ChangeQuery, Query()], scope: ReadScope, feed: Annotated[ChangeFeed, service(ChangeFeed)]
) -> ChangePage:
    """Lists the group's events in the order in which they were committed, with ids and no text."""
    return ChangePage.of(await feed.page(scope, query.limit, query.cursor, from_now=query.start == "now"))


@router.post("/webhooks", status_code=201)
async def create_webhook(body: WebhookInput, scope: AdminScope, webhooks: UsesWebhooks) -> NewWebhook:
    """Sends the group's events from now on to a URL, signed as Standard Webhooks, at least once each."""
    return NewWebhook.of(await webhooks.create(scope, body.url, body.events))


@router.get("/webhooks")
async def list_webhooks(query: PageParameters, scope: AdminScope, webhooks: UsesWebhooks) -> WebhookPage:
    """Lists the group's webhooks and how their delivery is going, without their secrets."""
    return WebhookPage.of(await webhooks.page(scope, query.limit, query.cursor))


@router.delete("/webhooks/{uuid}", status_code=204)
async def delete_webhook(uuid: PathUuid, scope: AdminScope, webhooks: UsesWebhooks) -> None:
    """Deletes a webhook. Events that it has not received are not sent."""
    await webhooks.delete(scope, uuid)
