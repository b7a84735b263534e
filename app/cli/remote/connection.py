"""Where the service is, and which key to show it."""

import ipaddress
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from app.cli.remote.api import Api, Refusal
from app.cli.remote.checks import check_group, check_url, checked_key
from app.cli.remote.output import fail
from app.settings.data_folder import ADMIN_KEY_FILE, DEFAULT_DATA_DIR

# An import answers only when it is complete, so replies may take long.
_TIMEOUT = httpx.Timeout(3600, connect=10)
_ADVICE = {
    "missing_group_context": "Name a group with --group or MEMORY_GROUP.",
    "unauthenticated": "The service does not accept the key. Pass another with --key or MEMORY_KEY.",
}


@contextmanager
def connected(url: str, key: str | None, group: str | None = None) -> Iterator[Api]:
    """Whatever goes wrong inside ends the command with one line."""
    check_url(url)
    address = httpx.URL(url)
    is_local = is_loopback(address.host)
    key = checked_key(key or (_admin_key() if is_local else None))
    check_group(group)
    headers = {"Authorization": f"Bearer {key}"} | ({"X-Group-Id": group} if group else {})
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
    folder = Path(os.environ.get("MEMORY_DATA_DIR") or DEFAULT_DATA_DIR)
    try:
        return (folder / ADMIN_KEY_FILE).read_text(errors="replace")
    except OSError:
        return None
