"""Wiring."""

from app.wiring.core import Core


async def install(core: Core) -> None:
    """Adds the services."""
