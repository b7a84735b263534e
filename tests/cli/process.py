"""The command as a process of its own, with a service's settings."""

import subprocess
import sys
from pathlib import Path


def run(service, *command):
    return subprocess.run(
        [sys.executable, "-m", "app", *command],
        cwd=Path(__file__).parents[2],
        env=service.environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
