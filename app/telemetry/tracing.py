"""OpenTelemetry spans, which cost one comparison while tracing is off.

The provider is ours alone. As the global one it would also export the spans of libraries, which quote
queries and exception messages.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.metadata import version

import structlog
from opentelemetry.context import Context
from opentelemetry.trace import (
    INVALID_SPAN,
    Span,
    SpanKind,
    StatusCode,
    Tracer,
    format_trace_id,
    get_current_span,
)
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from app.domain.model.errors import ServiceError, StartupError

_SERVICE = "memory-sidecar"
_EXPORT_TIMEOUT_SECONDS = 5
_NO_SPAN = nullcontext(INVALID_SPAN)

_tracer: Tracer | None = None


def span(name: str, **attributes: str | int) -> AbstractContextManager[Span]:
    """Names and attributes must be our own words and numbers, never a caller's."""
    return _NO_SPAN if _tracer is None else _recorded(_tracer, name, attributes)


def inner_span(name: str, **attributes: str | int) -> AbstractContextManager[Span]:
    """Only inside a traced request or job, for steps that background polling also takes."""
    if _tracer is None or not get_current_span().is_recording():
        return _NO_SPAN
    return _recorded(_tracer, name, attributes)


def request_span(traceparent: str | None) -> AbstractContextManager[Span]:
    """Joins the caller's trace. `tracestate` and baggage are free text, and are left behind."""
    if _tracer is None:
        return _NO_SPAN
    parent = TraceContextTextMapPropagator().extract({"traceparent": traceparent or ""})
    return _recorded(_tracer, "request", {}, SpanKind.SERVER, parent)


@contextmanager
def _recorded(
    tracer: Tracer,
    name: str,
    attributes: dict[str, str | int],
    kind: SpanKind = SpanKind.INTERNAL,
    parent: Context | None = None,
) -> Iterator[Span]:
    with (
        tracer.start_as_current_span(
            name, parent, kind, attributes, record_exception=False, set_status_on_exception=False
        ) as current,
        structlog.contextvars.bound_contextvars(
            trace_id=format_trace_id(current.get_span_context().trace_id)
        ),
    ):
        try:
            yield current
        except Exception as error:
            mark_failed(current, error.code if isinstance(error, ServiceError) else type(error).__name__)
            raise


def mark_failed(failed: Span, error_type: str) -> None:
    failed.set_status(StatusCode.ERROR)
    failed.set_attribute("error.type", error_type)


def require_exporter() -> None:
    try:
        import opentelemetry.exporter.otlp.proto.http.trace_exporter  # noqa: F401
    except ImportError:
        raise StartupError(
            "MEMORY_OTLP_ENDPOINT needs an extra: pip install 'memory-sidecar[tracing]'"
        ) from None


@contextmanager
def exporting(endpoint: str, sample_ratio: float) -> Iterator[None]:
    """Sends spans to an OTLP/HTTP collector from a background thread, and the last of them on exit."""
    global _tracer
    require_exporter()
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
    from opentelemetry.sdk.trace.sampling import ParentBasedTraceIdRatio

    ours = Resource.create({"service.name": _SERVICE, "service.version": version(_SERVICE)})
    provider = TracerProvider(
        ParentBasedTraceIdRatio(sample_ratio),
        ours.merge(OTELResourceDetector().detect()),
        shutdown_on_exit=False,
    )
    url = f"{endpoint.rstrip('/').removesuffix('/v1/traces')}/v1/traces"
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(url, timeout=_EXPORT_TIMEOUT_SECONDS)))
    _tracer = provider.get_tracer(_SERVICE)
    try:
        yield
    finally:
        _tracer = None
        provider.shutdown()
