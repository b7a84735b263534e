"""A bound on a request's body, which holds whether or not its length is declared."""

from starlette.datastructures import Headers
from starlette.types import Message, Receive

from app.domain.model.errors import TooLarge


def limited(headers: Headers, receive: Receive, max_bytes: int, detail: str) -> Receive:
    """Raises `TooLarge` at once for a declared length, and otherwise while the body is read."""
    declared = headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > max_bytes:
        raise TooLarge(detail)
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > max_bytes:
            raise TooLarge(detail)
        return message

    return counting
