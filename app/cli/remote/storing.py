"""This module sends the episodes of files that were read, and keeps count."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rich.progress import MofNCompleteColumn

from app.cli.remote.api import Api, Refusal
from app.cli.remote.output import progress
from app.cli.remote.waiting import failures_among
from app.domain.model.authority import Source
from app.domain.model.scope import Permission
from app.readers.reading import ID_PREFIX, Document

_BATCH_EPISODES = 200
_BATCH_BYTES = 2**20

type _Episode = dict[str, Any]


@dataclass(slots=True)
class Outcome:
    file: str
    notes: list[str]
    error: str | None
    added: int = 0
    already_stored: int = 0
    removed: int = 0
    # The error of each, by its uuid.
    failed_jobs: dict[str, str] = field(default_factory=dict)


class Storing:
    def __init__(self, api: Api, documents: Sequence[Document]) -> None:
        self._api = api
        self._files = [(each, Outcome(each.label, list(each.notes), each.error)) for each in documents]
        self._sent: set[str] = set()
        self._pending: dict[str, Outcome] = {}

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for _, outcome in self._files]

    def check_credential(self, *, must_read: bool) -> None:
        """Beforehand, so that no file is refused when half of it is stored."""
        credential = self._api.get("/v1/credential")
        if must_read and Permission.READ not in credential["scopes"]:
            raise Refusal("forbidden", "--replace needs a key with the `read` scope.")
        if Permission.APPROVE in credential["scopes"]:
            return
        allowed = Source(credential["max_source"])
        for document, outcome in self._files:
            highest = max((e["source"] for e in document.episodes), key=lambda s: s.rank, default=allowed)
            if highest.rank > allowed.rank:
                outcome.error = f"it asserts the source {highest}, above this key's max_source ({allowed})"

    def send(self) -> None:
        accepted = [(document, outcome) for document, outcome in self._files if outcome.error is None]
        with progress(MofNCompleteColumn()) as bar:
            task = bar.add_task("Sending", total=sum(len(document.episodes) for document, _ in accepted))
            for document, outcome in accepted:
                for batch in _batches(document.episodes):
                    self._send(batch, outcome, lambda count: bar.advance(task, count))

    def wait(self) -> None:
        for uuid, error in failures_among(self._api, list(self._pending)).items():
            self._pending[uuid].failed_jobs[uuid] = error

    def remove_stale(self) -> None:
        """What came from these files before and is in none of them now. A file with a fault keeps its own."""
        sound = {d.origin: o for d, o in self._files if o.error is None and not o.failed_jobs}
        stale, first_origins = [], {}
        for stored in self._api.items("/v1/episodes"):
            origin, external_id = stored["source_description"], stored["external_id"] or ""
            if external_id in self._sent:
                first_origins[external_id] = origin
            elif origin in sound and external_id.startswith(ID_PREFIX):
                stale.append((stored["uuid"], sound[origin]))
        for uuid, outcome in stale:
            self._api.send("DELETE", f"/v1/episodes/{uuid}", params={"reopen": True})
            outcome.removed += 1
        self._note_other_origins({id_: first for id_, first in first_origins.items() if first not in sound})

    def _note_other_origins(self, origins: dict[str, str | None]) -> None:
        """`origins` has, by `external_id`, the episodes that first came from a file that was not replaced."""
        for document, outcome in self._files:
            others = {origins.get(episode["external_id"]) for episode in document.episodes}
            outcome.notes += [
                f"part of it came from {other} first, and nothing from there was removed"
                for other in sorted(filter(None, others))
            ]

    def _send(self, batch: list[_Episode], outcome: Outcome, advance: Callable[[int], None]) -> None:
        try:
            jobs = self._api.post("/v1/episodes/bulk", {"episodes": batch})["jobs"]
        except Refusal as refusal:
            if len(batch) > 1 and refusal.code in ("conflict", "too_large"):
                for episode in batch:
                    self._send([episode], outcome, advance)
                return
            if refusal.code != "conflict":
                raise
            # An id stands for what its episode says, so this one is stored and came from another file.
            jobs = [None]
        for episode, job in zip(batch, jobs, strict=True):
            self._count(episode["external_id"], job, outcome)
        advance(len(batch))

    def _count(self, external_id: str, job: dict[str, Any] | None, outcome: Outcome) -> None:
        if job is None or external_id in self._sent or job["status"] == "done":
            outcome.already_stored += 1
        elif job["status"] == "failed":
            outcome.already_stored += 1
            outcome.failed_jobs[job["uuid"]] = job["error"]
        else:
            outcome.added += 1
            self._pending[job["uuid"]] = outcome
        self._sent.add(external_id)


def _batches(episodes: Sequence[_Episode]) -> Iterator[list[_Episode]]:
    batch: list[_Episode] = []
    size = 0
    for episode in episodes:
        batch.append(episode)
        size += len(json.dumps(episode))
        if len(batch) == _BATCH_EPISODES or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
