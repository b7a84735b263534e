"""The services and parameters that several routes share."""

from typing import Annotated

from fastapi import Path, Query

from app.api.guards import service
from app.api.schemas.common import Paging, Uuid
from app.api.schemas.curation import DeletionQuery
from app.api.schemas.records import RecordQuery
from app.curation.curator import Curator
from app.curation.eraser import Eraser
from app.ingest.intake import Intake
from app.ingest.job_board import JobBoard
from app.retrieval.browser import Browser

UsesBrowser = Annotated[Browser, service(Browser)]
UsesCurator = Annotated[Curator, service(Curator)]
UsesEraser = Annotated[Eraser, service(Eraser)]
UsesIntake = Annotated[Intake, service(Intake)]
UsesJobBoard = Annotated[JobBoard, service(JobBoard)]

PathUuid = Annotated[Uuid, Path()]
PageParameters = Annotated[Paging, Query()]
RecordParameters = Annotated[RecordQuery, Query()]
DeletionParameters = Annotated[DeletionQuery, Query()]
Wait = Annotated[bool, Query(description="Waits up to 60 s for the work to finish, and then answers 200.")]
