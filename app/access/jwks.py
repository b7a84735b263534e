"""This module keeps the public keys that an issuer publishes as a JWKS."""

import asyncio
import math
import time
from contextlib import suppress
from typing import Any

import httpx
import jwt

from app.domain.model.errors import ProviderUnavailable

REFRESH_SECONDS = 300
_MIN_AGE_SECONDS = 5  # Unknown key ids must not turn each request into a fetch.
_TIMEOUT_SECONDS = 5


class PublishedKeys:
    """A known key is returned at once, however slow the endpoint is.

    PyJWT's client only fetches here: its own cache makes every token wait behind a fetch.
    """

    def __init__(self, url: str) -> None:
        self._client = jwt.PyJWKClient(
            url,
            cache_jwk_set=False,
            headers={"User-Agent": "memory-sidecar"},  # Some CDNs turn urllib's away.
            timeout=_TIMEOUT_SECONDS,
            ssl_context=httpx.create_ssl_context(),
        )
        self._keys: list[jwt.PyJWK] = []
        self._fetched_at = -math.inf
        self._fetching: asyncio.Task[None] | None = None

    async def key_for(self, header: dict[str, Any]) -> jwt.PyJWK:
        """Return the key that a token's header names. An unknown one may be new, so it causes a fetch."""
        if self._known(header) is None and time.monotonic() - self._fetched_at > _MIN_AGE_SECONDS:
            await self.refresh()
        if not self._keys:
            raise ProviderUnavailable(
                "The JWKS endpoint gave no usable keys.", retry_after_seconds=_MIN_AGE_SECONDS
            )
        if (key := self._known(header)) is None:
            raise jwt.InvalidKeyError
        return key

    async def refresh(self) -> None:
        """Fetch the keys, or join a fetch under way. The last good set stays in use if that fails."""
        if self._fetching is None or self._fetching.done():
            self._fetching = asyncio.create_task(self._fetch())
        await asyncio.wait([self._fetching], timeout=_TIMEOUT_SECONDS)

    async def _fetch(self) -> None:
        try:
            with suppress(jwt.PyJWTError, OSError, ValueError):
                self._keys = (await asyncio.to_thread(self._client.get_jwk_set)).keys
        finally:
            self._fetched_at = time.monotonic()

    def _known(self, header: dict[str, Any]) -> jwt.PyJWK | None:
        if len(self._keys) == 1 and "kid" not in header:
            return self._keys[0]
        return next((key for key in self._keys if key.key_id == header.get("kid")), None)
