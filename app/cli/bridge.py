"""The command that desktop MCP clients start."""

import asyncio
from typing import Annotated

import typer

from app.cli.checks import fits_a_header, is_web_address
from app.cli.remote.options import DEFAULT_URL
from app.domain.errors import StartupError
from app.domain.scope import GROUP_ID

commands = typer.Typer()


@commands.command()
def mcp(
    key: Annotated[str, typer.Option(envvar="MEMORY_KEY", help="An API key or a JWT.")],
    url: Annotated[str, typer.Option(envvar="MEMORY_URL", help="The service.")] = DEFAULT_URL,
    group: Annotated[
        str | None, typer.Option(envvar="MEMORY_GROUP", help="Needed unless the key has exactly one group.")
    ] = None,
) -> None:
    """Serve a running service's MCP tools on standard input and output."""
    if not is_web_address(url):
        raise StartupError("--url must be an http or https address, such as http://127.0.0.1:8000.")
    if not (key := key.strip()) or not fits_a_header(key):
        raise StartupError("--key must be an API key or a JWT.")
    if group and not GROUP_ID.fullmatch(group):
        raise StartupError("--group is 1 to 128 characters of A-Z, a-z, 0-9, _ and -.")
    from app.mcp.bridge import run_bridge

    asyncio.run(run_bridge(url, key, group))
