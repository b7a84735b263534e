"""Where the service is, and which key to show it."""

import ipaddress
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from app.cli.checks import fits_a_header, is_web_address
from app.cli.remote.api import Api, Refusal
from app.cli.remote.options import DEFAULT_URL
from app.cli.remote.output import fail
from app.domain.scope import GROUP_ID

# An import answers only when it is complete, so replies may take long.
_TIMEOUT = httpx.Timeout(3600, connect=10)
_ADVICE = {
    "missing_group_context": "Name a group with --group or MEMORY_GROUP.",
    "unauthenticated": "The service does not accept the key. Pass another with --key or MEMORY_KEY.",
}


@contextmanager
def connected(url: str, key: str | None, group: str | None = None) -> Iterator[Api]:
    """Whatever goes wrong inside ends the command with one line."""
    if not is_web_address(url):
        fail(f"The service's URL must be like {DEFAULT_URL}.")
    address = httpx.URL(url)
    is_local = is_loopback(address.host)
    headers = _headers(key or (_admin_key() if is_local else None), group)
    shown = address.copy_with(userinfo=b"")
    try:
        # A proxy named in the environment must not see a local admin key.
        with httpx.Client(base_url=shown, headers=headers, timeout=_TIMEOUT, trust_env=not is_local) as http:
            yield Api(http)
    except Refusal as refusal:
        fail(f"{_ADVICE.get(refusal.code, refusal.detail)} ({refusal.code})")
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        fail(f"Cannot reach {shown} ({error}). Start the service, or name it with --url or MEMORY_URL.")
    except httpx.HTTPError as error:
        fail(f"The connection to {shown} broke off ({str(error) or type(error).__name__}).")
    except BrokenPipeError:
        raise  # The reader of our output has left, which typer takes quietly.
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _admin_key() -> str | None:
    if key := os.environ.get("MEMORY_ADMIN_KEY"):
        return key
    try:
        return (Path(os.environ.get("MEMORY_DATA_DIR") or ".data") / "admin.key").read_text(errors="replace")
    except OSError:
        return None


def _headers(key: str | None, group: str | None) -> dict[str, str]:
    if not (key := (key or "").strip()):
        fail("No key was found. Pass --key or set MEMORY_KEY.")
    if not fits_a_header(key):
        fail("The key holds characters that no key has. Copy it again.")
    if group and not GROUP_ID.fullmatch(group):
        fail("A group's id is 1 to 128 letters, digits, hyphens and underscores.")
    return {"Authorization": f"Bearer {key}"} | ({"X-Group-Id": group} if group else {})
