"""These are the requests and replies of the change feed and of webhooks."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, StringConstraints

from app.api.schemas.common import Cursor, Input, PageOf, Reply
from app.domain.model.changes import EventType


class ChangeQuery(Input):
    limit: int = Field(100, ge=1, le=1_000)
    cursor: Cursor | None = None
    """The `next_cursor` of the reply before."""
    start: Literal["oldest", "now"] = "oldest"
    """Where to begin without a cursor: at the oldest event that is kept, or after the latest."""


class ChangeEvent(Reply):
    """Something that happened in a group. It is also the body of a webhook's request."""

    uuid: str
    type: EventType
    timestamp: datetime
    group_id: str
    sequence: int
    """Counts the group's events from 1, without gaps."""
    data: dict[str, str] = Field(examples=[{"job_uuid": "0b9f6c1e-5d0a-4c57-9a43-2f6d8e7b1c35"}])
    """The ids that it is about, such as `job_uuid`, `episode_uuid`, `fact_uuid` and `conflict_uuid`."""


class ChangePage(Reply):
    items: list[ChangeEvent]
    """Oldest first."""
    next_cursor: str
    """Send it as `cursor` for what follows, now or later. It is never null."""
    has_more: bool
    """Whether more events can be read at once."""


class WebhookInput(Input):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"url": "https://hooks.example.com/memory", "events": ["job.failed"]}]
        }
    )

    url: Annotated[str, StringConstraints(min_length=1, max_length=2_000)]
    """Its host must be in `MEMORY_WEBHOOK_HOSTS`."""
    events: list[EventType] = Field(default_factory=lambda: list(EventType), min_length=1, max_length=100)
    """The types to send. Left out, all of today's are sent."""


class Webhook(Reply):
    uuid: str
    url: str
    events: list[EventType]
    agent_id: str
    """Who created it."""
    created_at: datetime
    failures: int
    """The attempts that have failed since the last success."""
    last_error: str | None
    next_attempt_at: datetime | None
    """When the failed event is sent again."""
    missed_events: int
    """The events, of any type, that the feed dropped before this webhook had reached them."""
    disabled: bool
    """The receiver answered 410, so nothing more is sent."""


class NewWebhook(Webhook):
    secret: str
    """Verifies the signatures. It is shown only here."""


class WebhookPage(PageOf[Webhook]):
    """Oldest first."""
