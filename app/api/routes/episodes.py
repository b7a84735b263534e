"""These routes store, read and delete episodes."""

import asyncio

from fastapi import APIRouter, Response

from app.api.following import Wait, follow
from app.api.guards import ReadScope, WriteScope
from app.api.large_bodies import LargeBodyRoute
from app.api.schemas.episodes import BulkEpisodesInput, EpisodeInput, to_submissions
from app.api.schemas.jobs import Job, JobList
from app.api.schemas.messages import MessagesInput
from app.api.schemas.records import Episode, EpisodePage
from app.api.uses import (
    DeletionParameters,
    EpisodeParameters,
    PathUuid,
    UsesEraser,
    UsesIntake,
    UsesJobTracker,
    UsesRecordReader,
)
from app.domain.concurrency import in_thread_if_many

router = APIRouter(prefix="/v1", tags=["episodes"], route_class=LargeBodyRoute)
_FINISHED = "With `wait`: the work is done or has failed."
_CHARS_PER_RECORD = 100


@router.post("/episodes", status_code=202, responses={200: {"model": Job, "description": _FINISHED}})
async def create_episode(
    body: EpisodeInput,
    scope: WriteScope,
    intake: UsesIntake,
    tracker: UsesJobTracker,
    response: Response,
    wait: Wait = False,
) -> Job:
    """Stores an episode, and answers once it is safe. A job then turns it into facts."""
    size = len(body.external_facts or ()) + len(body.content) // _CHARS_PER_RECORD
    accepted = await intake.submit(
        scope, await in_thread_if_many(size, lambda: to_submissions(scope, [body]))
    )
    (job,) = await follow(tracker, scope, accepted, response, wait)
    return job


@router.post("/episodes/bulk", status_code=202, responses={200: {"model": JobList, "description": _FINISHED}})
async def create_episodes(
    body: BulkEpisodesInput,
    scope: WriteScope,
    intake: UsesIntake,
    tracker: UsesJobTracker,
    response: Response,
    wait: Wait = False,
) -> JobList:
    """Stores up to 1,000 episodes. All are accepted, or none."""
    submissions = await asyncio.to_thread(to_submissions, scope, body.episodes)
    return JobList(jobs=await follow(tracker, scope, await intake.submit(scope, submissions), response, wait))


@router.post("/messages", status_code=202, responses={200: {"model": JobList, "description": _FINISHED}})
async def create_messages(
    body: MessagesInput,
    scope: WriteScope,
    intake: UsesIntake,
    tracker: UsesJobTracker,
    response: Response,
    wait: Wait = False,
) -> JobList:
    """Stores a conversation in OpenAI's or Anthropic's shape, as an episode for each turn that has text."""
    submissions = await asyncio.to_thread(to_submissions, scope, body.episodes)
    accepted = await intake.submit(scope, submissions) if submissions else []
    return JobList(jobs=await follow(tracker, scope, accepted, response, wait))


@router.get("/episodes")
async def list_episodes(query: EpisodeParameters, scope: ReadScope, reader: UsesRecordReader) -> EpisodePage:
    """`approved`, `entity_uuid` and `external_ref` select the episodes behind such facts."""
    return EpisodePage.of(await reader.episodes(scope, query.to_filter(), query.limit, query.cursor))


@router.get("/episodes/{uuid}")
async def get_episode(uuid: PathUuid, scope: ReadScope, reader: UsesRecordReader) -> Episode:
    """Reads an episode with its whole content."""
    return Episode.of(await reader.episode(scope, uuid))


@router.delete("/episodes/{uuid}", status_code=204)
async def delete_episode(
    uuid: PathUuid, query: DeletionParameters, scope: WriteScope, eraser: UsesEraser
) -> None:
    """Erases an episode, and the facts that only it supported."""
    await eraser.delete_episode(scope, uuid, query.reason, reopen=query.reopen)
