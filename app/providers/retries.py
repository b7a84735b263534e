"""This module gives calls to providers a deadline, a few retries, and an error that is safe to show."""

import asyncio
import math
import random
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx

from app.domain.model.errors import ProviderUnavailable

FIRST_PAUSE_SECONDS = 0.5
_MAX_PAUSE_SECONDS = 60.0
_MAX_RETRY_AFTER_SECONDS = 3600.0
_OUTAGES = frozenset({"rate_limited", "server_error", "timeout", "unreachable"})
_REJECTIONS = frozenset({400, 413, 422})
# Google's APIs give the wait in the error's `RetryInfo` detail, and send no header.
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')

_ADVICE = {
    401: "check the API key",
    403: "check the API key",
    404: "check the base URL and the model name",
}


class RequestRejected(ProviderUnavailable):
    """The provider will not take a request of this shape or size, though it may take another."""


class AttemptFailed(Exception):
    """One try failed. `cause` is in our own words, because a provider's may quote tenant text or a key."""

    def __init__(
        self,
        outcome: str,
        cause: str,
        *,
        retryable: bool = True,
        retry_after: float | None = None,
        status: int | None = None,
    ) -> None:
        super().__init__(cause)
        self.outcome = outcome  # One of a few fixed words, fit for a metric label.
        self.cause = cause
        self.retryable = retryable
        self.retry_after = retry_after
        self.status = status


def unreachable() -> AttemptFailed:
    return AttemptFailed("unreachable", "it could not be reached")


def invalid_reply(problem: str = "was not valid JSON") -> AttemptFailed:
    return AttemptFailed("invalid_reply", f"its reply {problem}")


def bad_status(status: int, headers: Mapping[str, str], body: str = "") -> AttemptFailed:
    cause = f"it answered HTTP {status}"
    if status in (408, 429) or status >= 500:
        outcome = "rate_limited" if status == 429 else "server_error"
        in_body = _RETRY_DELAY.search(body)
        wait = retry_after_seconds(in_body[1] if in_body else headers.get("retry-after"))
        return AttemptFailed(outcome, cause, retry_after=wait, status=status)
    advice = f"; {_ADVICE[status]}" if status in _ADVICE else ""
    return AttemptFailed("refused", cause + advice, retryable=False, status=status)


def retry_after_seconds(header: str | None) -> float | None:
    """Return the wait that a `Retry-After` header asks for, in seconds or as a date, up to our cap."""
    if not header:
        return None
    try:
        seconds = float(header)
    except ValueError:
        try:
            moment = parsedate_to_datetime(header)
        except (ValueError, OverflowError):
            return None
        seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return None if math.isnan(seconds) else min(max(seconds, 0.0), _MAX_RETRY_AFTER_SECONDS)


@asynccontextmanager
async def deadline(seconds: float) -> AsyncIterator[None]:
    """Bounds a whole try. httpx's own timeout starts again with every byte that arrives."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise AttemptFailed("timeout", "it timed out") from None
    except httpx.RequestError:
        raise unreachable() from None


async def with_retries[T](attempt: Callable[[], Awaitable[T]], *, what: str, attempts: int) -> T:
    """Repeats `attempt` while it raises a retryable `AttemptFailed`, then raises `ProviderUnavailable`.

    `what` opens the error's sentence, as in "The reranker". The error has a `retry_after_seconds`
    exactly when the cause is a rate limit or an outage, which time alone may mend.
    """
    made = 0
    while True:
        made += 1
        try:
            return await attempt()
        except AttemptFailed as failure:
            too_long = (failure.retry_after or 0) > _MAX_PAUSE_SECONDS
            if made >= attempts or too_long or not failure.retryable:
                raise _given_up(what, made, failure) from None
            await asyncio.sleep(_pause_seconds(made, failure))


def _pause_seconds(made: int, failure: AttemptFailed) -> float:
    if failure.retry_after is not None:
        return failure.retry_after
    # Jitter keeps calls that failed together from coming back together.
    return min(FIRST_PAUSE_SECONDS * 2.0 ** (made - 1), _MAX_PAUSE_SECONDS) * random.uniform(0.5, 1.0)


def _given_up(what: str, made: int, failure: AttemptFailed) -> ProviderUnavailable:
    tries = "1 attempt" if made == 1 else f"{made} attempts"
    kind = RequestRejected if failure.status in _REJECTIONS else ProviderUnavailable
    wait = max(1, math.ceil(failure.retry_after or 0)) if failure.outcome in _OUTAGES else None
    return kind(f"{what} failed after {tries}: {failure.cause}.", retry_after_seconds=wait)
