"""These are the failures that a caller can be told about. `detail` says what to change."""

from typing import ClassVar


class ServiceError(Exception):
    status: ClassVar[int] = 500
    code: ClassVar[str] = "internal_error"

    def __init__(self, detail: str, *, retry_after_seconds: int | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.retry_after_seconds = retry_after_seconds


class MissingGroupContext(ServiceError):
    status, code = 400, "missing_group_context"


class InvalidGroupId(ServiceError):
    status, code = 400, "invalid_group_id"


class InvalidCursor(ServiceError):
    status, code = 400, "invalid_cursor"


class Unauthenticated(ServiceError):
    status, code = 401, "unauthenticated"


class Forbidden(ServiceError):
    status, code = 403, "forbidden"


class NotFound(ServiceError):
    status, code = 404, "not_found"

    @classmethod
    def of(cls, what: str) -> "NotFound":
        """Return an error that reads the same for another group's id as for an unknown one."""
        return cls(f"This group has no {what} with that uuid.")


class Conflict(ServiceError):
    status, code = 409, "conflict"


class EmbedderMismatch(Conflict):
    """The group's vectors come from another embedder than this process uses."""


class QuotaExceeded(ServiceError):
    status, code = 409, "quota_exceeded"


class PreconditionFailed(ServiceError):
    status, code = 412, "precondition_failed"


class TooLarge(ServiceError):
    status, code = 413, "too_large"


class InvalidRequest(ServiceError):
    status, code = 422, "invalid_request"


class RateLimited(ServiceError):
    status, code = 429, "rate_limited"


class NotConfigured(ServiceError):
    status, code = 501, "not_configured"


class MemoryDisabled(ServiceError):
    status, code = 503, "memory_disabled"


class BackendUnavailable(ServiceError):
    status, code = 503, "backend_unavailable"


class ProviderUnavailable(ServiceError):
    status, code = 503, "provider_unavailable"


class StartupError(Exception):
    """The process cannot start as configured. The message is for the operator."""
