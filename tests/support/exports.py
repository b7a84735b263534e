"""Exporting and importing over HTTP, and editing the file in between."""

import hashlib
import json

from tests.support.memory import ok


def export(memory):
    response = memory.http.get("/v1/export")
    assert response.status_code == 200, response.text
    assert response.headers["content-type"] == "application/x-ndjson"
    return response.content


def upload(memory, content):
    return memory.http.post("/v1/import", content=content, headers={"Content-Type": "application/x-ndjson"})


def copy(source, target):
    return ok(upload(target, export(source)))


def records(content):
    """Without the closing record."""
    return [json.loads(line) for line in content.splitlines()[:-1]]


def sealed(lines):
    """A file with the counts and checksum that fit its lines."""
    body = "".join(json.dumps(line) + "\n" for line in lines).encode()
    types = [str(line.get("type")) for line in lines[1:]]
    counts = {name: types.count(name) for name in types}
    closing = {"type": "end", "counts": counts, "sha256": hashlib.sha256(body).hexdigest()}
    return body + json.dumps(closing).encode() + b"\n"
