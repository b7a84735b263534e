"""`export` and `import`."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Annotated

import httpx
import typer
from rich.progress import DownloadColumn

from app.cli.remote.connection import connected
from app.cli.remote.options import DEFAULT_URL, AsJson, Group, Key, Url
from app.cli.remote.output import fail, progress, say, show_json

commands = typer.Typer()

_STANDARD = Path("-")
_CHUNK_BYTES = 2**18
_LAST_LINE_BYTES = 2**16
_SHOWN_KINDS = {"episode": "episodes", "entity": "entities", "fact": "facts"}


@commands.command()
def export(
    file: Annotated[Path, typer.Argument(help="Where to write, or - for standard output.")] = _STANDARD,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
    group: Group = None,
) -> None:
    """Write a whole group as JSON Lines. A file appears only when it is complete."""
    with (
        connected(url, key, group) as api,
        _destination(file) as destination,
        closing(api.send("GET", "/v1/export", stream=True)) as response,
    ):
        counts = _copy_export(response, destination)
    if file == _STANDARD:
        return None
    if as_json:
        return show_json({"file": str(file), "counts": counts})
    say(f"Exported to {file} ({_listed(counts)}).")


@commands.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="An export, or - for standard input.")],
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
    group: Group = None,
) -> None:
    """Read an export into an empty group: all of it, or nothing."""
    with connected(url, key, group) as api, _rereadable(file) as source, progress(DownloadColumn()) as bar:
        task = bar.add_task("Importing", total=source.seek(0, 2))
        chunks = _Chunks(source, lambda position: bar.update(task, completed=position))
        result = api.upload("/v1/import", chunks, "application/x-ndjson")
    if as_json:
        return show_json(result)
    counts = {kind: result[f"{kind}_count"] for kind in _SHOWN_KINDS}
    say(f"Imported into {result['group_id']} ({_listed(counts)}).")


def _copy_export(response: httpx.Response, destination: IO[bytes]) -> dict[str, int]:
    """Returns the closing record's counts."""
    tail = b""
    with progress(DownloadColumn()) as bar:
        task = bar.add_task("Exporting", total=None)
        for chunk in response.iter_bytes(_CHUNK_BYTES):
            destination.write(chunk)
            tail = (tail + chunk)[-_LAST_LINE_BYTES:]
            bar.advance(task, len(chunk))
    try:
        last = json.loads(tail.rstrip().rpartition(b"\n")[2])
    except ValueError:
        last = None
    if not isinstance(last, dict) or last.get("type") != "end":
        fail("The export broke off before its closing record. Run it again.")
    return dict(last["counts"])


@contextmanager
def _destination(file: Path) -> Iterator[IO[bytes]]:
    if file == _STANDARD:
        yield sys.stdout.buffer
    elif file.exists() and not file.is_file():  # A pipe or a device must not be replaced.
        with file.open("wb") as stream:
            yield stream
    else:
        file = file.resolve()
        if not file.parent.is_dir():
            fail(f"There is no folder {file.parent}.")
        with tempfile.NamedTemporaryFile(dir=file.parent, suffix=".part", delete_on_close=False) as part:
            yield part.file
            part.flush()
            os.fsync(part.fileno())
            part.close()
            Path(part.name).replace(file)


@contextmanager
def _rereadable(file: Path) -> Iterator[IO[bytes]]:
    """A pipe is copied first, since a request that has to wait is sent again."""
    if file != _STANDARD and file.is_file():
        with file.open("rb") as source:
            yield source
        return
    with tempfile.TemporaryFile() as copy, ExitStack() as stack:
        shutil.copyfileobj(
            sys.stdin.buffer if file == _STANDARD else stack.enter_context(file.open("rb")), copy
        )
        yield copy


@dataclass(frozen=True, slots=True)
class _Chunks:
    source: IO[bytes]
    on_progress: Callable[[int], None]

    def __iter__(self) -> Iterator[bytes]:
        self.source.seek(0)
        while chunk := self.source.read(_CHUNK_BYTES):
            yield chunk
            self.on_progress(self.source.tell())


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{plural}: {counts.get(kind, 0):,}" for kind, plural in _SHOWN_KINDS.items())
