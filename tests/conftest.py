"""Tests talk over HTTP to the real service: its middleware, FalkorDB and embedder."""

import secrets

import pytest
from hypothesis import settings

from app.settings.libraries import silence_libraries

silence_libraries()
pytest.register_assert_rewrite("tests.support")

from benchmarks.service import Service  # noqa: E402
from tests.support.falkordb_servers import apply_image_limits_if_asked  # noqa: E402
from tests.support.memory import Memory  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """Shared, with default settings. Tests keep apart by using their own groups."""
    with Service(tmp_path_factory.mktemp("service")) as running:
        apply_image_limits_if_asked(running)
        yield running


@pytest.fixture
def new_memory(service):
    return lambda: Memory(service, f"test-{secrets.token_hex(6)}")


@pytest.fixture
def memory(new_memory):
    return new_memory()


@pytest.fixture
def own_service(tmp_path):
    """Starts a service for one test, with settings such as `RATE_LIMIT_PER_MINUTE=5`."""
    started = []

    def start(**overrides):
        started.append(Service(tmp_path / f"service{len(started)}", overrides))
        return started[-1].start()

    yield start
    for running in reversed(started):
        running.stop()
