"""`memory-sidecar doctor`."""

import json
import os
from contextlib import ExitStack

import pytest
import redis

from app.doctor.checks import examine
from app.domain.diagnostics import Level
from app.store.redis.embedded import MODULE_OPTIONS, server_binaries
from benchmarks.service import Service
from tests.cli.process import run
from tests.support.falkordb_servers import PASSWORD_IN_URL, Process
from tests.support.scripted_llm import Fault, ScriptedLlm

SAFE = ("--appendonly", "yes", "--appendfsync", "always")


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
            server = Process(tmp_path_factory.mktemp("store") / "server")
            module = () if module_options is None else ("--loadmodule", server_binaries()[1], *module_options)
            server.arguments = [*options, *module]
            return f"redis://:{PASSWORD_IN_URL}@{stack.enter_context(server).address}"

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


async def test_an_outside_store_is_reached_with_its_password_and_never_shows_it(troubles, outside_store):
    url = outside_store(*SAFE)
    assert await troubles(FALKORDB_URL=url) == ["", ""]
    failures, _ = await troubles(FALKORDB_URL=url.replace(PASSWORD_IN_URL, "wrong-password"))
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
        llm.reply("Readiness", {"codeword": "heron"})
        assert await troubles(**settings) == ["", ""]
        assert len(llm.asked("Readiness")) == 1
        assert "heron" not in llm.requests[0].body["messages"][1]["content"]
        llm.fail_next(Fault(content='{"ready": true}'))
        assert "did not fit the schema" in (await troubles(**settings))[0]
        llm.fail_next(Fault(status=401, message="sk-very-secret is wrong"))
        failures, _ = await troubles(**settings)
    assert "check the API key" in failures
    assert "sk-very-secret" not in failures
