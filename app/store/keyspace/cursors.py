"""This module issues signed cursors, which fit only the request they came from."""

import base64
import binascii
import hmac
from collections.abc import Awaitable, Callable, Iterable, Sequence

import orjson

from app.domain.model.errors import InvalidCursor
from app.domain.model.records import Page
from app.domain.rules.ordering import TIERS
from app.store.redis import shared_values
from app.store.redis.connection import Connection

_SIGNATURE_BYTES = 12
START = -1


class Cursors:
    """A cursor is bound to a `request`: any JSON value that says what is listed, for whom and how."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._secret: bytes | None = None

    async def issue(self, request: object, position: Sequence[int | str]) -> str:
        payload = orjson.dumps(list(position))
        return _encode(await self._signature(request, payload) + payload)

    async def position[T: (int, str)](
        self, request: object, cursor: str | None, start: Sequence[T]
    ) -> list[T]:
        if cursor is None:
            return list(start)
        try:
            raw = base64.urlsafe_b64decode(cursor + "==")
        except (binascii.Error, ValueError):
            raw = b""
        signature, payload = raw[:_SIGNATURE_BYTES], raw[_SIGNATURE_BYTES:]
        if _encode(raw) != cursor or not hmac.compare_digest(
            signature, await self._signature(request, payload)
        ):
            raise InvalidCursor(
                "Send the cursor unchanged, with the group and filters of the request that gave it."
            )
        return list(orjson.loads(payload))

    async def page[T](
        self, request: object, items: Iterable[T], key: Callable[[T], str], limit: int, cursor: str | None
    ) -> Page[T]:
        """Page a list that is held whole, in the order of each item's unique key."""
        (after,) = await self.position(request, cursor, [""])
        rest = sorted((item for item in items if key(item) > after), key=key)
        return await self.cut(request, rest, limit, lambda item: [key(item)])

    async def cut[T](
        self, request: object, found: Sequence[T], limit: int, position: Callable[[T], Sequence[int | str]]
    ) -> Page[T]:
        """Return the first `limit` items, with a cursor if more were found."""
        following = await self.issue(request, position(found[limit - 1])) if len(found) > limit else None
        return Page(items=list(found[:limit]), next_cursor=following)

    async def _signature(self, request: object, payload: bytes) -> bytes:
        self._secret = self._secret or await shared_values.cursor_secret(self._connection)
        return hmac.digest(self._secret, orjson.dumps(request) + b"\0" + payload, "sha256")[:_SIGNATURE_BYTES]


def _encode(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).rstrip(b"=").decode()


async def approved_first_page(
    fetch: Callable[[bool, int, int], Awaitable[list[int]]], tier: int, after: int, limit: int
) -> tuple[list[int], tuple[int, int] | None]:
    """Return a page of fact seqs, tier after tier, and where the next page begins, if there is one.

    `fetch(approved, after, limit)` gives one tier's next seqs.
    """
    found: list[tuple[int, int]] = []
    for number in range(tier, len(TIERS)):
        if len(found) <= limit:
            seqs = await fetch(TIERS[number], after if number == tier else START, limit + 1 - len(found))
            found += [(number, seq) for seq in seqs]
    return [seq for _, seq in found[:limit]], found[limit - 1] if len(found) > limit else None
