"""Listing, reading and deleting the sessions that answers keep."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from app.answers.sessions import Sessions
from app.api.guards import Reader
from app.api.schemas.common import Identifier
from app.api.schemas.sessions import Session, SessionListQuery, SessionPage, SessionQuery
from app.api.uses import service
from app.domain.model.scope import Permission

router = APIRouter(prefix="/v1", tags=["answers"])
UsesSessions = Annotated[Sessions, service(Sessions)]
SessionId = Annotated[Identifier, Path()]
SessionParameters = Annotated[SessionQuery, Query()]


@router.get("/sessions")
async def list_sessions(
    query: Annotated[SessionListQuery, Query()], caller: Reader, sessions: UsesSessions
) -> SessionPage:
    """Lists this agent's sessions with one user, or those that have no user."""
    scope, user_id = caller.scope(Permission.READ), caller.user_id(query.user_id)
    return SessionPage.of(await sessions.page(scope, user_id, query.limit, query.cursor))


@router.get("/sessions/{session_id:path}")
async def get_session(
    session_id: SessionId, query: SessionParameters, caller: Reader, sessions: UsesSessions
) -> Session:
    """Returns a session's turns."""
    scope, user_id = caller.scope(Permission.READ), caller.user_id(query.user_id)
    turns = await sessions.turns_of(scope, user_id, session_id)
    return Session.of({"session_id": session_id, "user_id": user_id, "turns": turns})


@router.delete("/sessions/{session_id:path}", status_code=204)
async def delete_session(
    session_id: SessionId, query: SessionParameters, caller: Reader, sessions: UsesSessions
) -> None:
    """Deletes a session's turns. Episodes with this `session_id` stay."""
    await sessions.delete(caller.scope(Permission.READ), caller.user_id(query.user_id), session_id)
