"""Logs and metrics. Neither ever holds a key or a tenant's text."""
