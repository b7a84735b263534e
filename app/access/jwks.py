"""The public keys that an issuer publishes as a JWKS."""

import asyncio
import time
from typing import Any

import httpx
import jwt

from app.domain.model.errors import ProviderUnavailable

_MAX_AGE_SECONDS = 300
_MIN_AGE_SECONDS = 5  # Unknown key ids must not turn each request into a fetch.
_TIMEOUT_SECONDS = 5


class PublishedKeys:
    def __init__(self, url: str) -> None:
        self._url = url
        self._keys: list[jwt.PyJWK] | None = None
        self._fetched_at = float("-inf")
        self._fetching = asyncio.Lock()

    async def key_for(self, header: dict[str, Any]) -> jwt.PyJWK:
        """A key id that the cached set lacks may be new, so a fresher set is tried too."""
        for max_age in (_MAX_AGE_SECONDS, _MIN_AGE_SECONDS):
            keys = await self._no_older_than(max_age)
            for key in keys:
                if key.key_id == header.get("kid") or (len(keys) == 1 and "kid" not in header):
                    return key
        raise jwt.InvalidKeyError

    async def _no_older_than(self, seconds: float) -> list[jwt.PyJWK]:
        """The last good set stays in use while the endpoint is down."""
        async with self._fetching:
            max_age = seconds if self._keys else _MIN_AGE_SECONDS
            if time.monotonic() - self._fetched_at > max_age:
                self._keys = await _fetch(self._url) or self._keys
                self._fetched_at = time.monotonic()
        if self._keys is None:
            raise ProviderUnavailable(
                "The JWKS endpoint gave no usable keys.", retry_after_seconds=_MIN_AGE_SECONDS
            )
        return self._keys


async def _fetch(url: str) -> list[jwt.PyJWK] | None:
    try:
        async with httpx.AsyncClient(timeout=_TIMEOUT_SECONDS) as client:
            return jwt.PyJWKSet.from_dict((await client.get(url)).raise_for_status().json()).keys
    except (httpx.HTTPError, jwt.PyJWTError, ValueError, AttributeError):
        return None
