"""A model provider on loopback whose replies a test writes.

    with ScriptedLlm() as llm:
        llm.script_facts(ScriptedFact("Dana", "WORKS_AT", "Acme", "Dana works at Acme."))
        llm.fail_next(Fault(status=429, headers={"Retry-After": "1"}))
        ...  # point the service at llm.base_url

It speaks the OpenAI, Anthropic and Gemini protocols, and picks each reply by the name of its schema.
"""

import ast
import json
import re
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

INPUT_TOKENS, OUTPUT_TOKENS = 100, 20  # What every completion reports.

_DEFAULT_REPLIES = {
    "ExtractedEntities": {"extracted_entities": []},
    "NodeResolutions": {"entity_resolutions": []},
    "ExtractedEdges": {"edges": []},
    "EdgeDuplicate": {"duplicate_facts": [], "contradicted_facts": []},
    "SummarizedEntities": {"summaries": []},
    "PassageFacts": {"facts": []},
}


@dataclass(frozen=True)
class Fault:
    delay_seconds: float = 0
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    message: str = "scripted failure"  # The error text, with a status other than 200.
    content: str | None = None  # Sent in place of the model's words.
    body: str | None = None  # Sent in place of the whole HTTP body.
    cut_off: bool = False


BROKEN_JSON = Fault(content='{"facts": [{"subject": }')
WRONG_SCHEMA = Fault(content='{"unexpected": true}')
CUT_OFF = Fault(cut_off=True)


@dataclass(frozen=True)
class ScriptedFact:
    subject: str
    relation: str
    object: str
    text: str
    valid_at: str | None = None
    invalid_at: str | None = None
    # Texts of stored facts. They count only if the prompt offers them.
    duplicates: str | None = None
    contradicts: Sequence[str] = ()


@dataclass(frozen=True)
class Request:
    path: str
    headers: Mapping[str, str]  # Names in lower case.
    body: Any

    @property
    def route(self) -> str:
        return self.path.partition("?")[0]

    @property
    def prompt(self) -> str:
        """The text of all messages."""
        if "contents" in self.body:
            turns = [self.body["systemInstruction"], *self.body["contents"]]
            return "\n".join(part["text"] for turn in turns for part in turn["parts"])
        return "\n".join(
            [self.body.get("system", ""), *(m["content"] for m in self.body.get("messages", ()))]
        )

    @property
    def schema(self) -> str | None:
        if "tool_choice" in self.body:
            return self.body["tool_choice"]["name"]
        if named := self.body.get("response_format", {}).get("json_schema"):
            return named["name"]
        spelled_out = re.search(r"schema:\s(\{.*)", self.prompt)
        return json.JSONDecoder().raw_decode(spelled_out[1])[0]["title"] if spelled_out else None

    def tagged(self, tag: str) -> str:
        """What one of Graphiti's prompts holds between `<tag>` and `</tag>`."""
        return re.search(rf"^<{tag}>\n(.*?)\n</{tag}>", self.prompt, re.DOTALL | re.MULTILINE)[1]

    def section(self, tag: str) -> list[dict[str, Any]]:
        return ast.literal_eval(self.tagged(tag))


type Reply = Mapping[str, Any] | Fault | Callable[[Request], Mapping[str, Any] | Fault]


class ScriptedLlm:
    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.most_at_once = 0
        # Each takes the request body and returns the reply body.
        self.on_embeddings: Callable[[Any], Any] | None = None
        self.on_rerank: Callable[[Any], Any] | None = None
        self._replies: dict[str, Reply] = dict(_DEFAULT_REPLIES)
        self._faults: deque[Fault] = deque()
        self._running = 0
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def __enter__(self) -> Self:
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.script = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"  # For Anthropic and Gemini.
        self.base_url = f"{self.origin}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def reply(self, schema: str, reply: Reply) -> None:
        """Answers every request for this schema so, until it is set again."""
        self._replies[schema] = reply

    def fail_next(self, *faults: Fault) -> None:
        """The next requests, on any route, meet these faults in turn."""
        self._faults.extend(faults)

    def asked(self, schema: str) -> list[Request]:
        return [request for request in self.requests if request.schema == schema]

    def script_facts(
        self,
        *facts: ScriptedFact,
        labels: Mapping[str, str] | None = None,
        same_as: Mapping[str, str] | None = None,
    ) -> None:
        """Scripts a whole extraction, in either mode. `same_as` maps a name to a stored name."""
        names = list(dict.fromkeys(name for fact in facts for name in (fact.subject, fact.object)))
        triples = [{"subject": f.subject, "relation": f.relation, "object": f.object} for f in facts]
        self.reply("PassageFacts", {"facts": triples})
        self.reply("ExtractedEntities", lambda request: _entities(request, names, labels or {}))
        self.reply("NodeResolutions", lambda request: _resolutions(request, same_as or {}))
        self.reply("ExtractedEdges", {"edges": [_edge(fact) for fact in facts]})
        self.reply("EdgeDuplicate", lambda request: _verdict(request, facts))

    def respond(self, request: Request) -> tuple[int, Mapping[str, str], str]:
        with self._lock:
            self.requests.append(request)
            fault = self._faults.popleft() if self._faults else Fault()
            self._running += 1
            self.most_at_once = max(self.most_at_once, self._running)
        try:
            answer = self._answer(request)
            if isinstance(answer, Fault):
                answer, fault = {}, (answer if fault == Fault() else fault)
            self._stopping.wait(fault.delay_seconds)
            return fault.status, fault.headers, fault.body or json.dumps(_envelope(request, answer, fault))
        finally:
            with self._lock:
                self._running -= 1

    def _answer(self, request: Request) -> Any:
        for route, handler in (("/embeddings", self.on_embeddings), ("/rerank", self.on_rerank)):
            if request.route.endswith(route):
                return handler(request.body) if handler else Fault(status=404)
        reply = self._replies.get(request.schema, Fault(status=404))
        return reply(request) if callable(reply) else reply


