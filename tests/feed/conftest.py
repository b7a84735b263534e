import secrets
from contextlib import ExitStack

import pytest

from benchmarks.service import Service
from tests.support.memory import Memory
from tests.support.receiver import Receiver


@pytest.fixture
def new_receiver():
    with ExitStack() as stack:
        yield lambda: stack.enter_context(Receiver())


@pytest.fixture(scope="session")
def pushing_service(tmp_path_factory):
    """It may send to loopback, retries at once, and keeps a short feed."""
    settings = {"WEBHOOK_HOSTS": "127.0.0.1", "WEBHOOK_RETRY_SECONDS": 0.05, "CHANGES_MAX_EVENTS": 300}
    with Service(tmp_path_factory.mktemp("pushing"), settings) as running:
        yield running


@pytest.fixture
def hooked(pushing_service, new_receiver):
    """Its webhooks are deleted before their receivers give their ports up."""
    memory = Memory(pushing_service, f"test-{secrets.token_hex(6)}")
    yield memory
    memory.delete("/v1/group")
