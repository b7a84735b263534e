"""The command's entry point."""

import gc
import sys

import typer

from app.cli import migration, operator, remote, server
from app.domain.model.errors import StartupError
from app.settings.libraries import silence_libraries

cli = typer.Typer(
    help="Long-term memory for AI agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (server, remote, operator, migration):
    cli.add_typer(module.commands)


def main() -> None:
    silence_libraries()
    gc.set_threshold(20_000)  # At the default of 700, collections slow the imports and every search.
    try:
        cli(prog_name="memory-sidecar")
    except StartupError as error:
        print(f"memory-sidecar: {error}", file=sys.stderr)
        sys.exit(1)
