"""One service meets good requests, bad ones and failures. What do its logs, metrics and spans say?"""

import json
import os
import re
import subprocess
import sys
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml
from huggingface_hub.constants import HF_HOME
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Status
from prometheus_client.parser import text_string_to_metric_families

from app.telemetry import tracing
from benchmarks.service import ADMIN_KEY, Service, wait_until
from tests.support.memory import Memory, ok, store_client
from tests.support.scripted_llm import INPUT_TOKENS, Fault, ScriptedFact, ScriptedLlm

ROOT = Path(__file__).parents[2]
GROUP, WORD, LLM_KEY = "tenant-seven", "Zanzibar", "sk-model-key"
TRACE_ID, CALLER_SPAN_ID = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"


class Collector(BaseHTTPRequestHandler):
    def do_POST(self):
        if self.path == "/v1/traces":
            self.server.exports.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@dataclass
class Telemetry:
    secrets: list[str]
    log: str
    metrics: str
    exports: list[bytes]

    def lines(self, **wanted):
        return [line for line in map(json.loads, self.log.splitlines()) if wanted.items() <= line.items()]

    def samples(self):
        return [
            sample for family in text_string_to_metric_families(self.metrics) for sample in family.samples
        ]

    def value(self, name, **labels):
        return sum(s.value for s in self.samples() if s.name == name and labels.items() <= s.labels.items())

    def spans(self, name=None):
        resources = (
            r for body in self.exports for r in ExportTraceServiceRequest.FromString(body).resource_spans
        )
        spans = (span for resource in resources for scope in resource.scope_spans for span in scope.spans)
        return [span for span in spans if name in (None, span.name)]


def use(agent, llm):
    llm.script_facts(ScriptedFact("Dana", "VISITS", WORD, f"Dana visits {WORD}."))
    (fact,) = agent.add(f"Dana visits {WORD}.")["edges"]
    agent.post(f"/v1/facts/{fact['uuid']}/approve", reason=WORD)
    headers = {"X-Request-Id": "find-1", "traceparent": f"00-{TRACE_ID}-{CALLER_SPAN_ID}-01"}
    headers |= {"tracestate": f"note={WORD}", "baggage": f"note={WORD}"}
    ok(agent.http.post("/v1/facts/search", json={"query": WORD}, headers=headers))


def misuse(agent, llm):
    llm.reply("PassageFacts", Fault(status=401, message=f"{LLM_KEY} may not read about {WORD}"))
    assert agent.post("/v1/episodes?wait=true", content=f"Omar left {WORD}.")["status"] == "failed"
    ok(agent.http.post("/v1/episodes", json={WORD: WORD}), 422)
    ok(agent.http.get(f"/v1/facts/{WORD}", headers={"X-Request-Id": f"about {WORD}"}), 404)
    ok(agent.http.get(f"/{WORD}?q={WORD}"), 404)
    ok(agent.http.get("/v1/facts", headers={"Authorization": f"Bearer msk_{WORD}"}), 401)
    # A damaged record, which the exception's message quotes.
    with store_client(agent.service) as store:
        store.execute_command("GRAPH.QUERY", GROUP, f"MATCH (n:Entity) SET n.record = '{WORD}'")
    ok(agent.http.get("/v1/entities", headers={"X-Request-Id": "crash-1"}), 500)


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    with HTTPServer(("127.0.0.1", 0), Collector) as collector, ScriptedLlm() as llm:
        collector.exports = []
        threading.Thread(target=collector.serve_forever, args=(0.01,), daemon=True).start()
        settings = {
            "OTLP_ENDPOINT": f"http://127.0.0.1:{collector.server_port}",
            "LOG_LEVEL": "debug",
            "LLM_BASE_URL": llm.base_url,
            "LLM_MODEL": "m",
            "LLM_MODE": "compact",
            "LLM_API_KEY": LLM_KEY,
            "SIDECAR_PORT": "tcp://10.0.0.1:80",
            "SIDECAR_SERVICE_HOST": "10.0.0.1",  # From Kubernetes.
            "ADMIN_KYE": WORD,
        }
        with Service(tmp_path_factory.mktemp("told"), settings) as service:
            key = service.new_key([GROUP], ["read", "write", "approve"], agent_id="billing-agent")
            agent = Memory(service, GROUP, key)
            use(agent, llm)
            misuse(agent, llm)
            wait_until(lambda: "memory_jobs_failed 1.0" in agent.http.get("/metrics").text)
            metrics = agent.http.get("/metrics").text
        collector.shutdown()
    return Telemetry(
        [WORD, key, ADMIN_KEY, LLM_KEY], service.log_path.read_text(), metrics, collector.exports
    )


def test_nothing_holds_a_key_or_tenant_text(told):
    spans = b"".join(told.exports).decode("latin-1")
    assert "find-1" in spans
    for output in (told.log, told.metrics, spans):
        assert [secret for secret in told.secrets if secret.lower() in output.lower()] == []
    assert GROUP not in told.metrics + spans


