"""The FastAPI applications: the service's, and a worker's."""

from collections.abc import Iterable
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI

from app.api.auth import AuthMiddleware
from app.api.document import build_document
from app.api.graphiti import routes as graphiti
from app.api.graphiti.errors import DetailOnlyErrors
from app.api.guards import guarded_routes
from app.api.observation import ObservationMiddleware
from app.api.problems import install_problem_handlers
from app.api.route_limits import RouteLimits
from app.api.routes import (
    answers,
    audit,
    changes,
    communities,
    conflicts,
    entities,
    episodes,
    explore,
    facts,
    files,
    groups,
    health,
    jobs,
    keys,
    ontology,
    portability,
    search,
    sessions,
    tags,
)
from app.api.services import Services
from app.api.uploads.reader import UploadReader
from app.telemetry.metrics import Metrics

_DESCRIPTION = """Long-term memory for AI agents: a temporal knowledge graph per group, approved facts first.

Times are RFC 3339; a bare date or a time without a zone is UTC. Unknown request fields are refused.
Errors are `application/problem+json` with a stable `code`."""
# Routes are tried in order, so the busiest come first.
_ROUTES = (
    search,
    explore,
    answers,
    sessions,
    episodes,
    files,
    jobs,
    facts,
    entities,
    conflicts,
    tags,
    ontology,
    communities,
    groups,
    portability,
    keys,
    audit,
    changes,
    health,
    graphiti,
)


def create_api(services: Services, max_body_bytes: int) -> FastAPI:
    services.add(UploadReader())
    app = _application(
        services,
        (module.router for module in _ROUTES),
        title="memory-sidecar",
        version=version("memory-sidecar"),
        description=_DESCRIPTION,
        docs_url=None,  # Both pages load their scripts from a CDN.
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    for prefix in ("/v1/", graphiti.PREFIX):
        guarded_routes(app, prefix)  # A route without its guard stops the start.
    app.add_middleware(RouteLimits, api=app)
    app.add_middleware(AuthMiddleware, services=services, max_body_bytes=max_body_bytes)
    app.add_middleware(ObservationMiddleware, metrics=services[Metrics])
    app.add_middleware(DetailOnlyErrors, prefix=graphiti.PREFIX)
    app.openapi = cache(partial(build_document, app))  # type: ignore[method-assign]
    return app


def create_probes(services: Services) -> FastAPI:
    """What a worker listens with."""
    return _application(services, [health.router], openapi_url=None)


def _application(services: Services, routers: Iterable[APIRouter], **options: Any) -> FastAPI:
    # FastAPI's own telemetry can quote requests.
    app = FastAPI(telemetry={"tracing": False, "metrics": False, "logs": False}, **options)
    app.state.services = services
    for router in routers:
        app.include_router(router)
    install_problem_handlers(app)
    return app
