"""Stores uploaded files."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from app.api.following import Wait, follow
from app.api.guards import WriteScope
from app.api.schemas.files import FileUpload, UploadResult
from app.api.uploads.reader import UploadReader
from app.api.uploads.storing import remove_stale, submissions_of, submit_all
from app.api.uses import UsesEraser, UsesIntake, UsesJobTracker, UsesRecordReader, service
from app.domain.model.errors import Forbidden, InvalidRequest
from app.domain.model.jobs import JobStatus
from app.domain.model.scope import Permission

router = APIRouter(prefix="/v1", tags=["episodes"])
_FINISHED = "With `wait`: the work is done or has failed. Also the answer to a `dry_run`."
_NOT_REPLACED = "nothing was removed, since not every job is done. Send the file again once they are"


@router.post("/files", status_code=202, responses={200: {"model": UploadResult, "description": _FINISHED}})
async def upload_file(
    upload: Annotated[FileUpload, Form(media_type="multipart/form-data")],
    scope: WriteScope,
    uploads: Annotated[UploadReader, service(UploadReader)],
    intake: UsesIntake,
    tracker: UsesJobTracker,
    reader: UsesRecordReader,
    eraser: UsesEraser,
    request: Request,
    response: Response,
    wait: Wait = False,
) -> UploadResult:
    """Stores a document, mail, chat, table or zipped export of up to 50 MB. Sending it again adds nothing.

    A file that cannot be read is refused with the cause, and nothing of it is stored.
    """
    if len((await request.form()).getlist("file")) > 1:  # FastAPI would keep only the last.
        raise InvalidRequest("file: send one file a request, or several in a ZIP archive")
    if upload.replace and Permission.READ not in scope.credential.scopes:
        raise Forbidden("`replace` needs the `read` scope too.")
    if upload.replace and not (wait or upload.dry_run):
        raise InvalidRequest("replace: it deletes the old once the new is done, so it needs `?wait=true`")
    document = await uploads.read(scope.group_id, upload)
    submissions = await asyncio.to_thread(submissions_of, scope, document)
    if upload.dry_run:
        response.status_code = 200
        return UploadResult(jobs=[], notes=document.notes, removed_count=0, episodes=document.episodes)
    jobs = await follow(tracker, scope, await submit_all(intake, scope, submissions), response, wait)
    removed_count = 0
    if upload.replace and all(job.status is JobStatus.DONE for job in jobs):
        removed_count = await remove_stale(scope, document, reader, eraser)
    elif upload.replace:
        document.notes.append(_NOT_REPLACED)
    return UploadResult(jobs=jobs, notes=document.notes, removed_count=removed_count, episodes=[])
