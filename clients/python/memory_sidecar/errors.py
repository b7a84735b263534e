"""These are the errors that the client raises. All derive from `SidecarError`."""

import httpx


class SidecarError(Exception):
    """A call to the service failed."""


class ConnectionFailed(SidecarError):
    """The service could not be reached, or its reply did not arrive whole and in time."""


class UnexpectedReply(SidecarError):
    """The reply is not what the route answers with, as when the URL is that of another program."""


class ApiError(SidecarError):
    """The service refused the request. Programs read `code`, which is stable, and people read `detail`."""

    def __init__(
        self,
        status: int,
        code: str,
        detail: str,
        request_id: str | None = None,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(status, code, detail, request_id, retry_after)
        self.status = status
        self.code = code
        self.detail = detail
        self.request_id = request_id
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.status} {self.code}: {self.detail}"


class BadRequest(ApiError):
    """The group or the cursor is missing or malformed (400)."""


class Unauthenticated(ApiError):
    """The key or token is not valid (401)."""


class Forbidden(ApiError):
    """The credential lacks the scope, the group or the authority (403)."""


class NotFound(ApiError):
    """The group has no such record (404)."""


class Conflict(ApiError):
    """The request contradicts what is stored (409)."""


class Gone(ApiError):
    """The events that follow a change feed's cursor are no longer kept (410)."""


class PreconditionFailed(ApiError):
    """The fact has changed since its `etag` was read (412)."""


class TooLarge(ApiError):
    """The body is over the limit (413)."""


class InvalidRequest(ApiError):
    """A field is not valid, and `detail` names it (422)."""


class RateLimited(ApiError):
    """There were too many requests, or the group's queue is full (429)."""


class NotConfigured(ApiError):
    """The request needs a model that the deployment lacks (501)."""


class Unavailable(ApiError):
    """The service, its store or its model is down (502, 503 or 504)."""


_BY_STATUS: dict[int, type[ApiError]] = {
    400: BadRequest,
    401: Unauthenticated,
    403: Forbidden,
    404: NotFound,
    409: Conflict,
    410: Gone,
    412: PreconditionFailed,
    413: TooLarge,
    422: InvalidRequest,
    429: RateLimited,
    501: NotConfigured,
    502: Unavailable,
    503: Unavailable,
    504: Unavailable,
}


def error_of(response: httpx.Response) -> ApiError:
    """Return the error for a reply, which may be a proxy's page and not the service's problem."""
    try:
        problem = response.json()
        code, detail = problem["code"], problem["detail"]
    except (KeyError, TypeError, ValueError):
        code, detail = "http_error", f"{response.reason_phrase}, from something other than the service."
    seconds = response.headers.get("Retry-After", "")
    return _BY_STATUS.get(response.status_code, ApiError)(
        response.status_code,
        code,
        detail,
        response.headers.get("X-Request-Id"),
        int(seconds) if seconds.isdecimal() else None,
    )
