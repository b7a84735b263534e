"""Logs, metrics and traces. None of them ever holds a key or a tenant's text."""
