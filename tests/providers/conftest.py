import pytest

from app.providers import retries
from tests.support.scripted_llm import ScriptedLlm


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(retries, "FIRST_PAUSE_SECONDS", 0)
    with ScriptedLlm() as scripted:
        yield scripted
