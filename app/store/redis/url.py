"""This module parses a store's URL, which may list several hosts."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qsl, quote, unquote, urlencode

from app.domain.model.errors import StartupError

_URL = re.compile(
    r"(?P<scheme>redis|falkor)(?P<tls>s?)(?P<sentinel>\+sentinel)?://"
    r"(?P<login>[^/?#]*@)?(?P<hosts>[^/?#@]+)(?P<path>/[^?#]*)?(?:\?(?P<query>[^#]*))?"
)
_HOST = re.compile(r"(?P<host>\[[0-9A-Fa-f:.]+\]|[\w.-]+)(?::(?P<port>\d{1,5}))?")
_PORT, _SENTINEL_PORT, _MAX_PORT = 6379, 26379, 65535
_SHAPE = (
    "MEMORY_FALKORDB_URL must look like redis://[user:password@]host[:port][,host[:port]...] or "
    "redis+sentinel://[user:password@]host[:port][,host[:port]...]/name, with the password percent-encoded."
)


def address_of(host: str, port: int | str) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@dataclass(frozen=True, slots=True, repr=False)
class StoreUrl:
    seeds: tuple[str, ...]  # Addresses, as `host:port` or a socket's path.
    sentinel_name: str | None
    _before: str
    _after: str
    _sentinel_before: str = ""

    @classmethod
    def parse(cls, url: str) -> Self:
        if url.startswith("unix://"):
            return cls((url.removeprefix("unix://"),), None, "unix://", "")
        if (parts := _URL.fullmatch(url)) is None:
            raise StartupError(_SHAPE)
        scheme, path = f"redis{parts['tls']}://", parts["path"] or ""
        options = dict(parse_qsl(parts["query"] or ""))
        user, password = (quote(options.pop(f"sentinel_{o}", ""), safe="") for o in ("username", "password"))
        name = None
        if parts["sentinel"]:
            name, path = unquote(path.strip("/")), ""
            if not name:
                raise StartupError(_SHAPE)
        return cls(
            tuple(_address(host, _SENTINEL_PORT if name else _PORT) for host in parts["hosts"].split(",")),
            name,
            scheme + (parts["login"] or ""),
            path + (f"?{urlencode(options)}" if options else ""),
            scheme + (f"{user}:{password}@" if password else ""),
        )

    def of_server(self, address: str) -> str:
        return self._before + address + self._after

    def of_seed(self, address: str) -> str:
        """Return the URL of a seed. Sentinels have a password of their own."""
        return (self._sentinel_before if self.sentinel_name else self._before) + address + self._after


def _address(host: str, default_port: int) -> str:
    if (parts := _HOST.fullmatch(host)) is None or int(parts["port"] or 0) > _MAX_PORT:
        raise StartupError(_SHAPE)
    return f"{parts['host']}:{parts['port'] or default_port}"
