"""Measurements of quality and speed, over HTTP against the real service."""
