"""`python -m app` is the `memory-sidecar` command."""

from app.cli.main import main

main()
