"""This module translates the server's failures into ours."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from redis import exceptions

from app.domain.model.errors import BackendUnavailable

_NOT_ANSWERING = (
    OSError,  # Includes TimeoutError.
    exceptions.ConnectionError,
    exceptions.TimeoutError,
    exceptions.InvalidResponse,
)
_CAUSES_BY_TYPE = (
    (exceptions.AuthenticationError, "refused this service's password"),
    (exceptions.NoPermissionError, "denies this service's user a key or a channel"),
    ((exceptions.ReadOnlyError, exceptions.ClusterError), "is changing its primary"),
    ((exceptions.AskError, exceptions.TryAgainError), "is moving data between its nodes"),
    (_NOT_ANSWERING, "is not answering"),
)
# These mean that the command changed nothing, and that it may well succeed in a moment.
_PASSING_MESSAGES = (
    "Max pending queries",
    "FalkorDB module is currently replicating",
    "Write query aborted: replica traffic",
)
# As the server words it for a command that we sent, and for one inside a script.
_DENIED_COMMAND = re.compile(
    r"(?:ACL failure in script: )?User \S+ has no permissions to run the '([\w.|]+)'"
)
_CAUSES_BY_MESSAGE = {
    (*_PASSING_MESSAGES, "Query timed out", "Query's mem consumption", "BUSY"): "is overloaded",
    ("MISCONF",): "cannot write to its disk",
    ("NOREPLICAS",): "has too few replicas to take a write",
    ("UNBLOCKED", "WAIT cannot be used"): "is changing its primary",
    ("unknown command 'GRAPH.",): "has no FalkorDB module",
}


class CommandRefused(Exception):
    """The server understood the command and said no. The message may quote tenant text: never log it."""


class WarmingUp(BackendUnavailable):
    """The server is well, and will serve once it has loaded its data and built its indexes."""


class NoRoom(BackendUnavailable):
    """The store refuses a write because its memory or disk is running out."""


class NoRoomForJournal(BackendUnavailable):
    """The store has no room for a large commit, although it may have some for small ones."""


def unavailable(cause: str, kind: type[BackendUnavailable] = BackendUnavailable) -> BackendUnavailable:
    return kind(f"The memory store {cause}. Try again shortly.", retry_after_seconds=2)


def is_passing(error: exceptions.ResponseError) -> bool:
    return str(error).startswith(_PASSING_MESSAGES)


@contextmanager
def translated() -> Iterator[None]:
    """Raise `BackendUnavailable` for what is the server's trouble, and `CommandRefused` for the rest."""
    try:
        yield
    except exceptions.BusyLoadingError:
        raise unavailable("is loading its data", WarmingUp) from None
    except exceptions.OutOfMemoryError:
        raise unavailable("is out of memory", NoRoom) from None
    except (OSError, exceptions.RedisError) as error:
        if denied := _DENIED_COMMAND.match(str(error)):
            raise unavailable(f"denies this service's user the command {denied[1].upper()}") from None
        for kinds, cause in _CAUSES_BY_TYPE:
            if isinstance(error, kinds):
                raise unavailable(cause) from None
        # Only the start of a message counts: the rest may quote a tenant.
        for messages, cause in _CAUSES_BY_MESSAGE.items():
            if str(error).startswith(messages):
                raise unavailable(cause) from None
        raise CommandRefused(str(error)) from None
