"""Probes and metrics, which need no credential."""

from typing import Annotated, Literal

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from app.api.schemas.common import Reply
from app.api.services import Services
from app.api.uses import service
from app.store.graph.groups import Groups
from app.telemetry.metrics import Metrics

router = APIRouter(tags=["health"])


class Health(Reply):
    status: Literal["ok", "disabled"]


@router.get("/healthz")
async def check_liveness() -> Health:
    """Answers while the process lives. It never touches the store."""
    return Health(status="ok")


@router.get("/readyz")
async def check_readiness(request: Request) -> Health:
    """Answers 200 when requests can be served, or when memory is switched off."""
    services: Services = request.app.state.services
    if Groups not in services:
        return Health(status="disabled")
    await services[Groups].require_ready()
    return Health(status="ok")


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(metrics: Annotated[Metrics, service(Metrics)]) -> PlainTextResponse:
    """Prometheus text, with no group ids and no tenant text."""
    return PlainTextResponse(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
