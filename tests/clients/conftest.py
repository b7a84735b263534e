import socket

import pytest

from memory_sidecar import Memory


@pytest.fixture
def agent_key(memory):
    return memory.service.new_key([memory.group_id], ["read", "write"])


@pytest.fixture
def client(memory, agent_key):
    with Memory(memory.service.url, agent_key) as opened:
        yield opened


@pytest.fixture
def dead_url():
    """A port of our own on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"
