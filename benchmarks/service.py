"""The real service as a child process, for benchmarks and tests."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import httpx
import redis

from app.store.redis.embedded import socket_path

ADMIN_KEY = "an-admin-key-for-this-machine-only"
_PROJECT = Path(__file__).parents[1]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_until[T](
    probe: Callable[[], T], seconds: float = 60, what: str = "the condition", pause_seconds: float = 0.05
) -> T:
    """The probe's first truthy result. A connection that fails counts as not yet."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if result := probe():
                return result
        time.sleep(pause_seconds)
    raise TimeoutError(f"Waited {seconds} s for {what}")


class Service:
    """`settings` are MEMORY_* variables without the prefix. None leaves one unset."""

    def __init__(
        self,
        folder: Path,
        settings: Mapping[str, object] | None = None,
        command: Sequence[str] = ("serve",),
        project: Path = _PROJECT,
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.data_dir = folder / "data"
        self.log_path = folder / "service.log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = {
            "GRAPHITI_ENABLED": "true",
            "DATA_DIR": self.data_dir,
            "ADMIN_KEY": ADMIN_KEY,
            **(settings or {}),
        }
        self.variables: dict[str, str] = {}  # Any others, by their whole names.
        self._command, self._project = command, project
        self.process: subprocess.Popen[bytes]

    @property
    def environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("MEMORY_")}
        return (
            inherited
            | self.variables
            | {f"MEMORY_{name}": str(value) for name, value in self.settings.items() if value is not None}
        )

    def launch(self) -> None:
        arguments = [sys.executable, "-m", "app", *self._command, "--port", str(self.port)]
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                arguments, cwd=self._project, env=self.environment, stdout=log, stderr=log
            )

    def start(self, seconds: float = 180) -> Self:
        self.launch()
        try:
            self.wait_until_ready(seconds)
        except BaseException:
            self.process.kill()
            raise
        return self

    def wait_until_ready(self, seconds: float = 180) -> None:
        with httpx.Client(base_url=self.url, timeout=60) as client:

            def ready() -> bool:
                if self.process.poll() is not None:
                    raise RuntimeError(f"The service ended:\n{self.log_path.read_text()[-3000:]}")
                return client.get("/readyz").is_success

            wait_until(ready, seconds, "the service to be ready")

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        self.process.send_signal(how)
        try:
            self.process.wait(60)
        finally:
            self.process.kill()

    def client(self, group_id: str | None = None, key: str | None = ADMIN_KEY) -> httpx.Client:
        headers = {} if key is None else {"Authorization": f"Bearer {key}"}
        headers |= {} if group_id is None else {"X-Group-Id": group_id}
        return httpx.Client(
            base_url=self.url, headers=headers, timeout=180, verify=False
        )  # Plain HTTP: skips loading CAs.

    def new_key(self, groups: Sequence[str], scopes: Sequence[str], **more: object) -> str:
        with self.client() as admin:
            body = {"agent_id": "agent", "groups": groups, "scopes": scopes, **more}
            return str(admin.post("/v1/keys", json=body).raise_for_status().json()["key"])

    @property
    def socket(self) -> Path:
        return socket_path(self.data_dir)

    def store_info(self, section: str) -> dict[str, Any]:
        with redis.Redis(unix_socket_path=str(self.socket)) as store:
            return dict(store.info(section))

    def wait_for_log_rewrite(self) -> None:
        wait_until(
            lambda: not self.store_info("persistence")["aof_rewrite_in_progress"], 600, "the log's rewrite"
        )

    @property
    def store_pid(self) -> int:
        # A server that is just starting has emptied the file, and not yet written to it.
        return int(wait_until((self.data_dir / "falkordb.pid").read_text, what="the store's process id"))

    def __enter__(self) -> Self:
        return self.start(seconds=600)

    def __exit__(self, *_: object) -> None:
        self.stop()
