"""Tags, the ontology and communities."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from app.api.guards import AdminScope, ReadScope, ScopeGuard, WriteScope, service
from app.api.schemas.communities import CommunityPage
from app.api.schemas.jobs import Job, status_for
from app.api.schemas.ontology import Ontology, OntologyUpload
from app.api.schemas.tags import TagPage
from app.api.uses import PageParameters, UsesIntake, UsesJobBoard, Wait
from app.domain.communities import COMMUNITIES_JOB
from app.domain.errors import TooLarge
from app.domain.scope import Permission, Scope
from app.organising.catalogue import Catalogue
from app.organising.ontologies import MAX_ONTOLOGY_BYTES, Ontologies

router = APIRouter(prefix="/v1", tags=["organising"])

UsesCatalogue = Annotated[Catalogue, service(Catalogue)]
UsesOntologies = Annotated[Ontologies, service(Ontologies)]
ReadOrAdminScope = Annotated[Scope, Depends(ScopeGuard((Permission.READ, Permission.ADMIN)))]

_RDF_BODY = {
    "required": True,
    "description": "Turtle, N-Triples, N-Quads, TriG, N3, RDF/XML, TriX, JSON-LD or HexTuples, up to 10 MiB."
    " The format is told from the content, whatever the Content-Type.",
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}
_UNFINISHED = "It has taken effect for new entities. The job for the stored ones was not done within 60 s."


@router.get("/tags")
async def list_tags(query: PageParameters, scope: ReadScope, catalogue: UsesCatalogue) -> TagPage:
    """Lists the tags that are in use."""
    return TagPage.of(await catalogue.tags(scope, query.limit, query.cursor))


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
    content_type = request.headers.get("content-type", "")
    stored, application = await ontologies.put(scope, await _bounded_body(request), content_type)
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


@router.post(
    "/communities/build", status_code=202, responses={200: {"model": Job, "description": "With `wait`."}}
)
async def build_communities(
    scope: WriteScope, intake: UsesIntake, board: UsesJobBoard, response: Response, wait: Wait = False
) -> Job:
    """Clusters the group's entities. The old communities stay until the new ones replace them all at once."""
    reports = await board.follow(scope, [await intake.enqueue(scope, COMMUNITIES_JOB)], wait=wait)
    response.status_code = status_for(reports, wait)
    return Job.of_report(reports[0])


@router.get("/communities")
async def list_communities(
    query: PageParameters, scope: ReadScope, catalogue: UsesCatalogue
) -> CommunityPage:
    """Lists the communities of the last build."""
    return CommunityPage.of(await catalogue.communities(scope, query.limit, query.cursor))


async def _bounded_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_ONTOLOGY_BYTES:
            raise TooLarge(f"The ontology is over the limit of {MAX_ONTOLOGY_BYTES} bytes.")
    return bytes(body)
