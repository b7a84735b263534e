"""A provider's HTTP endpoint, which takes JSON and answers in JSON."""

from collections.abc import Mapping
from typing import Any

import httpx

from app.domain.model.errors import StartupError
from app.providers.retries import bad_status, deadline, invalid_reply, with_retries

_ATTEMPTS = 3
_AZURE_DOMAINS = (".azure.com", ".azure.us", ".azure.cn", ".azure-api.net")


class Endpoint:
    def __init__(self, base_url: str, route: str, api_key: str | None) -> None:
        """`base_url` may end in the route already, and may have a query."""
        url = httpx.URL(base_url)
        escaped_path = url.raw_path.decode().partition("?")[0]
        self.url = url.copy_with(path=escaped_path.rstrip("/").removesuffix(route) + route)
        headers = _key_headers(url, api_key) if api_key else {}
        self._client = httpx.AsyncClient(headers=headers, timeout=None)  # Every try runs under `deadline`.

    async def post_once(self, body: Mapping[str, Any]) -> httpx.Response:
        """For a caller that sets the deadline and retries by itself."""
        return await self._client.post(self.url, json=body)

    async def call(self, body: Mapping[str, Any], *, what: str, timeout_seconds: float) -> Any:
        """The decoded reply, or `ProviderUnavailable` about `what`. The timeout is for each try."""

        async def attempt() -> Any:
            async with deadline(timeout_seconds):
                return json_of(await self.post_once(body))

        return await with_retries(attempt, what=what, attempts=_ATTEMPTS)

    async def close(self) -> None:
        await self._client.aclose()


def _key_headers(url: httpx.URL, key: str) -> dict[str, str]:
    """Azure OpenAI reads a key from `api-key`. Its other endpoints, and Entra tokens, need the usual one."""
    is_azure = url.host.endswith(_AZURE_DOMAINS) or "api-version" in url.params
    is_token = key.count(".") == 2
    return {"Authorization": f"Bearer {key}"} | ({"api-key": key} if is_azure and not is_token else {})


def json_of(response: httpx.Response) -> Any:
    if not response.is_success:
        raise bad_status(response.status_code, response.headers, response.text)
    try:
        return response.json()
    except ValueError:
        raise invalid_reply() from None


def require_usable(base_url: str, api_key: str | None, *, setting_prefix: str) -> None:
    """Stops the start, naming the setting, if no request could be sent with these."""
    if not _is_web_url(base_url):
        raise StartupError(f"{setting_prefix}_BASE_URL must be an http:// or https:// URL.")
    if api_key and not (api_key.isascii() and api_key.isprintable()):
        raise StartupError(
            f"{setting_prefix}_API_KEY holds a line break or another character that no key has."
        )


def _is_web_url(text: str) -> bool:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        return False
    return url.scheme in ("http", "https") and bool(url.host)
