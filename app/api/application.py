"""The FastAPI application."""

from functools import cache, partial
from importlib.metadata import version

from fastapi import FastAPI

from app.api.auth import AuthMiddleware
from app.api.document import build_document, guarded_routes
from app.api.observation import ObservationMiddleware
from app.api.problems import install_problem_handlers
from app.api.routes import (
    answers,
    conflicts,
    entities,
    episodes,
    explore,
    facts,
    group,
    health,
    jobs,
    keys,
    operations,
    organising,
    portability,
    search,
)
from app.api.services import Services
from app.telemetry.metrics import Metrics

_DESCRIPTION = """Long-term memory for AI agents: a temporal knowledge graph per group, approved facts first.

Times are RFC 3339; a bare date or a time without a zone is UTC. Unknown request fields are refused.
Errors are `application/problem+json` with a stable `code`."""
# Routes are tried in order, so the busiest come first.
_ROUTES = (
    search,
    explore,
    answers,
    episodes,
    jobs,
    facts,
    entities,
    conflicts,
    organising,
    group,
    portability,
    keys,
    operations,
    health,
)


def create_api(services: Services, max_body_bytes: int) -> FastAPI:
    app = FastAPI(
        title="memory-sidecar",
        version=version("memory-sidecar"),
        description=_DESCRIPTION,
        docs_url=None,  # Both pages load their scripts from a CDN.
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # Its records can quote requests.
    )
    app.state.services = services
    for module in _ROUTES:
        app.include_router(module.router)
    list(guarded_routes(app))
    install_problem_handlers(app)
    app.add_middleware(AuthMiddleware, services=services, max_body_bytes=max_body_bytes)
    app.add_middleware(ObservationMiddleware, metrics=services[Metrics])
    app.openapi = cache(partial(build_document, app))  # type: ignore[method-assign]
    return app
