"""Options that several commands share."""

from typing import Annotated
from uuid import UUID

import typer

DEFAULT_URL = "http://127.0.0.1:8000"
_PANEL = "Service"

Url = Annotated[str, typer.Option("--url", envvar="MEMORY_URL", help="Its address.", rich_help_panel=_PANEL)]
Key = Annotated[
    str | None,
    typer.Option(
        "--key",
        envvar="MEMORY_KEY",
        help="An API key or JWT. For a service on this machine, the default is its admin key.",
        rich_help_panel=_PANEL,
    ),
]
Group = Annotated[
    str | None,
    typer.Option(
        "--group",
        "-g",
        envvar="MEMORY_GROUP",
        help="The group. Not needed with a key that has only one.",
        rich_help_panel=_PANEL,
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Uuid = Annotated[UUID, typer.Argument(help="As `list` shows it.")]
