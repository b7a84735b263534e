"""The `memory-sidecar` command. Commands import the service only when they run it, to start quickly."""
