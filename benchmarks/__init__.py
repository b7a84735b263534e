"""Measurements of quality and speed, over HTTP against the real service."""

from app.settings.libraries import silence_libraries

silence_libraries()
