"""A client for the examples."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx

from benchmarks.service import Service

type Json = dict[str, Any]


@contextmanager
def connect(group_id: str) -> Iterator[httpx.Client]:
    """Uses the service at MEMORY_URL with MEMORY_KEY or, if none is named, starts one for the occasion."""
    if url := os.environ.get("MEMORY_URL"):
        key = os.environ.get("MEMORY_KEY") or sys.exit("MEMORY_URL is set, so set MEMORY_KEY too.")
        headers = {"Authorization": f"Bearer {key}", "X-Group-Id": group_id}
        with httpx.Client(base_url=url, headers=headers, timeout=90) as client:
            yield client
        return
    print("Starting a temporary service. The first start downloads the embedding model.", file=sys.stderr)
    with TemporaryDirectory() as folder, Service(Path(folder)) as service, service.client(group_id) as client:
        yield client
