"""The command that desktop MCP clients start."""

import asyncio
from typing import Annotated

import typer

from app.cli.remote.checks import check_group, check_url, checked_key
from app.cli.remote.options import DEFAULT_URL, Group, Url

commands = typer.Typer()


@commands.command()
def mcp(
    key: Annotated[str, typer.Option(envvar="MEMORY_KEY", help="An API key or a JWT.")],
    url: Url = DEFAULT_URL,
    group: Group = None,
) -> None:
    """Serve a running service's MCP tools on standard input and output."""
    check_url(url)
    key = checked_key(key)
    check_group(group)
    from app.mcp.bridge import run_bridge

    asyncio.run(run_bridge(url, key, group))
