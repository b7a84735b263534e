"""The clients are generated from the running service's document, and then drive that service."""

import importlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.service import ADMIN_KEY

PROJECT = Path(__file__).parents[2]
CITIES = ["Oslo", "Lima", "Kyiv"]

pytestmark = pytest.mark.skipif(shutil.which("npm") is None, reason="the generators need Node.js and npm")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def clients(service, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clients")
    with service.client() as http:
        (folder / "openapi.json").write_bytes(http.get("/openapi.json").content)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run(
        PROJECT / "scripts/generate-clients.sh",
        folder,
        folder / "openapi.json",
        env=os.environ | {"PATH": path},
    )
    return folder


class PythonClient:
    def __init__(self, memory):
        package = importlib.import_module("memory_sidecar_client")
        self.models = importlib.import_module("memory_sidecar_client.models")
        headers = {"X-Group-Id": memory.group_id}
        self._client = package.AuthenticatedClient(memory.service.url, token=ADMIN_KEY, headers=headers)

    def call(self, operation, **arguments):
        module = importlib.import_module(f"memory_sidecar_client.api.{operation}")
        return module.sync(client=self._client, **arguments)


@pytest.fixture
def python_client(clients, monkeypatch):
    monkeypatch.syspath_prepend(clients / "python")
    return PythonClient


def assert_saw_everything(seen):
    assert (seen["status"], seen["best"]) == ("done", "Acme has an office in Lima.")
    assert [len(page) for page in seen["pages"]] == [2, 1]
    assert sorted(city for page in seen["pages"] for city in page) == sorted(CITIES)
    assert seen["best"] in seen["excerpt"]
    assert seen["error"] == [404, "not_found"]


def test_the_python_client_drives_the_service(python_client, memory):
    client = python_client(memory)
    call, models = client.call, client.models
    facts = [
        models.ExternalFactInput(f"Acme has an office in {c}.", subject="Acme", object_=c) for c in CITIES
    ]
    episode = models.EpisodeInput(" ".join(f.content for f in facts), external_facts=facts, tags=["offices"])
    job = call("episodes.create_episode", body=episode, wait=True)
    search = models.FactSearchInput("Lima", tags=["offices"], tag_mode=models.TagMode.ANY)
    best = call("search.search_facts", body=search).facts[0]
    matches = call("graph_tools.search_batch", body=models.BatchSearchInput(["Acme"])).results[0].matches
    seeds = [
        match.uuid for match in matches if isinstance(match, models.EntityMatch) and match.name == "Acme"
    ]
    pages, cursor = [], None
    while cursor or not pages:
        page = call("graph_tools.expand_graph", body=models.ExpandInput(seeds, limit=2, cursor=cursor))
        pages.append([edge.target_entity.name for edge in page.edges])
        cursor = page.next_cursor
    (evidence,) = call("graph_tools.open_evidence", body=models.EvidenceInput([best.uuid])).evidence
    problem = call("facts.get_fact", uuid="unknown")

    assert isinstance(problem, models.Problem)
    assert (best.valid_at.utcoffset().seconds, best.invalid_at) == (0, None)
    seen = {"status": job.status, "best": best.fact, "pages": pages, "excerpt": evidence.episodes[0].excerpt}
    assert_saw_everything(seen | {"error": [problem.status, problem.code]})


def test_the_python_client_moves_a_group_as_a_file(python_client, memory, new_memory):
    memory.add_fact("Dana manages Acme.")
    exported = python_client(memory).call("groups.export_group")
    assert isinstance(exported.payload, io.BytesIO)
    assert python_client(new_memory()).call("groups.import_group", body=exported).fact_count == 1


def test_the_manuals_python_example_runs(python_client, memory, capsys):
    page = (PROJECT / "docs/clients.md").read_text()
    (example,) = re.findall(r"```python\n(from memory_sidecar_client .*?)```", page, re.DOTALL)
    exec(example, {"url": memory.service.url, "key": ADMIN_KEY, "group": memory.group_id})
    assert capsys.readouterr().out == "Dana manages Acme.\n"


def test_the_committed_python_client_is_not_stale(clients):
    def sources(folder):
        return {path.relative_to(folder): path.read_text() for path in folder.rglob("*.py")}

    fresh, committed = (sources(root / "python/memory_sidecar") for root in (clients, PROJECT / "clients"))
    stale = [str(path) for path in fresh | committed if fresh.get(path) != committed.get(path)]
    assert not stale, "Run `python scripts/clients/generate_python.py`."


def test_the_python_package_installs_and_works_without_the_services_dependencies(clients, memory, tmp_path):
    uv = (sys.executable, "-m", "uv", "--quiet")
    python = tmp_path / "venv/bin/python"
    run(*uv, "venv", "--python", sys.executable, tmp_path / "venv")
    run(*uv, "pip", "install", "--python", python, "-c", PROJECT / "requirements.lock", clients / "python")
    program = (
        "import importlib.util, sys, memory_sidecar, memory_sidecar.agents, memory_sidecar_client.api.search;"
        "assert not any(map(importlib.util.find_spec, ['app', 'fastapi', 'langchain']));"
        "print(memory_sidecar.Memory(*sys.argv[1:3], group=sys.argv[3]).get_group().fact_count)"
    )
    assert run(python, "-I", "-c", program, memory.service.url, ADMIN_KEY, memory.group_id) == "0\n"


def test_generated_names_are_those_of_the_document(python_client, memory, clients):
    named = json.loads((clients / "openapi.json").read_text())["components"]["schemas"]
    assert set(python_client(memory).models.__all__) == set(named)
    assert [name for name in named if not re.fullmatch(r"(?:[A-Z][a-z]+)+", name)] == []


def run_typescript(clients, memory, folder, *sources):
    """Type-checks the sources, runs the first, and returns the JSON that it prints."""
    package = clients / "typescript"
    (folder / "node_modules").mkdir(exist_ok=True)
    (folder / "node_modules/memory-sidecar-client").symlink_to(package)
    copies = [shutil.copy(PROJECT / source, folder / f"{Path(source).stem}.mts") for source in sources]
    options = ["--strict", "--target", "es2022", "--module", "nodenext", "--skipLibCheck"]
    run(package / "node_modules/.bin/tsc", *options, *copies, cwd=folder)
    return json.loads(
        run("node", copies[0].with_suffix(".mjs"), memory.service.url, ADMIN_KEY, memory.group_id)
    )


def test_the_typescript_client_type_checks_and_drives_the_service(clients, memory, tmp_path):
    assert_saw_everything(run_typescript(clients, memory, tmp_path, "tests/clients/drive.ts"))


def test_the_vercel_ai_example_type_checks_and_remembers(clients, memory, tmp_path):
    options = ["--no-audit", "--no-fund", "--ignore-scripts", "--prefer-offline"]
    run("npm", "install", "--prefix", tmp_path, *options, "ai@6.0.347", "zod@4.6.7")
    sources = ("tests/clients/drive_vercel_ai.ts", "examples/vercel_ai.ts")
    system, *_, tool = run_typescript(clients, memory, tmp_path, *sources)
    assert "I live in Bergen." in system["content"]
    assert "I live in Bergen." in tool["content"][0]["output"]["value"][0]["fact"]
