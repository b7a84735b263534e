"""`jobs`: list, show, retry and delete."""

from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Any
from uuid import UUID

import typer

from app.cli.remote.connection import connected
from app.cli.remote.options import DEFAULT_URL, AsJson, Group, Key, Url, Uuid
from app.cli.remote.output import day, fail, say, show_json, show_table, warn
from app.cli.remote.waiting import failures_among
from app.domain.model.jobs import JobStatus

commands = typer.Typer(help="Watch, retry and delete jobs.", no_args_is_help=True)


@commands.command("list")
def list_jobs(
    status: JobStatus | None = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="The most jobs to list.")] = 100,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
    group: Group = None,
) -> None:
    """List jobs, oldest first."""
    with connected(url, key, group) as api:
        jobs = list(islice(api.items("/v1/jobs", status=status and status.value), limit + 1))
    _show(jobs[:limit], as_json, f"There are no {status or 'stored'} jobs.")
    if len(jobs) > limit:
        warn("There are more. Raise --limit, or choose a --status.")


@commands.command()
def show(
    uuid: Uuid, as_json: AsJson = False, url: Url = DEFAULT_URL, key: Key = None, group: Group = None
) -> None:
    """Show a job and its facts."""
    with connected(url, key, group) as api:
        job = api.get(f"/v1/jobs/{uuid}")
    if as_json:
        return show_json(job)
    _show([job], as_json, "")
    for fact in job["edges"]:
        say(f"  {fact['fact']}")


@commands.command()
def retry(
    uuids: Annotated[list[UUID] | None, typer.Argument(help="As `list` shows them.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Retry every failed job.")] = False,
    wait: Annotated[bool, typer.Option(help="Wait until they have run.")] = True,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
    group: Group = None,
) -> None:
    """Run failed jobs again."""
    if every == bool(uuids):
        raise typer.BadParameter("Name the jobs, or pass --all.")
    with connected(url, key, group) as api:
        chosen = uuids or [job["uuid"] for job in api.items("/v1/jobs", status="failed")]
        jobs = [api.post(f"/v1/jobs/{uuid}/retry", {}) for uuid in dict.fromkeys(chosen)]
        failed = {}
        if wait:
            failed = failures_among(api, [job["uuid"] for job in jobs])
            jobs = [api.get(f"/v1/jobs/{job['uuid']}") for job in jobs]
    _show(jobs, as_json, "There are no failed jobs.")
    if failed:
        fail(f"{len(failed)} of {len(jobs)} failed again.")


@commands.command()
def delete(
    uuid: Uuid, as_json: AsJson = False, url: Url = DEFAULT_URL, key: Key = None, group: Group = None
) -> None:
    """Delete a job. One that is not done takes its episode along."""
    with connected(url, key, group) as api:
        api.send("DELETE", f"/v1/jobs/{uuid}")
    if as_json:
        return show_json({"deleted": str(uuid)})
    say(f"Deleted the job {uuid}.")


def _show(jobs: Sequence[dict[str, Any]], as_json: bool, when_empty: str) -> None:
    if as_json:
        return show_json({"items": jobs})
    rows = ((j["uuid"], j["status"], day(j["created_at"]), len(j["edges"]), j["error"]) for j in jobs)
    show_table(("uuid", "status", "accepted", "facts", "error"), rows, when_empty=when_empty)
