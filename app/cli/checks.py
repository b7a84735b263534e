"""Checks of the URL and key that a command reaches a running service with."""

import httpx


def is_web_address(url: str) -> bool:
    try:
        address = httpx.URL(url)
        return address.scheme in ("http", "https") and bool(address.host) and (address.port or 0) < 2**16
    except (httpx.InvalidURL, UnicodeError):
        return False


def fits_a_header(key: str) -> bool:
    return key.isascii() and key.isprintable()
