"""The transport sends calls, retries them, and raises the client's own errors."""

import os
from asyncio import sleep
from collections.abc import AsyncIterator
from copy import copy
from typing import Any, Self

import httpx

from memory_sidecar._calls import Call
from memory_sidecar.errors import ConnectionFailed, SidecarError, error_of

_DEFAULT_URL = "http://127.0.0.1:8000"
_CONNECT_SECONDS = 5.0


class AsyncTransport:
    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        group: str | None = None,
        timeout: float = 90.0,
        retries: int = 3,
        http: httpx.AsyncClient | None = None,
    ) -> None:
        """`url`, `key` and `group` default to MEMORY_URL, MEMORY_KEY and MEMORY_GROUP.

        `timeout` is in seconds, and must outlast the 60 for which `wait=True` may wait.
        Pass `http` for a proxy, certificates or an `auth` that renews tokens. It is then yours to close.
        """
        self._url = (url or os.environ.get("MEMORY_URL") or _DEFAULT_URL).rstrip("/")
        if not self._url.startswith(("http://", "https://")):
            raise ValueError(f"The URL must be like {_DEFAULT_URL}.")
        key = (key or os.environ.get("MEMORY_KEY", "")).strip()
        if not key and http is None:
            raise ValueError("Pass a key, or set MEMORY_KEY.")
        if not (key.isascii() and key.isprintable()):  # httpx would quote the key in its error.
            raise ValueError("The key has characters that no key or token has.")
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._group = (os.environ.get("MEMORY_GROUP") or None) if group is None else group
        self._timeout = timeout
        self._retries = retries
        self._owns_http = http is None
        self._http = http or httpx.AsyncClient()

    def with_options(
        self, *, group: str | None = None, timeout: float | None = None, retries: int | None = None
    ) -> Self:
        """Return a client with other options, which shares this one's connections."""
        other = copy(self)
        other._owns_http = False
        other._group = self._group if group is None else group
        other._timeout = self._timeout if timeout is None else timeout
        other._retries = self._retries if retries is None else retries
        return other

    async def aclose(self) -> None:
        if self._owns_http:
            await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _send(self, call: Call, *, stream: bool = False) -> httpx.Response:
        options = call.options(self._group)
        options["headers"] |= self._headers
        attempt = 0
        while True:
            try:
                return await self._attempt(call, options, stream)
            except SidecarError as error:
                if attempt >= self._retries or (pause := call.pause_before_retry(error, attempt)) is None:
                    raise
            await sleep(pause)
            attempt += 1

    async def _attempt(self, call: Call, options: dict[str, Any], stream: bool) -> httpx.Response:
        timeout = httpx.Timeout(self._timeout, connect=min(self._timeout, _CONNECT_SECONDS))
        request = self._http.build_request(call.method, self._url + call.path, timeout=timeout, **options)
        try:
            response = await self._http.send(request, stream=stream)
            if response.is_success:
                return response
            await response.aread()
        except httpx.RequestError as error:
            raise _connection_failed(error) from error
        raise error_of(response)

    async def _download(self, call: Call) -> AsyncIterator[bytes]:
        response = await self._send(call, stream=True)
        try:
            async for chunk in response.aiter_bytes():
                yield chunk
        except httpx.RequestError as error:
            raise _connection_failed(error) from error
        finally:
            await response.aclose()


def _connection_failed(error: httpx.RequestError) -> ConnectionFailed:
    return ConnectionFailed(f"No whole reply from {error.request.url.netloc.decode()}: {error!r}")
