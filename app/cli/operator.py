"""Commands that check and prepare a deployment. They read the same settings as the service."""

import asyncio
import json
import os
from dataclasses import asdict
from typing import Annotated

import typer

from app.domain.diagnostics import Finding, Level

commands = typer.Typer()

_COLOURS = {Level.OK: "green", Level.WARNING: "yellow", Level.FAILURE: "red"}


@commands.command()
def doctor(
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object per line.")] = False,
) -> None:
    """Check the settings, the store and the models, and say what to fix. Exits with 1 on a failure."""
    from app.doctor.checks import examine
    from app.telemetry.logs import configure_logs

    async def report() -> set[Level]:
        levels = set()
        async for part, finding in examine(os.environ):
            typer.echo(json.dumps({"part": part, **asdict(finding)}) if as_json else _line(part, finding))
            levels.add(finding.level)
        return levels

    configure_logs("error")
    if Level.FAILURE in asyncio.run(report()):
        raise typer.Exit(1)


def _line(part: str, finding: Finding) -> str:
    level = typer.style(f"{finding.level:<9}", _COLOURS[finding.level])
    fix = "" if finding.fix is None else f"\n{'':<20}{typer.style(finding.fix, bold=True)}"
    return f"{level}{part:<11}{finding.message}{fix}"


@commands.command()
def prefetch() -> None:
    """Download the models that the settings need, so that the service starts without a network."""
    from app.settings.loading import load_settings
    from app.wiring.prefetch import fetch_models

    async def report() -> None:
        async for model in fetch_models(load_settings()):
            typer.echo(f"{model} is ready.")

    asyncio.run(report())
