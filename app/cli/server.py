"""Commands that run the service or describe it."""

import json
from typing import Annotated

import typer

commands = typer.Typer()

_Port = Annotated[int, typer.Option(min=1, max=65535)]


@commands.command()
def serve(
    host: str = "127.0.0.1",
    port: _Port = 8000,
    worker: Annotated[bool, typer.Option(help="Also run jobs in this process.")] = True,
) -> None:
    """Start the service."""
    from app import main
    from app.settings.loading import load_settings

    main.serve(load_settings(), host, port, with_worker=worker)


@commands.command()
def worker(host: str = "127.0.0.1", port: _Port = 8001) -> None:
    """Run jobs only. The port answers /healthz, /readyz and /metrics."""
    from app import main
    from app.settings.loading import load_settings

    main.work(load_settings(), host, port)


@commands.command()
def openapi() -> None:
    """Print the OpenAPI document."""
    from app.api.application import create_api
    from app.api.services import Services
    from app.telemetry.metrics import Metrics

    services = Services()
    services.add(Metrics())
    print(json.dumps(create_api(services, max_body_bytes=0).openapi(), indent=2))