def test_every_log_line_is_json_and_a_request_names_its_caller(told):
    assert all({"event", "level", "timestamp"} <= line.keys() for line in told.lines())
    caller = {"agent_id": "billing-agent", "group_id": GROUP}
    assert told.lines(request_id="find-1", route="/v1/facts/search", status=200, trace_id=TRACE_ID, **caller)
    assert told.lines(event="request_crashed", request_id="crash-1", error="ValidationError", **caller)
    assert told.lines(event="job_failed", **caller)
    assert told.lines(event="audit", action="facts_approved", **caller)
    assert told.lines(event="audit", action="key_created", agent_id="admin")


def test_start_up_warns_of_a_misspelt_setting_and_not_of_kubernetes_variables(told):
    (line,) = told.lines(event="unknown_setting")
    assert (line["variable"], line["did_you_mean"]) == ("MEMORY_ADMIN_KYE", "MEMORY_ADMIN_KEY")


def test_metrics_count_what_happened(told):
    assert told.value("memory_http_request_seconds_count", route="/v1/facts/search") == 1
    assert told.value("memory_http_requests_total", route="/v1/facts/{uuid}", status="404") == 1
    assert told.value("memory_http_requests_total", status="500") == 1
    assert [told.value("memory_jobs_total", outcome=outcome) for outcome in ("done", "failed")] == [1, 1]
    assert told.value("memory_jobs_pending") == told.value("memory_jobs_oldest_pending_seconds") == 0
    assert told.value("memory_model_calls_total", outcome="refused") >= 1
    answered = told.value("memory_model_calls_total", outcome="ok")
    assert told.value("memory_model_tokens_total", direction="input") == answered * INPUT_TOKENS > 0
    assert told.value("memory_embedded_texts_total") >= 2
    assert told.value("memory_enabled") == 1


def test_queue_depth_and_age_show_while_jobs_wait(own_service):
    with ScriptedLlm() as llm:
        llm.reply("PassageFacts", Fault(delay_seconds=600))
        service = own_service(
            LLM_BASE_URL=llm.base_url, LLM_MODEL="m", LLM_MODE="compact", SHUTDOWN_GRACE_SECONDS=0
        )
        for group_id in ("one", "two", "two"):
            ok(service.client(group_id).post("/v1/episodes", json={"content": "Dana leads billing."}), 202)
        client = service.client()
        wait_until(lambda: "memory_jobs_pending 3.0" in client.get("/metrics").text)
        assert (
            Telemetry([], "", client.get("/metrics").text, []).value("memory_jobs_oldest_pending_seconds") > 0
        )


def test_alerts_use_only_metrics_and_routes_that_exist(told, service):
    (group,) = yaml.safe_load((ROOT / "deploy/helm/memory-sidecar/alerts.yaml").read_text())["groups"]
    expressions = " ".join(rule["expr"] for rule in group["rules"])
    names, routes = set(re.findall(r"memory_\w+", expressions)), set(re.findall(r"/v1/[\w/]+", expressions))
    assert names and names <= {sample.name for sample in told.samples()}
    assert routes and routes <= service.client().get("/openapi.json").json()["paths"].keys()


def test_the_manual_lists_every_metric(told):
    exposed = set(re.findall(r"^# TYPE (memory_\w+)(?<!_created) ", told.metrics, re.MULTILINE))
    assert set(re.findall(r"`(memory_\w+)`", (ROOT / "docs/operations.md").read_text())) == exposed


def test_a_request_joins_its_callers_trace_with_its_steps_inside(told):
    (request,) = told.spans("POST /v1/facts/search")
    assert (request.trace_id.hex(), request.parent_span_id.hex()) == (TRACE_ID, CALLER_SPAN_ID)
    assert {span.name for span in told.spans() if span.parent_span_id == request.span_id} == {
        "embed",
        "store",
    }


def test_a_job_has_a_span_and_polling_has_none(told):
    batches = {span.span_id for span in told.spans("job batch")}
    assert told.spans("language model")
    assert {span.parent_span_id for span in told.spans("language model")} <= batches
    assert all(span.parent_span_id for span in told.spans("store"))
    assert not told.spans("GET /readyz")


def test_a_failed_span_has_no_message(told):
    (crashed,) = told.spans("GET /v1/entities")
    assert crashed.status.code == Status.STATUS_CODE_ERROR
    assert not any(span.status.message or span.events for span in told.spans())


def test_without_an_endpoint_no_span_is_made():
    with tracing.request_span(f"00-{TRACE_ID}-{CALLER_SPAN_ID}-01") as request, tracing.span("step") as step:
        assert not request.is_recording() and step is request


def test_onnx_runtime_keeps_no_record_for_its_makers(tmp_path):
    # Left alone, it stores a device id and a queue of events to upload under the home folder.
    environment = os.environ | {"HF_HOME": HF_HOME, "HOME": str(tmp_path)}
    for inherited in ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME"):
        environment.pop(inherited, None)
    subprocess.run([sys.executable, "-m", "app", "prefetch"], cwd=ROOT, env=environment, check=True)
    assert list(tmp_path.rglob("*")) == []
