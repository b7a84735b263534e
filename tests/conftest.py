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

# `make test` leaves these folders and files to `make test-all`.
SLOW_SUITES = (
    "tests/api/test_generated_requests.py",
    "tests/cli/remote/test_jobs.py",
    "tests/clients/test_generated.py",
    "tests/cluster/",
    "tests/console/",
    "tests/curation/test_erasure.py",
    "tests/curation/test_state_machine.py",
    "tests/explore/test_against_networkx.py",
    "tests/explore/test_limits_and_errors.py",
    "tests/faults/",
    "tests/feed/test_webhooks.py",
    "tests/ingest/test_restatements.py",
    "tests/ingest/test_with_a_model.py",
    "tests/operations/test_doctor.py",
    "tests/operations/test_telemetry.py",
    "tests/organising/test_ontology.py",
    "tests/portability/test_adopt.py",
    "tests/portability/test_backup.py",
    "tests/portability/test_formats.py",
    "tests/portability/test_migration.py",
    "tests/portability/test_reembed.py",
    "tests/portability/test_round_trip.py",
    "tests/store/test_journal.py",
)


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects.
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(SLOW_SUITES):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """Shared: tests keep apart by using their own groups. MCP writes finish even on a busy machine."""
    with Service(tmp_path_factory.mktemp("service"), {"MCP_WAIT_SECONDS": 60}) as running:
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
