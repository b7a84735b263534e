"""A whole group as one file."""

from typing import Annotated

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from app.api.guards import AdminScope
from app.api.schemas.portability import ImportResult
from app.api.uses import service
from app.portability.exporter import Exporter
from app.portability.importer import Importer

router = APIRouter(prefix="/v1", tags=["groups"])

_NDJSON = "application/x-ndjson"
_FILE = {
    "description": "One JSON object a line: a header, the records, and a closing record with a checksum.",
    "content": {_NDJSON: {"schema": {"type": "string", "format": "binary"}}},
}


@router.get("/export", response_class=StreamingResponse, responses={200: _FILE})
async def export_group(
    scope: AdminScope, exporter: Annotated[Exporter, service(Exporter)]
) -> StreamingResponse:
    """Streams the group as it was at one moment. A file without its closing record is incomplete."""
    headers = {
        "Content-Disposition": f'attachment; filename="{scope.group_id}.ndjson"',
        "Cache-Control": "no-store",
    }
    return StreamingResponse(await exporter.export(scope), media_type=_NDJSON, headers=headers)


@router.post("/import", openapi_extra={"requestBody": {"required": True, **_FILE}})
async def import_group(
    request: Request, scope: AdminScope, importer: Annotated[Importer, service(Importer)]
) -> ImportResult:
    """Restores an export, with its uuids, into a group that holds nothing. All of it is stored, or none."""
    return ImportResult.of(await importer.restore(scope, request.stream()))
