"""Serves the console at /console/."""

from fastapi import FastAPI


def mount_console(app: FastAPI) -> None:
    """Adds the console's routes."""