def _entities(request: Request, names: list[str], labels: Mapping[str, str]) -> dict[str, Any]:
    ids = {kind["entity_type_name"]: kind["entity_type_id"] for kind in request.section("ENTITY TYPES")}
    return {"extracted_entities": [{"name": n, "entity_type_id": ids.get(labels.get(n), 0)} for n in names]}


def _resolutions(request: Request, same_as: Mapping[str, str]) -> dict[str, Any]:
    ids = {stored["name"]: stored["candidate_id"] for stored in request.section("EXISTING ENTITIES")}
    resolutions = [
        {
            "id": new["id"],
            "name": new["name"],
            "duplicate_candidate_id": ids.get(same_as.get(new["name"]), -1),
        }
        for new in request.section("ENTITIES")
    ]
    return {"entity_resolutions": resolutions}


def _edge(fact: ScriptedFact) -> dict[str, Any]:
    return {
        "source_entity_name": fact.subject,
        "target_entity_name": fact.object,
        "relation_type": fact.relation,
        "fact": fact.text,
        "valid_at": fact.valid_at,
        "invalid_at": fact.invalid_at,
    }


def _verdict(request: Request, facts: Sequence[ScriptedFact]) -> dict[str, Any]:
    new_text = request.tagged("NEW FACT")
    # The prompt shows the passage's own words when the scripted ones were refused.
    meant = [fact for fact in facts if fact.text == new_text] or facts
    offered = request.section("EXISTING FACTS") + request.section("FACT INVALIDATION CANDIDATES")
    return {
        "duplicate_facts": [o["idx"] for o in offered if any(o["fact"] == f.duplicates for f in meant)],
        "contradicted_facts": [o["idx"] for o in offered if any(o["fact"] in f.contradicts for f in meant)],
    }


def _envelope(request: Request, answer: Any, fault: Fault) -> Any:
    if fault.status != 200:
        return {"error": {"code": fault.status, "message": fault.message}}
    if request.route.endswith(("/embeddings", "/rerank")):
        return answer
    # A cut-off reply is left parsable, so that only the finish reason gives it away.
    text = json.dumps(answer) if fault.content is None else fault.content
    if request.route.endswith("/messages"):
        tool_use = {"type": "tool_use", "id": "call", "name": request.schema, "input": answer}
        uses_tool = "tools" in request.body and fault.content is None
        thinking = {"type": "thinking", "thinking": "{Let me see.}", "signature": "signed"}
        return {
            "content": [tool_use] if uses_tool else [thinking, {"type": "text", "text": text}],
            "stop_reason": "max_tokens" if fault.cut_off else "tool_use" if uses_tool else "end_turn",
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
        }
    if request.route.endswith(":generateContent"):
        finish = "MAX_TOKENS" if fault.cut_off else "STOP"
        return {
            "candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": finish}],
            "usageMetadata": {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS},
        }
    return {
        "choices": [{"message": {"content": text}, "finish_reason": "length" if fault.cut_off else "stop"}],
        "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
    }


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    script: ScriptedLlm


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_POST(self) -> None:
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        if not sent:
            return  # The client gave up between its headers and its body.
        headers = {name.lower(): value for name, value in self.headers.items()}
        status, reply_headers, text = self.server.script.respond(
            Request(self.path, headers, json.loads(sent))
        )
        payload = text.encode()
        with suppress(ConnectionError):  # A client that timed out has gone.
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **reply_headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(payload)))
            self.end_headers()
            self.wfile.write(payload)

    def log_message(self, *_: object) -> None:
        pass
