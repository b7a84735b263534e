"""Serves the tools at /mcp."""

from contextlib import AsyncExitStack

from fastapi import FastAPI

from app.api.services import Services


async def mount_mcp(app: FastAPI, services: Services, stack: AsyncExitStack) -> None:
    """Called only while memory is enabled."""
