"""A receiver of webhooks."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver:
    """Takes webhooks on loopback. It holds its port from the start, and refuses connections until `open`."""

    def __init__(self):
        self.requests = []  # Each is (headers, body, status).
        self.answer = lambda event: 204
        self.reply_headers = {}
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                status = receiver.answer(json.loads(body))
                receiver.requests.append((dict(self.headers), body, status))
                self.send_response(status)
                for name, value in receiver.reply_headers.items():
                    self.send_header(name, value)
                with suppress(ConnectionError):  # A test may have killed the sender.
                    self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self._server.server_bind()
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.01,))
        self.port = self._server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}/hook"

    def open(self):
        self._server.server_activate()
        self._thread.start()
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._thread.is_alive():
            self._server.shutdown()
        self._server.server_close()

    @property
    def events(self):
        """Those that it accepted, in order, repeats included."""
        return [json.loads(body) for _, body, status in self.requests if status < 300]
