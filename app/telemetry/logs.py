"""One JSON object per line on standard error."""

import logging
import sys
import threading
import traceback
from pathlib import Path

import structlog

# Libraries log queries, prompts and exception texts, so only these may say more than their name.
_TRUSTED_LOGGERS = ("uvicorn",)


def describe(error: BaseException) -> dict[str, object]:
    """Where an exception came from, without its message, which may quote a tenant."""
    frames = traceback.extract_tb(error.__traceback__)[-8:]
    trace = [f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno} {frame.name}" for frame in frames]
    return {"error": type(error).__name__, "trace": trace}


class _LibraryHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        fields: dict[str, object] = {"logger": record.name, "at": f"{record.module}:{record.lineno}"}
        if record.name.startswith(_TRUSTED_LOGGERS) and "Traceback" not in record.getMessage():
            fields["message"] = record.getMessage()
        if record.exc_info and record.exc_info[1]:
            fields |= describe(record.exc_info[1])
        structlog.get_logger().log(record.levelno, "library", **fields)


def _log_stray(error: BaseException | None) -> None:
    structlog.get_logger().error("stray_error", **(describe(error) if error else {}))


def configure_logs(level: str) -> None:
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", utc=True),
            structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(handlers=[_LibraryHandler(logging.WARNING)], level=logging.WARNING, force=True)
    # Python itself would print these as plain text, with their messages.
    logging.captureWarnings(True)
    threading.excepthook = lambda caught: _log_stray(caught.exc_value)
    sys.unraisablehook = lambda caught: _log_stray(caught.exc_value)
