"""This module sends one event to one receiver, signed as the Standard Webhooks specification says."""

import asyncio
import base64
import hmac
import secrets
import time
from functools import cached_property
from typing import NamedTuple

import httpx
import orjson

from app.domain.model.changes import Event, Webhook
from app.domain.model.errors import InvalidRequest
from app.feed.hosts import AllowedHosts

_SECRET_PREFIX = "whsec_"
_TIMEOUT_SECONDS = 15
_MAX_REPLY_BYTES = 65_536


class Failure(NamedTuple):
    reason: str  # It quotes nothing that the receiver sent but its status.
    is_final: bool = False


def new_secret() -> str:
    return _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def signature(secret: str, event_uuid: str, timestamp: int, body: bytes) -> str:
    key = base64.b64decode(secret.removeprefix(_SECRET_PREFIX))
    digest = hmac.digest(key, f"{event_uuid}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(digest).decode()}"


class Sender:
    def __init__(self, hosts: AllowedHosts) -> None:
        self._hosts = hosts

    @cached_property
    def _client(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(follow_redirects=False, timeout=_TIMEOUT_SECONDS)

    async def close(self) -> None:
        if "_client" in vars(self):
            await self._client.aclose()

    async def send(self, webhook: Webhook, event: Event) -> Failure | None:
        try:
            # The operator may have taken the host off the list since the webhook was made.
            request = _request(self._hosts.checked(webhook.url), webhook.secret, event)
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                status = await self._status_of(request)
        except InvalidRequest:
            return Failure("The host is no longer in MEMORY_WEBHOOK_HOSTS.")
        except (TimeoutError, httpx.TimeoutException):
            return Failure(f"The receiver did not answer within {_TIMEOUT_SECONDS} seconds.")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            return Failure(f"The request failed ({type(error).__name__}).")
        if httpx.codes.is_success(status):
            return None
        note = " Redirects are not followed." if httpx.codes.is_redirect(status) else ""
        return Failure(f"The receiver answered {status}.{note}", is_final=status == httpx.codes.GONE)

    async def _status_of(self, request: httpx.Request) -> int:
        response = await self._client.send(request, stream=True)
        try:
            async for _ in response.aiter_raw():  # A reply that is read to its end keeps the connection open.
                if response.num_bytes_downloaded > _MAX_REPLY_BYTES:
                    break
        finally:
            await response.aclose()
        return response.status_code


def _request(url: httpx.URL, secret: str, event: Event) -> httpx.Request:
    """Build the request without the client, whose cookies would pass between groups' webhooks."""
    body, timestamp = orjson.dumps(event, option=orjson.OPT_UTC_Z), int(time.time())
    headers = {
        "content-type": "application/json",
        "user-agent": "memory-sidecar",
        "webhook-id": event.uuid,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": signature(secret, event.uuid, timestamp, body),
    }
    return httpx.Request("POST", url, content=body, headers=headers)
