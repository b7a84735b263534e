"""What `ingest` prints. It ends with exit code 1 if any file has a fault."""

from collections.abc import Sequence
from dataclasses import asdict

import typer

from app.cli.remote.output import complain, counted, say, show_json, warn
from app.cli.remote.storing import Outcome
from app.readers.reading import Document, with_fact_fields

_SHOWN_FAILURES = 3
_NOT_PREVIEWED = ("content", "external_facts", "external_id", "kind", "name", "source_description")


def show_preview(documents: Sequence[Document], as_json: bool) -> None:
    if as_json:
        files = [
            {"file": d.label, "notes": d.notes, "error": d.error, "episodes": d.episodes} for d in documents
        ]
        show_json({"files": files})
    for document in documents:
        if document.episodes and not as_json:
            _show_episodes(document)
        _remark(document.label, document.notes, document.error)
    if any(document.error for document in documents):
        raise typer.Exit(1)


def show_outcomes(outcomes: Sequence[Outcome], as_json: bool) -> None:
    if as_json:
        show_json({"files": [asdict(outcome) for outcome in outcomes]})
    for outcome in outcomes:
        if (outcome.added or outcome.already_stored) and not as_json:
            _show_counts(outcome)
        _remark(outcome.file, outcome.notes, outcome.error)
        if outcome.failed_jobs:
            _show_failures(outcome)
    if any(outcome.error or outcome.failed_jobs for outcome in outcomes):
        raise typer.Exit(1)


def _show_episodes(document: Document) -> None:
    say(f"{document.label}: {counted(len(document.episodes), 'episode')}")
    for episode in document.episodes:
        fields = sorted((shown := with_fact_fields(episode)).items())
        details = (f"{name}={value}" for name, value in fields if name not in _NOT_PREVIEWED)
        for line in shown["content"].split("\n"):
            say(f"  {line}".rstrip())
        say(f"      {', '.join(details)}")


def _show_counts(outcome: Outcome) -> None:
    others = {"already stored": outcome.already_stored, "removed": outcome.removed}
    counts = "".join(f", {count:,} {what}" for what, count in others.items() if count)
    say(f"{outcome.file}: {counted(outcome.added, 'episode')} added{counts}")


def _show_failures(outcome: Outcome) -> None:
    causes = " ".join(list(dict.fromkeys(outcome.failed_jobs.values()))[:_SHOWN_FAILURES])
    failed = counted(len(outcome.failed_jobs), "job")
    complain(f"{outcome.file}: {failed} failed. {causes} `jobs retry --all` tries again.")


def _remark(file: str, notes: Sequence[str], error: str | None) -> None:
    for note in notes:
        warn(f"note: {file}: {note}")
    if error:
        complain(f"{file}: {error}.")
