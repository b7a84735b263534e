import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from benchmarks.service import ADMIN_KEY


class Command:
    """`memory-sidecar`, with only the MEMORY_* variables that are given."""

    def __init__(self, **variables):
        self.variables = variables

    def changed(self, **variables):
        return Command(**(self.variables | variables))

    def run(self, *arguments, stdin=None):
        unset = {name: None for name in os.environ if name.startswith("MEMORY_")}
        own = {f"MEMORY_{name}": value and str(value) for name, value in self.variables.items()}
        return CliRunner().invoke(cli, list(map(str, arguments)), stdin, unset | own, catch_exceptions=False)

    def out(self, *arguments, stdin=None):
        result = self.run(*arguments, stdin=stdin)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    def json(self, *arguments):
        return json.loads(self.out(*arguments, "--json"))

    def error(self, *arguments, stdin=None):
        result = self.run(*arguments, stdin=stdin)
        assert result.exit_code == 1, result.output
        (line,) = result.stderr.splitlines()
        return line


@pytest.fixture
def command_for():
    return lambda memory: Command(URL=memory.service.url, KEY=ADMIN_KEY, GROUP=memory.group_id)


@pytest.fixture
def command(command_for, memory):
    return command_for(memory)


class _Scripted(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.bodies.append(self._body())
        status, headers, body = self.server.replies.pop(0)
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def _body(self):
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def stand_in():
    """A server for replies that the service gives only when something breaks: (status, headers, body)."""
    with HTTPServer(("127.0.0.1", 0), _Scripted) as server:
        server.replies, server.bodies = [], []
        server.command = Command(URL=f"http://127.0.0.1:{server.server_port}", KEY="a-key")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
