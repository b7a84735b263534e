"""The operator's commands, run against a service's store."""

import subprocess
import sys

from tests.support.memory import store_client


def launch(service, *arguments, **settings):
    environment = service.environment | {f"MEMORY_{name}": str(value) for name, value in settings.items()}
    command = [sys.executable, "-m", "app", *arguments]
    return subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def run(service, *arguments, status=0, **settings):
    """Returns what it printed."""
    process = launch(service, *arguments, **settings)
    output, _ = process.communicate(timeout=300)
    assert process.returncode == status, output
    return output


def kill(service, process, lease):
    """Also lets the dead process's lease lapse now, and not in ten seconds."""
    process.kill()
    process.communicate()
    with store_client(service) as store:
        store.delete(f"memory:lease:{lease}")
