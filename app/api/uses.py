"""Several routes share these services and parameters."""

from typing import Annotated, Any

from fastapi import Depends, Header, Path, Query, Request

from app.access.keys import Keys
from app.api.schemas.common import Paging, Uuid
from app.api.schemas.curation import DeletionQuery
from app.api.schemas.records import EpisodeQuery, FactQuery, RecordQuery
from app.api.services import Services
from app.curation.curator import Curator
from app.curation.eraser import Eraser
from app.explore.listing import RecordReader
from app.ingest.intake import Intake
from app.ingest.job_status import JobTracker
from app.organising.catalogue import Catalogue


def service(kind: type) -> Any:
    """Return the dependency for `Annotated[RecordReader, service(RecordReader)]`."""

    async def provide(request: Request) -> object:
        services: Services = request.app.state.services
        return services[kind]

    return Depends(provide)


UsesRecordReader = Annotated[RecordReader, service(RecordReader)]
UsesCatalogue = Annotated[Catalogue, service(Catalogue)]
UsesCurator = Annotated[Curator, service(Curator)]
UsesEraser = Annotated[Eraser, service(Eraser)]
UsesIntake = Annotated[Intake, service(Intake)]
UsesJobTracker = Annotated[JobTracker, service(JobTracker)]
UsesKeys = Annotated[Keys, service(Keys)]

PathUuid = Annotated[Uuid, Path()]
PageParameters = Annotated[Paging, Query()]
RecordParameters = Annotated[RecordQuery, Query()]
FactParameters = Annotated[FactQuery, Query()]
EpisodeParameters = Annotated[EpisodeQuery, Query()]
IfMatch = Annotated[
    str | None,
    Header(
        alias="If-Match", description="The fact's `ETag`. If the fact has changed since, the reply is 412."
    ),
]
DeletionParameters = Annotated[DeletionQuery, Query()]
