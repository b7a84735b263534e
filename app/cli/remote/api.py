"""This module calls the service, and waits when it is asked to."""

import json
from collections.abc import Iterable, Iterator, Mapping
from http import HTTPStatus
from time import sleep
from typing import Any

import httpx

from app.cli.remote.output import warn
from app.providers.retries import retry_after_seconds

_PATIENCE_SECONDS = 600
_SHORTEST_PAUSE_SECONDS = 0.5
_PAGE_SIZE = 500


class Refusal(Exception):
    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail


class Api:
    def __init__(self, http: httpx.Client) -> None:
        self._http = http

    def get(self, path: str, **params: object) -> Any:
        return _decoded(self.send("GET", path, params=_given(params)))

    def post(self, path: str, body: Mapping[str, object], *, repeatable: bool = True) -> Any:
        # `json` escapes bytes of an argument that are not text, and the service then names the field.
        content = json.dumps(_given(body)).encode()
        return self.upload(path, content, "application/json", repeatable=repeatable)

    def upload(
        self, path: str, content: bytes | Iterable[bytes], media_type: str, *, repeatable: bool = True
    ) -> Any:
        """`content` is read again for each try."""
        headers = {"Content-Type": media_type}
        return _decoded(self.send("POST", path, content=content, headers=headers, repeatable=repeatable))

    def items(self, path: str, **params: object) -> Iterator[Any]:
        cursor = None
        while True:
            page = self.get(path, limit=_PAGE_SIZE, cursor=cursor, **params)
            yield from page["items"]
            if not (cursor := page["next_cursor"]):
                return

    def send(
        self, method: str, path: str, *, stream: bool = False, repeatable: bool = True, **request: Any
    ) -> httpx.Response:
        """A 429 did nothing. A 503 may have, so it is tried again only if that is `repeatable`."""
        waited = 0.0
        while True:
            response = self._http.send(self._http.build_request(method, path, **request), stream=stream)
            if response.is_success:
                return response
            refusal = _refusal(response)
            pause = retry_after_seconds(response.headers.get("retry-after"))
            may_repeat = repeatable or response.status_code == HTTPStatus.TOO_MANY_REQUESTS
            if pause is None or not may_repeat or waited >= _PATIENCE_SECONDS:
                raise refusal
            pause = max(pause, _SHORTEST_PAUSE_SECONDS)
            warn(f"{refusal.detail} Trying again in {pause:g} s.")
            sleep(pause)
            waited += pause


def _given(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def _refusal(response: httpx.Response) -> Refusal:
    try:
        problem = json.loads(response.read())
        return Refusal(str(problem["code"]), str(problem["detail"]))
    except (ValueError, KeyError, TypeError):
        return _foreign(response)


def _decoded(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise _foreign(response) from None


def _foreign(response: httpx.Response) -> Refusal:
    detail = (
        f"{response.url} answered HTTP {response.status_code}, and not as this service does. Check --url."
    )
    return Refusal("unexpected_reply", detail)
