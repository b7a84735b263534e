import pytest

from tests.support import sample_group
from tests.support.exports import export
from tests.support.memory import Memory


@pytest.fixture(scope="session")
def sample(service):
    """Tests only read it."""
    memory = Memory(service, "portability-sample")
    sample_group.fill(memory)
    return memory


@pytest.fixture(scope="session")
def exported(sample):
    return export(sample)
