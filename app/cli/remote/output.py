"""What the commands print. Stored text is never markup, and never controls the terminal."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import NoReturn

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

# Control characters, those that reorder a line, and halves of surrogate pairs.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_UNWRAPPED_WIDTH = 1_000_000


def _printable(text: str) -> str:
    """One line, with escapes for what the terminal would obey or cannot show."""
    encoding = sys.stdout.encoding or "utf-8"
    escaped = _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
    return escaped.encode(encoding, "backslashreplace").decode(encoding)


def say(line: str) -> None:
    print(_printable(line))


def warn(line: str) -> None:
    print(_printable(line), file=sys.stderr)


def complain(message: str) -> None:
    warn(f"memory-sidecar: {message}")


def fail(message: str) -> NoReturn:
    complain(message)
    raise typer.Exit(1)


def show_json(value: object) -> None:
    """In ASCII, which is safe for every terminal and encoding."""
    print(json.dumps(value, indent=2))


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, when_empty: str) -> None:
    """In a pipe nothing wraps, so that each row is a line."""
    table = Table(box=None, pad_edge=False, header_style="bold")
    for header in headers:
        table.add_column(header, overflow="fold", no_wrap=header == "uuid")
    for row in rows:
        table.add_row(*(Text(_printable("-" if cell is None else str(cell))) for cell in row))
    if not table.row_count:
        warn(when_empty)
    elif sys.stdout.isatty():
        Console().print(table)
    else:
        console = Console(width=_UNWRAPPED_WIDTH)
        for line in console.render_lines(table, pad=False):
            print("".join(segment.text for segment in line).rstrip())


def progress(amount: ProgressColumn) -> Progress:
    """Drawn on standard error, and only on a terminal."""
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}"), BarColumn(), amount, TimeElapsedColumn())
    return Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def day(moment: str | None) -> str | None:
    return moment and moment[:10]
