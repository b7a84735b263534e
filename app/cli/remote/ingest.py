"""This module defines `ingest`, which stores files in memory."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli.remote.connection import connected
from app.cli.remote.ingest_report import show_outcomes, show_preview
from app.cli.remote.options import DEFAULT_URL, AsJson, Group, Key, Url
from app.cli.remote.storing import Storing
from app.domain.model.authority import Source
from app.readers.options import columns_named, encoding_named, time_named, zone_named
from app.readers.reading import Choices, DateOrder, DateSystem, Format

commands = typer.Typer()


def _reading(*names: str, help: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Reading", **more)


@commands.command()
def ingest(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Files, folders, or - for standard input.")
    ] = None,
    source: Annotated[Source | None, typer.Option(help="The authority of what names none.")] = None,
    tags: Annotated[list[str] | None, typer.Option("--tag", "-t", help="Tag everything. Repeatable.")] = None,
    session: Annotated[str | None, typer.Option(help="Put everything in this session.")] = None,
    user: Annotated[str | None, typer.Option(help="Whose data it is, where a file does not say.")] = None,
    reference_time: Annotated[
        str | None, typer.Option(help="The time of what has none, and the start of a recording.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Delete what the files held and no longer do.")
    ] = False,
    wait: Annotated[bool, typer.Option(help="Wait until the facts can be searched.")] = True,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print what would be stored.")] = False,
    format_: Annotated[Format | None, _reading("--format", help="In place of the file's ending.")] = None,
    encoding: Annotated[str | None, _reading(help="Such as cp1251 or shift_jis.")] = None,
    date_order: Annotated[DateOrder | None, _reading(help="For dates such as 03/04/2025.")] = None,
    date_system: Annotated[DateSystem | None, _reading(help="For day numbers such as 45720.")] = None,
    timezone: Annotated[str, _reading(help="For times without a zone, such as Europe/Paris.")] = "UTC",
    columns: Annotated[
        list[str] | None,
        _reading("--column", metavar="FIELD=HEADER", help="What a column holds. Repeatable."),
    ] = None,
    sheet: Annotated[str | None, _reading(help="Only this sheet of a workbook.")] = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
    group: Group = None,
) -> None:
    """Store documents, mail, chats, tables and exports. Running it again adds nothing twice."""
    # Their libraries would slow every command's start.
    from app.api.schemas.file_limits import fault_in
    from app.readers.files import FileReader

    choices = Choices(
        format=format_,
        encoding=encoding and _parsed(encoding_named, encoding, "--encoding"),
        date_order=date_order,
        date_system=date_system,
        timezone=_parsed(zone_named, timezone, "--timezone"),
        columns=_parsed(columns_named, columns or [], "--column"),
        sheet=sheet,
        source=source,
        tags=tuple(tags or ()),
        session_id=session,
        user_id=user,
        reference_time=_parsed(time_named, reference_time, "--reference-time") if reference_time else None,
    )
    documents = FileReader(choices, fault_in).read_paths(_inputs(paths, replace, wait))
    if dry_run:
        return show_preview(list(documents), as_json)
    with connected(url, key, group) as api:
        storing = Storing(api, list(documents))
        storing.check_credential(must_read=replace)
        storing.send()
        if wait:
            storing.wait()
        if replace:
            storing.remove_stale()
    show_outcomes(storing.outcomes, as_json)


def _inputs(paths: list[Path] | None, replace: bool, wait: bool) -> list[Path]:
    if not paths and sys.stdin.isatty():
        raise typer.BadParameter("Name a file or a folder, or pipe text in.")
    paths = paths or [Path("-")]
    if replace and Path("-") in paths:
        raise typer.BadParameter("--replace needs files: standard input has no earlier version.")
    if replace and not wait:
        raise typer.BadParameter("--replace deletes the old once the new is done, so it has to wait.")
    return paths


def _parsed[S, T](parse: Callable[[S], T], value: S, flag: str) -> T:
    try:
        return parse(value)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint=flag) from None
