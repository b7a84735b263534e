"""Commands that rewrite stored groups. They open the store themselves, with the service's settings."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from app.domain.model.errors import ServiceError, StartupError

if TYPE_CHECKING:
    from app.domain.model.scope import Scope
    from app.portability.progress import Progress
    from app.providers.embedder import Embedder
    from app.store.graph.groups import Groups

commands = typer.Typer()

# Returns what to tell the operator.
type _Migration = Callable[[Groups, Embedder, Progress, Scope], Awaitable[str]]

_Named = Annotated[list[str] | None, typer.Argument(metavar="GROUP...", help="The groups' ids.")]
_NamedByOption = Annotated[
    list[str] | None, typer.Option("--group", "-g", help="A group's id, as an option.")
]


@commands.command()
def reembed(
    group_ids: _Named = None,
    more_ids: _NamedByOption = None,
    every_group: Annotated[bool, typer.Option("--all", help="Move every group.")] = False,
    pause_seconds: Annotated[
        float,
        typer.Option(min=0, help="How long running searches get to end before a group's vectors change."),
    ] = 3.0,
) -> None:
    """Move groups to the embedder that MEMORY_EMBEDDING_* configures. Run it again to resume."""
    from app.portability.reembedder import Reembedder

    async def move(groups: "Groups", embedder: "Embedder", progress: "Progress", scope: "Scope") -> str:
        moved = await Reembedder(groups, embedder, progress).move(scope, pause_seconds)
        return f"{'now' if moved else 'already'} uses {embedder.name} ({embedder.dimension} dimensions)."

    named = [*(group_ids or ()), *(more_ids or ())]
    if bool(named) == every_group:
        raise typer.BadParameter("Name the groups, or give --all.")
    _run(move, named)


@commands.command()
def adopt(group_ids: _Named = None, more_ids: _NamedByOption = None) -> None:
    """Take over graphs that stock Graphiti wrote, in place. Run it again to resume."""
    from app.portability.adopter import Adopter

    async def take_over(groups: "Groups", embedder: "Embedder", progress: "Progress", scope: "Scope") -> str:
        state = await Adopter(groups, embedder, progress).adopt(scope)
        if state is None:
            return "needs no adopting."
        return f"adopted, with {state.fact_count} facts and {state.entity_count} entities."

    named = [*(group_ids or ()), *(more_ids or ())]
    if not named:
        raise typer.BadParameter("Name the graphs to adopt. A graph's name becomes its group's id.")
    _run(take_over, named)


def _run(migration: _Migration, group_ids: list[str]) -> None:
    try:
        succeeded = asyncio.run(_migrate_all(migration, group_ids))
    except ServiceError as error:
        raise StartupError(error.detail) from None
    raise typer.Exit(0 if succeeded else 1)


async def _migrate_all(migration: _Migration, group_ids: list[str]) -> bool:
    """Every group, if none is named. One group's failure does not stop the others."""
    from app.access.scopes import service_scope
    from app.cli.progress_bars import progress_bars
    from app.settings.loading import load_settings
    from app.wiring.migration import open_for_migration

    succeeded = True
    async with AsyncExitStack() as stack:
        groups, embedder = await open_for_migration(load_settings(), stack)
        for group_id in dict.fromkeys(group_ids or await groups.group_ids()):
            try:
                scope = service_scope(group_id)
                await groups.wait_for_indexes(scope)
                with progress_bars() as progress:
                    outcome = await migration(groups, embedder, progress, scope)
                typer.echo(f"{group_id}: {outcome}")
            except ServiceError as error:
                typer.echo(f"{group_id}: {error.detail}", err=True)
                succeeded = False
    return succeeded
