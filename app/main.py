"""This module runs the service."""

import asyncio
import signal
import socket
from contextlib import AsyncExitStack

import structlog
import uvicorn
import uvloop
from fastapi import FastAPI

from app.api.application import create_api, create_probes
from app.api.services import Services
from app.console.mount import mount_console
from app.ingest.job_status import JobTracker
from app.mcp.mount import mount_mcp
from app.mcp.tool import ToolSettings
from app.settings.loading import Settings
from app.telemetry.logs import configure_logs
from app.telemetry.metrics import Metrics
from app.wiring import background, interpreter
from app.wiring.assembly import assemble

log = structlog.get_logger()


def serve(settings: Settings, host: str, port: int, *, with_worker: bool) -> None:
    configure_logs(settings.log_level)
    uvloop.run(_serve(settings, host, port, with_worker))


def work(settings: Settings, host: str, port: int) -> None:
    configure_logs(settings.log_level)
    uvloop.run(_work(settings, host, port))


async def _serve(settings: Settings, host: str, port: int, with_worker: bool) -> None:
    services = Services()
    services.add(Metrics())
    app = create_api(services, settings.max_body_bytes)
    mount_console(app)
    async with AsyncExitStack() as stack:
        if settings.graphiti_enabled:
            core = await assemble(settings, services, stack, may_attach=False)
            background.start(core, with_worker=with_worker)
            mount_mcp(app, services, stack, ToolSettings(settings.mcp_wait_seconds, settings.mcp_detail))
        await _listen(app, settings, host, port)


async def _work(settings: Settings, host: str, port: int) -> None:
    services = Services()
    services.add(Metrics())
    async with AsyncExitStack() as stack:
        if settings.graphiti_enabled:
            background.start(await assemble(settings, services, stack, may_attach=True), with_worker=True)
        await _listen(create_probes(services), settings, host, port)


async def _listen(app: FastAPI, settings: Settings, host: str, port: int) -> None:
    """Returns after a signal, once the requests under way are answered."""
    config = uvicorn.Config(
        app,
        host=host,
        port=port,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=round(settings.shutdown_grace_seconds),
    )
    # uvicorn raises the signal again when it has drained, which must not cut our own shutdown short.
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, lambda *_: None)
    interpreter.tune()
    collector = asyncio.create_task(interpreter.collect_garbage())
    log.info("serving", url=f"http://{host}:{port}", memory_enabled=settings.graphiti_enabled)
    try:
        await _DrainingServer(config, app.state.services).serve()
    finally:
        collector.cancel()


class _DrainingServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, services: Services) -> None:
        super().__init__(config)
        self._services = services

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if JobTracker in self._services:
            self._services[JobTracker].end_waits_within((self.config.timeout_graceful_shutdown or 0) / 2)
        await super().shutdown(sockets)
