"""The sessions that answers keep."""

from datetime import datetime

from app.api.schemas.answers import CitedAnswer
from app.api.schemas.common import Identifier, Input, PageOf, Paging, Reply
from app.domain.model.sessions import QueryType


class SessionQuery(Input):
    user_id: Identifier | None = None


class SessionListQuery(Paging, SessionQuery):
    pass


class SessionSummary(Reply):
    session_id: str
    user_id: str | None
    turn_count: int
    updated_at: datetime
    expires_at: datetime
    """Each new turn moves it."""


class SessionPage(PageOf[SessionSummary]):
    """The sessions of one agent and user, by id."""


class SessionTurn(CitedAnswer):
    uuid: str
    query: str
    query_type: QueryType
    created_at: datetime


class Session(Reply):
    session_id: str
    user_id: str | None
    turns: list[SessionTurn]
    """Oldest first."""
