"""This module stores the episodes of an upload, and deletes those that its earlier version had."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import batched

from pydantic import ValidationError

from app.api.problems import invalid_request
from app.api.schemas.episodes import EpisodeInput, to_submissions
from app.curation.eraser import Eraser
from app.domain.model.errors import NotFound
from app.domain.model.filters import ListFilter
from app.domain.model.jobs import Job
from app.domain.model.scope import Scope
from app.explore.listing import RecordReader
from app.ingest.intake import Intake
from app.ingest.submission import Submission
from app.readers.reading import ID_PREFIX, Document

_BATCH_EPISODES = 1_000
_PAGE_EPISODES = 200


def submissions_of(scope: Scope, document: Document) -> list[Submission]:
    try:
        episodes = [EpisodeInput.model_validate(episode) for episode in document.episodes]
    except ValidationError as error:
        raise invalid_request(error.errors()) from None
    return [replace(each, id_is_digest=True) for each in to_submissions(scope, episodes)]


async def submit_all(intake: Intake, scope: Scope, submissions: Sequence[Submission]) -> list[Job]:
    """Submit in batches, so that no write is larger than a bulk request's."""
    # Checked first, or a last row above the key's authority would leave the file half stored.
    for source in {submission.highest_source for submission in submissions}:
        scope.credential.actor.require_authority(source.rank, f"Asserting the source {source}")
    return [
        job for batch in batched(submissions, _BATCH_EPISODES) for job in await intake.submit(scope, batch)
    ]


async def remove_stale(scope: Scope, document: Document, reader: RecordReader, eraser: Eraser) -> int:
    """Delete the episodes that came from a file of this name and are not in it now. Return their number."""
    current = {episode["external_id"] for episode in document.episodes}
    stale: list[str] = []
    cursor = None
    while True:
        page = await reader.episodes(scope, ListFilter(), _PAGE_EPISODES, cursor)
        stale += [
            episode.uuid
            for episode in page.items
            if episode.source_description == document.origin
            and (episode.external_id or "").startswith(ID_PREFIX)
            and episode.external_id not in current
        ]
        if not (cursor := page.next_cursor):
            break
    for uuid in stale:
        with suppress(NotFound):  # Another upload of the same file was first.
            await eraser.delete_episode(scope, uuid, None, reopen=True)
    return len(stale)
