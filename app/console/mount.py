"""Serves the console at /console/."""

import hashlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import RedirectResponse

from app.domain.model.errors import NotFound

_FOLDER = Path(__file__).with_name("static")
# Ours and not the system's, because browsers refuse a module that a host's table calls text/plain.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With no policy allowed, the browser refuses to parse any string as markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # Revalidated, so that an upgrade never mixes old and new modules.
}


@dataclass(frozen=True, slots=True)
class _File:
    content: bytes
    media_type: str
    etag: str


def _read(path: Path) -> _File:
    content = path.read_bytes()
    return _File(content, _MEDIA_TYPES[path.suffix], f'"{hashlib.sha256(content).hexdigest()[:32]}"')


def mount_console(app: FastAPI) -> None:
    """The files are read once, so no request's path reaches the file system."""
    files = {
        path.relative_to(_FOLDER).as_posix(): _read(path)
        for path in _FOLDER.rglob("*")
        if path.suffix in _MEDIA_TYPES
    }
    route = partial(app.api_route, methods=["GET", "HEAD"], include_in_schema=False)

    @route("/")
    @route("/console")
    async def open_console() -> Response:
        return RedirectResponse("console/")  # Relative, to keep a proxy's path prefix.

    @route("/console/{name:path}")
    async def get_console_file(name: str, request: Request) -> Response:
        if (file := files.get(name or "index.html")) is None:
            raise NotFound("The console has no such file. It begins at /console/.")
        headers = _HEADERS | {"ETag": file.etag}
        if file.etag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        return Response(file.content, headers=headers, media_type=file.media_type)
