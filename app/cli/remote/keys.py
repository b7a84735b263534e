"""`keys`: list, create and revoke."""

from typing import Annotated, Any

import typer

from app.cli.remote.connection import connected
from app.cli.remote.options import DEFAULT_URL, AsJson, Key, Url, Uuid
from app.cli.remote.output import day, say, show_json, show_table, warn
from app.domain.model.authority import Source
from app.domain.model.scope import Permission

commands = typer.Typer(help="List, create and revoke API keys.", no_args_is_help=True)


@commands.command("list")
def list_keys(as_json: AsJson = False, url: Url = DEFAULT_URL, key: Key = None) -> None:
    """List the keys, without their secrets."""
    with connected(url, key) as api:
        keys = list(api.items("/v1/keys"))
    if as_json:
        return show_json({"items": keys})
    rows = ((k["uuid"], k["agent_id"], _groups(k), ",".join(k["scopes"]), day(k["expires_at"])) for k in keys)
    show_table(("uuid", "agent", "groups", "scopes", "expires"), rows, when_empty="There are no keys.")


def _groups(key: dict[str, Any]) -> str:
    return ",".join([*key["groups"], *(f"{group} (read)" for group in key.get("read_groups", ()))])


@commands.command()
def create(
    agent_id: Annotated[str, typer.Argument(help="Who will use it.")],
    groups: Annotated[
        list[str] | None,
        typer.Option(
            "--group",
            "-g",
            envvar="MEMORY_GROUP",
            help="A group, a prefix such as 'acme_*', or '*'. Repeatable.",
        ),
    ] = None,
    read_groups: Annotated[
        list[str] | None,
        typer.Option("--read-group", help="A group or prefix that it may only read. Repeatable."),
    ] = None,
    scopes: Annotated[
        list[Permission] | None, typer.Option("--scope", "-s", help="Repeatable.", show_default="read, write")
    ] = None,
    max_source: Annotated[Source | None, typer.Option(help="The highest authority it may assert.")] = None,
    user_id: Annotated[str | None, typer.Option(help="The only user that it may name.")] = None,
    expires_at: Annotated[str | None, typer.Option(help="A time such as 2030-01-31.")] = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Create a key, and print its secret."""
    if not (groups or read_groups):
        raise typer.BadParameter("Name at least one --group or --read-group.")
    grants = {"groups": groups or [], "scopes": scopes or [Permission.READ, Permission.WRITE]}
    if read_groups:
        grants["read_groups"] = read_groups
    limits = {"max_source": max_source, "user_id": user_id, "expires_at": expires_at}
    with connected(url, key) as api:
        created = api.post("/v1/keys", {"agent_id": agent_id, **grants, **limits}, repeatable=False)
    if as_json:
        return show_json(created)
    warn(f"Created the key {created['uuid']} ({', '.join(created['scopes'])}). It is shown only once:")
    say(created["key"])


@commands.command()
def revoke(uuid: Uuid, as_json: AsJson = False, url: Url = DEFAULT_URL, key: Key = None) -> None:
    """Revoke a key at once."""
    with connected(url, key) as api:
        api.send("DELETE", f"/v1/keys/{uuid}")
    if as_json:
        return show_json({"revoked": str(uuid)})
    say(f"Revoked the key {uuid}.")
