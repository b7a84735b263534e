"""Uploading, reading and deleting a group's ontology."""

from typing import Annotated

from fastapi import APIRouter, Request, Response

from app.api.body_limit import limited
from app.api.guards import AdminScope, ReadOrAdminScope
from app.api.schemas.jobs import Job
from app.api.schemas.ontology import Ontology, OntologyUpload
from app.api.uses import service
from app.organising.ontologies import MAX_ONTOLOGY_BYTES, Ontologies

router = APIRouter(prefix="/v1", tags=["organising"])
UsesOntologies = Annotated[Ontologies, service(Ontologies)]

_RDF_BODY = {
    "required": True,
    "description": "Turtle, N-Triples, N-Quads, TriG, N3, RDF/XML, TriX, JSON-LD or HexTuples, up to 10 MiB."
    " The format is told from the content, whatever the Content-Type.",
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}
_TOO_LARGE = f"The ontology is over the limit of {MAX_ONTOLOGY_BYTES} bytes."
_UNFINISHED = "It has taken effect for new entities. The job for the stored ones was not done within 60 s."


@router.put(
    "/ontology",
    openapi_extra={"requestBody": _RDF_BODY},
    responses={202: {"model": OntologyUpload, "description": _UNFINISHED}},
)
async def put_ontology(
    request: Request, scope: AdminScope, ontologies: UsesOntologies, response: Response
) -> OntologyUpload:
    """Replaces the group's ontology, and applies it to the stored entities too.

    One that states relations needs a `max_source` of `application`. A broken file changes nothing.
    """
    receive = limited(request.headers, request.receive, MAX_ONTOLOGY_BYTES, _TOO_LARGE)
    body = await Request(request.scope, receive).body()
    stored, application = await ontologies.put(scope, body, request.headers.get("content-type", ""))
    response.status_code = 200 if application.done else 202
    return OntologyUpload.of_upload(stored, application.job)


@router.get("/ontology")
async def get_ontology(scope: ReadOrAdminScope, ontologies: UsesOntologies) -> Ontology:
    """Reads the group's ontology. A group without one answers 404."""
    stored = await ontologies.get(scope)
    return Ontology.of_stored(stored, document=stored.document)


@router.delete("/ontology", status_code=204, responses={202: {"model": Job, "description": _UNFINISHED}})
async def delete_ontology(scope: AdminScope, ontologies: UsesOntologies) -> Response:
    """Deletes the group's ontology, with the labels and facts that it added."""
    application = await ontologies.delete(scope)
    if application.done or application.job is None:
        return Response(status_code=204)
    return Response(Job.of_report(application.job).model_dump_json(), 202, media_type="application/json")
