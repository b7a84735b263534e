"""An id, a log line, metrics and a span for every request, and the last stop for unexpected errors."""

import re
import secrets
import time
from contextlib import nullcontext
from http import HTTPMethod, HTTPStatus

import structlog
from opentelemetry.trace import INVALID_SPAN, Span
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.problems import problem_response
from app.domain.model.errors import ServiceError
from app.telemetry.logs import describe
from app.telemetry.metrics import Metrics
from app.telemetry.tracing import mark_failed, request_span

log = structlog.get_logger()

_REQUEST_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")
_PROBES = frozenset({"/healthz", "/readyz", "/metrics", "/graphiti/healthcheck"})
_CLIENT_CLOSED = 499


class ObservationMiddleware:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        offered = headers.get("x-request-id", "")
        request_id = offered if _REQUEST_ID.fullmatch(offered) else secrets.token_hex(8)
        structlog.contextvars.clear_contextvars()
        structlog.contextvars.bind_contextvars(request_id=request_id)
        is_probe = scope["path"] in _PROBES
        with nullcontext(INVALID_SPAN) if is_probe else request_span(headers.get("traceparent")) as span:
            span.set_attribute("request_id", request_id)
            await self._answer(scope, receive, send, request_id, span)

    async def _answer(self, scope: Scope, receive: Receive, send: Send, request_id: str, span: Span) -> None:
        started, status = time.perf_counter(), None

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", request_id.encode())]
            await send(message)

        try:
            await self._app(scope, receive, stamped)
        except ClientDisconnect:
            pass
        except Exception as error:
            log.error("request_crashed", **describe(error))
            if status is None:
                failure = ServiceError(f"An internal error. The service's log has it under {request_id}.")
                await problem_response(failure)(scope, receive, stamped)
        finally:
            self._observe(scope, status or _CLIENT_CLOSED, time.perf_counter() - started, span)

    def _observe(self, scope: Scope, status: int, seconds: float, span: Span) -> None:
        # The route's template, never its path, which holds ids.
        route = getattr(scope.get("route"), "path", "unmatched")
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
        self._metrics.requests.labels(method, route, status).inc()
        self._metrics.request_seconds.labels(method, route).observe(seconds)
        if route not in _PROBES:
            log.info("request", method=method, route=route, status=status, ms=round(seconds * 1000, 1))
        if span.is_recording():
            span.update_name(f"{method} {route}")
            span.set_attributes(
                {"http.request.method": method, "http.route": route, "http.response.status_code": status}
            )
            if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                mark_failed(span, str(status))
