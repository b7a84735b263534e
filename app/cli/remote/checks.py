"""Checks of the URL, key and group that a command reaches a running service with."""

import httpx

from app.cli.remote.options import DEFAULT_URL
from app.cli.remote.output import fail
from app.domain.model.scope import GROUP_ID


def check_url(url: str) -> None:
    if not _is_web_address(url):
        fail(f"--url or MEMORY_URL must be like {DEFAULT_URL}.")


def checked_key(key: str | None) -> str:
    """Without the space around it, which a file or a paste often adds."""
    if not (key := (key or "").strip()):
        fail("No key was found. Pass --key or set MEMORY_KEY.")
    if not (key.isascii() and key.isprintable()):
        fail("--key or MEMORY_KEY holds characters that no key has. Copy it again.")
    return key


def check_group(group: str | None) -> None:
    if group and not GROUP_ID.fullmatch(group):
        fail("--group or MEMORY_GROUP must be 1 to 128 letters, digits, hyphens and underscores.")


def _is_web_address(url: str) -> bool:
    try:
        address = httpx.URL(url)
        return address.scheme in ("http", "https") and bool(address.host) and (address.port or 0) < 2**16
    except (httpx.InvalidURL, UnicodeError):
        return False
