"""The review console: static files, and a client of the public API."""
