"""What the chart renders and refuses. These need helm, so scripts/check-deploy.sh runs them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from app.settings.loading import load_settings
from app.settings.strays import stray_variables

pytestmark = pytest.mark.long

HELM = Path(__file__).parents[2] / "deploy" / "helm"
CHART = HELM / "memory-sidecar"
SCALED_OUT = ("-f", HELM / "values" / "scaled-out.yaml")
OUTSIDE_STORE = "secrets.FALKORDB_URL.name=s,secrets.FALKORDB_URL.key=url"


def helm(*arguments):
    return subprocess.run(["helm", *arguments], capture_output=True, text=True)


def render(chart, *arguments):
    result = helm("template", "memory-sidecar", chart, *arguments)
    assert result.returncode == 0, result.stderr
    return {(doc["kind"], doc["metadata"]["name"]): doc for doc in yaml.safe_load_all(result.stdout) if doc}


def pod(rendered, name="memory-sidecar"):
    return rendered["Deployment", name]["spec"]["template"]["spec"]


def environment(container):
    return {item["name"]: item.get("value", item.get("valueFrom")) for item in container["env"]}


@pytest.fixture(scope="module")
def agent_chart(tmp_path_factory):
    chart = shutil.copytree(HELM, tmp_path_factory.mktemp("charts") / "helm") / "example-agent"
    helm("dependency", "build", "--skip-refresh", chart).check_returncode()
    return chart


def test_the_default_is_dark_persistent_limited_and_not_root():
    rendered = render(CHART)
    (container,) = pod(rendered)["containers"]
    assert environment(container) == {"MEMORY_GRAPHITI_ENABLED": "false"}
    assert container["securityContext"]["runAsNonRoot"]
    assert container["securityContext"]["readOnlyRootFilesystem"]
    assert set(container["resources"]["limits"]) == {"cpu", "memory"}
    assert {mount["mountPath"] for mount in container["volumeMounts"]} == {"/data", "/tmp"}
    claims = [v["persistentVolumeClaim"] for v in pod(rendered)["volumes"] if "persistentVolumeClaim" in v]
    assert [("PersistentVolumeClaim", claim["claimName"]) in rendered for claim in claims] == [True]
    assert rendered["Deployment", "memory-sidecar"]["spec"]["strategy"] == {"type": "Recreate"}


def test_no_probe_that_restarts_the_container_waits_for_the_store():
    (container,) = pod(render(CHART))["containers"]
    paths = {name: probe["httpGet"]["path"] for name, probe in container.items() if name.endswith("Probe")}
    assert paths == {"startupProbe": "/healthz", "livenessProbe": "/healthz", "readinessProbe": "/readyz"}


def test_scaled_out_the_service_leads_to_the_api_and_jobs_run_elsewhere():
    rendered = render(CHART, *SCALED_OUT)
    selector = rendered["Service", "memory-sidecar"]["spec"]["selector"].items()
    for name, command, served in (
        ("memory-sidecar", ["serve", "--no-worker"], True),
        ("memory-sidecar-worker", ["worker"], False),
    ):
        assert pod(rendered, name)["containers"][0]["args"][:-2] == command
        labels = rendered["Deployment", name]["spec"]["template"]["metadata"]["labels"]
        assert (selector <= labels.items()) is served
    assert not {"Secret", "PersistentVolumeClaim"} & {kind for kind, _ in rendered}
    rules = rendered["PrometheusRule", "memory-sidecar"]["spec"]
    assert rules == yaml.safe_load((CHART / "alerts.yaml").read_text())


def test_the_service_understands_the_variables_that_the_chart_sets(monkeypatch):
    variables = environment(pod(render(CHART, *SCALED_OUT))["containers"][0])
    assert variables["MEMORY_ADMIN_KEY"] == {"secretKeyRef": {"name": "memory", "key": "admin-key"}}
    assert stray_variables(variables) == {}
    monkeypatch.setattr(os, "environ", {n: v for n, v in variables.items() if isinstance(v, str)})
    settings = load_settings()
    assert settings.graphiti_enabled
    assert (settings.max_body_bytes, settings.trace_sample_ratio) == (16_777_216, 0.05)


def test_another_chart_includes_the_sidecar(agent_chart):
    rendered = render(agent_chart)
    assert sorted(kind for kind, _ in rendered) == ["Deployment", "PersistentVolumeClaim"]
    (sidecar,) = pod(rendered)["initContainers"]
    assert sidecar["restartPolicy"] == "Always"
    assert "readinessProbe" not in sidecar
    assert {m["name"] for m in sidecar["volumeMounts"]} == {v["name"] for v in pod(rendered)["volumes"]}
    assert "serves one replica" in helm("template", agent_chart, "--set", "replicas=2").stderr


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ("replicas=2", "serves one replica"),
        ("workers.replicas=1", "cannot reach the embedded store"),
        (OUTSIDE_STORE, "no admin key is generated"),
        ("settings.LLM_API_KEY=in-the-clear", "is a secret"),
        ("settings.GRAPHITI_ENABLED=true", "from memoryEnabled"),
        ("settings.MEMORY_LOG_LEVEL=debug", "MEMORY_LOG_LEVEL"),
        ("memoryEnabeld=true", "memoryEnabeld"),
    ],
)
def test_values_that_cannot_work_are_refused(values, cause):
    result = helm("template", CHART, "--set", values)
    assert result.returncode != 0
    assert cause in result.stderr
