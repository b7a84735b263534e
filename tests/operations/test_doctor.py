"""`memory-sidecar doctor`, `prefetch`, and start-up with a wrong setting."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import redis

from app.domain.errors import StartupError
from app.domain.findings import Level
from app.settings.loading import load_settings
from app.settings.strays import stray_variables
from app.store.embedded import MODULE_OPTIONS, server_binaries
from app.wiring.doctor import examine
from benchmarks.service import ADMIN_KEY, Service, free_port
from tests.support.scripted_llm import Fault, ScriptedLlm

SAFE = ("--appendonly", "yes", "--appendfsync", "always")


def run(service, *command):
    return subprocess.run(
        [sys.executable, "-m", "app", *command],
        cwd=Path(__file__).parents[2],
        env=service.environment,
        capture_output=True,
        text=True,
        timeout=300,
    )


@pytest.fixture
def troubles(tmp_path, monkeypatch):
    """Examines a deployment with these settings, and gives the text of its failures and of its warnings."""

    async def examined(**settings):
        monkeypatch.setattr(os, "environ", Service(tmp_path, settings).environment)
        found = [finding async for _, finding in examine(os.environ)]
        return [
            "\n".join(f"{finding.message} {finding.fix}" for finding in found if finding.level is level)
            for level in (Level.FAILURE, Level.WARNING)
        ]

    return examined


@pytest.fixture
def outside_store(tmp_path_factory):
    """Starts a server, with the module unless `module_options` is None, and gives its URL."""
    with ExitStack() as stack:

        def start(*options, module_options=MODULE_OPTIONS):
            (server, module), port = server_binaries(), free_port()
            command = [server, "--bind", "127.0.0.1", "--port", str(port), "--requirepass", "right-password"]
            command += [
                *options,
                *(() if module_options is None else ("--loadmodule", module, *module_options)),
            ]
            process = subprocess.Popen(command, cwd=tmp_path_factory.mktemp("store"), stdout=subprocess.PIPE)
            stack.enter_context(process)
            stack.callback(process.kill)
            assert any(b"Ready to accept" in line for line in process.stdout)
            return f"redis://:right-password@127.0.0.1:{port}"

        yield start


def test_it_passes_beside_a_running_service_and_leaves_it_running(service, memory):
    memory.add_fact("Dana leads billing.")
    store_pid = service.store_pid
    result = run(service, "doctor", "--json")
    found = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.returncode == 0, result.stdout
    warned_of = {"store"} if os.environ.get("TEST_IMAGE_LIMITS") else set()
    assert {finding["part"] for finding in found if finding["level"] != "ok"} == warned_of
    assert {finding["part"] for finding in found} >= {"settings", "store", "embedder", "llm"}
    assert service.store_pid == store_pid
    assert memory.search("billing")


def test_a_failure_says_what_to_fix_and_exits_with_1(tmp_path):
    result = run(Service(tmp_path, {"LLM_MODLE": "small", "WORKER_CONCURRENCY": "many"}), "doctor")
    assert result.returncode == 1
    assert "Did you mean MEMORY_LLM_MODEL?" in result.stdout
    assert "MEMORY_WORKER_CONCURRENCY" in result.stdout


async def test_before_the_first_start_it_creates_no_data_directory(troubles, tmp_path):
    assert await troubles() == ["", ""]
    assert not (tmp_path / "data").exists()
    (tmp_path / "file").touch()
    failures, _ = await troubles(DATA_DIR=tmp_path / "file" / "data")
    assert "MEMORY_DATA_DIR: cannot write" in failures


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


async def test_an_outside_store_is_reached_with_its_password_and_never_shows_it(troubles, outside_store):
    url = outside_store(*SAFE)
    assert await troubles(FALKORDB_URL=url) == ["", ""]
    failures, _ = await troubles(FALKORDB_URL=url.replace("right-", "wrong-"))
    assert "refused this service's password" in failures
    assert "wrong-password" not in failures
    with redis.Redis.from_url(url) as store:
        store.shutdown(nosave=True)
    failures, _ = await troubles(FALKORDB_URL=url)
    assert "not answering" in failures and "MEMORY_FALKORDB_URL" in failures


async def test_each_unsafe_option_of_a_store_is_named(troubles, outside_store):
    limits = ("RESULTSET_SIZE", "1000", "TIMEOUT_MAX", "1000", "MAX_QUEUED_QUERIES", "25")
    url = outside_store("--maxmemory-policy", "allkeys-lru", module_options=limits)
    failures, warnings = await troubles(FALKORDB_URL=url)
    for fix in ("appendonly yes", "maxmemory-policy noeviction", "RESULTSET_SIZE is 1000", "TIMEOUT_MAX is"):
        assert fix in failures
    for fix in ("CMD_INFO no", "MAX_QUEUED_QUERIES is 25", "NODE_CREATION_BUFFER 128"):
        assert fix in warnings


async def test_plain_redis_is_told_from_falkordb(troubles, outside_store):
    failures, _ = await troubles(FALKORDB_URL=outside_store(*SAFE, module_options=None))
    assert "no FalkorDB module" in failures


async def test_a_server_that_withholds_its_configuration_only_warns(troubles, outside_store):
    url = outside_store(*SAFE, "--rename-command", "CONFIG", "", "--rename-command", "MODULE", "")
    failures, warnings = await troubles(FALKORDB_URL=url)
    assert failures == ""
    assert "does not answer CONFIG GET" in warnings


async def test_groups_of_another_embedder_are_named(troubles, service, memory):
    memory.add_fact("Dana leads billing.")
    with ScriptedLlm() as provider:
        remote = {"EMBEDDING_BASE_URL": provider.base_url, "EMBEDDING_MODEL": "other"}
        failures, _ = await troubles(**remote)
        assert "MEMORY_EMBEDDING_BASE_URL" in failures
        provider.on_embeddings = lambda _: {"data": [{"embedding": [1, 0, 0]}]}
        failures, _ = await troubles(DATA_DIR=service.data_dir, **remote)
    assert "Cannot be served: " in failures and "memory-sidecar reembed" in failures


async def test_the_language_model_is_asked_a_question(troubles):
    with ScriptedLlm() as llm:
        settings = {"LLM_BASE_URL": llm.base_url, "LLM_MODEL": "small", "LLM_API_KEY": "sk-very-secret"}
        llm.reply("Readiness", {"ready": True})
        assert await troubles(**settings) == ["", ""]
        assert len(llm.asked("Readiness")) == 1
        llm.fail_next(Fault(status=401, message="sk-very-secret is wrong"))
        failures, _ = await troubles(**settings)
    assert "check the API key" in failures
    assert "sk-very-secret" not in failures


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


def test_prefetch_loads_local_models_and_calls_no_endpoint(tmp_path):
    assert run(Service(tmp_path), "prefetch").stdout.splitlines() == [
        "Xenova/all-MiniLM-L6-v2 is ready.",
        "openai-community/gpt2 is ready.",
    ]
    with ScriptedLlm() as provider:
        remote = {"EMBEDDING_BASE_URL": provider.base_url, "EMBEDDING_MODEL": "other"}
        result = run(Service(tmp_path, remote | {"RERANKER_MODEL": tmp_path}), "prefetch")
    assert not provider.requests
    assert result.returncode == 1
    assert "MEMORY_RERANKER_MODEL" in result.stderr
