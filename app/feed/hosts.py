"""This module decides which URLs a webhook may name."""

from collections.abc import Iterable

import httpx

from app.domain.model.errors import InvalidRequest

_DEFAULT_PORTS = {"http": 80, "https": 443}


class AllowedHosts:
    """These are the hosts that webhooks may call.

    Each entry is a host, which allows any of its ports, or `host:port`.
    """

    def __init__(self, entries: Iterable[str]) -> None:
        urls = (httpx.URL(f"//{entry}") for entry in entries)
        self._allowed = {(url.host.lower(), url.port) for url in urls}

    def __bool__(self) -> bool:
        return bool(self._allowed)

    def checked(self, text: str) -> httpx.URL:
        """Return the URL as the client that sends to it reads it, so the two cannot disagree on its host."""
        try:
            url = httpx.URL(text)
            host = url.host.lower()
        except (httpx.InvalidURL, ValueError):
            raise InvalidRequest("url: is not a valid URL") from None
        if url.scheme not in _DEFAULT_PORTS or not host:
            raise InvalidRequest("url: must begin with https:// or http://, and name a host")
        if url.userinfo:
            raise InvalidRequest("url: must not hold a user name or password. Verify the signature instead.")
        port = _DEFAULT_PORTS[url.scheme] if url.port is None else url.port
        if not 0 < port < 2**16:
            raise InvalidRequest("url: its port must be between 1 and 65535")
        if self._allowed.isdisjoint({(host, None), (host, port)}):
            raise InvalidRequest("url: its host is not in MEMORY_WEBHOOK_HOSTS. Ask the operator to add it.")
        return url
