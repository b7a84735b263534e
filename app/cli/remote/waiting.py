"""This module waits for jobs, and shows how far they are."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from rich.progress import MofNCompleteColumn

from app.cli.remote.api import Api, Refusal
from app.cli.remote.output import progress
from app.domain.model.jobs import JobStatus

_CHECKPOINTS = 50
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.05, 1.0
_PENDING = [status.value for status in JobStatus if not status.is_finished]


def failures_among(api: Api, uuids: Sequence[str]) -> dict[str, str]:
    """Once all have finished: the error of each job that failed."""
    if not uuids:
        return {}
    own, step = set(uuids), max(1, len(uuids) // _CHECKPOINTS)
    with progress(MofNCompleteColumn()) as bar:
        task = bar.add_task("Processing", total=len(uuids))
        # Jobs run in order, so a few of them show the progress of all.
        for position in range(step, len(uuids) + 1, step):
            _wait_while(partial(_is_pending, api, uuids[position - 1]))
            bar.update(task, completed=position)
        # One that is being tried again may finish after those behind it.
        _wait_while(partial(_any_pending, api, own))
    return {job["uuid"]: job["error"] for job in api.items("/v1/jobs", status="failed") if job["uuid"] in own}


def _is_pending(api: Api, uuid: str) -> bool:
    try:
        return api.get(f"/v1/jobs/{uuid}")["status"] in _PENDING
    except Refusal as refusal:
        if refusal.code == "not_found":  # It was deleted, or is another agent's.
            return False
        raise


def _any_pending(api: Api, uuids: set[str]) -> bool:
    return any(job["uuid"] in uuids for status in _PENDING for job in api.items("/v1/jobs", status=status))


def _wait_while(is_busy: Callable[[], bool]) -> None:
    pause = _FIRST_PAUSE_SECONDS
    while is_busy():
        time.sleep(pause)
        pause = min(pause * 1.5, _LONGEST_PAUSE_SECONDS)
