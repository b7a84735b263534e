"""A call is a request in the making, with the rule for sending it again."""

import json
import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import quote
from uuid import uuid4

import httpx
from pydantic_core import to_jsonable_python

from memory_sidecar.errors import ConnectionFailed, RateLimited, SidecarError, Unavailable

_FIRST_PAUSE_SECONDS = 0.5
_MAX_PAUSE_SECONDS = 30
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    arguments: Mapping[str, Any]
    query: tuple[str, ...] = ()
    # The media type of the arguments that are neither in `query` nor `if_match`.
    body: str | None = None
    # Whether sending it twice does no harm. With "by_id", that takes an `external_id` on each episode.
    repeatable: bool | Literal["by_id"] = False

    def options(self, group: str | None) -> dict[str, Any]:
        """Return the arguments for httpx. Every attempt must use the same, since they may hold new ids."""
        fields = dict(self.arguments)
        query = {name: value for name in self.query if (value := fields.pop(name, None)) is not None}
        headers = {
            "If-Match": fields.pop("if_match", None),
            # The service refuses it beside `group_ids`. Quoting lets the service say why an id is invalid.
            "X-Group-Id": None if fields.get("group_ids") or group is None else quote(group),
        }
        options: dict[str, Any] = {"params": to_jsonable_python(query)}
        if self.body == "application/json":
            body = _with_ids(fields) if self.repeatable == "by_id" else fields
            # httpx's own encoding fails on a lone surrogate, for which the service names the field.
            options["content"] = json.dumps(body, default=to_jsonable_python)
            headers["Content-Type"] = self.body
        elif self.body == "multipart/form-data":
            options["files"] = {"file": fields.pop("file")}
            options["data"] = to_jsonable_python({k: v for k, v in fields.items() if v is not None})
        elif self.body is not None:
            options["content"], headers["Content-Type"] = fields.pop("content"), self.body
        elif fields:
            raise TypeError(f"{self.method} {self.path} takes no argument named {', '.join(fields)}.")
        return options | {"headers": {name: value for name, value in headers.items() if value is not None}}

    def pause_before_retry(self, error: SidecarError, attempt: int) -> float | None:
        """Return the seconds to wait, or None if another attempt is unsafe or cannot help."""
        backoff = min(_FIRST_PAUSE_SECONDS * 2.0**attempt, _MAX_PAUSE_SECONDS) * random.uniform(0.5, 1)
        if isinstance(error.__cause__, _NEVER_SENT):
            return backoff
        is_stream = self.body not in (None, "application/json", "multipart/form-data") and not isinstance(
            self.arguments["content"], bytes
        )
        if is_stream:  # What was read of it is gone.
            return None
        if isinstance(error, ConnectionFailed):
            return backoff if self.repeatable else None
        if isinstance(error, RateLimited) or (
            isinstance(error, Unavailable) and self.repeatable and error.code != "memory_disabled"
        ):
            pause = max(backoff, error.retry_after or 0)
            return pause if pause <= _MAX_PAUSE_SECONDS else None
        return None


def segment(value: str) -> str:
    """Quote an id for a path. httpx would resolve one that is made of dots."""
    return quote(value, safe="").replace(".", "%2E")


def _with_ids(body: Mapping[str, Any]) -> Mapping[str, Any]:
    if "episodes" in body:
        return {**body, "episodes": [_with_ids(episode) for episode in body["episodes"]]}
    if body.get("external_id") is not None or body.get("replace"):
        return body
    return {**body, "external_id": str(uuid4())}
