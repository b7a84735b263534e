"""Commands that are clients of a running service."""

import typer

from app.cli.remote import bridge, ingest, jobs, keys, queries, transfer

commands = typer.Typer()
commands.add_typer(ingest.commands)
commands.add_typer(queries.commands)
commands.add_typer(transfer.commands)
commands.add_typer(bridge.commands)
commands.add_typer(jobs.commands, name="jobs")
commands.add_typer(keys.commands, name="keys")
