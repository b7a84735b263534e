"""A wrong name or value of a setting is named, and the value is never shown."""

import os
from pathlib import Path

import pytest

from app.domain.model.errors import StartupError
from app.settings.loading import load_settings
from app.settings.strays import stray_variables
from benchmarks.service import ADMIN_KEY, Service, free_port
from tests.cli.process import run


def test_only_variables_that_nothing_reads_are_strays():
    environment = {
        "MEMORY_ADMIN_KEY": "k",
        "MEMORY_URL": "http://memory",
        "MEMORY_KEY": "k",
        "MEMORY_GROUP": "acme",
        "MEMORY_SIDECAR_PORT": "tcp://10.0.0.1:80",
        "MEMORY_SIDECAR_PORT_80_TCP_ADDR": "10.0.0.1",
        "MEMORY_SERVICE_HOST": "10.0.0.1",
        "MEMORY_FALKORDB_SERVICE_PORT_REDIS": "6379",
        "HOME": "/tmp",
        "MEMORY_GRAFITI_ENABLED": "true",
        "MEMORY_PORT": "9000",
    }
    assert stray_variables(environment) == {
        "MEMORY_GRAFITI_ENABLED": "MEMORY_GRAPHITI_ENABLED",
        "MEMORY_PORT": None,
    }


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("GRAPHITI_ENABLED", "perhaps"),
        ("TRACE_SAMPLE_RATIO", "2"),
        ("OTLP_ENDPOINT", "collector:4318"),
        ("JWT_SECRET", "short-secret"),
        ("FALKORDB_URL", "postgres://user:hidden@127.0.0.1"),
    ],
)
def test_a_wrong_value_is_named_and_not_repeated(monkeypatch, name, value):
    monkeypatch.setattr(os, "environ", {f"MEMORY_{name}": value})
    with pytest.raises(StartupError, match=f"MEMORY_{name}") as refusal:
        load_settings()
    assert value not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "value"), [("JWT_SECRET", "short-secret"), ("EMBEDDING_MODEL_DIR", Path(__file__).parent)]
)
def test_a_wrong_setting_stops_start_up_with_its_name(tmp_path, name, value):
    result = run(Service(tmp_path, {name: value}), "serve", "--port", str(free_port()))
    assert result.returncode == 1
    assert f"MEMORY_{name}" in result.stderr
    assert not any(secret in result.stderr for secret in ("Traceback", "short-secret", ADMIN_KEY))
