"""A second embedder, on loopback: texts are near if they share words. It can stall, to be interrupted."""

import json
import re
import threading
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DIMENSION = 96


def vector_of(text):
    vector = [0.01] * DIMENSION
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode()) % DIMENSION] += 1
    return vector


class WordEmbedder(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        url = f"http://127.0.0.1:{self.server_port}"
        self.settings = {"EMBEDDING_BASE_URL": url, "EMBEDDING_MODEL": "words"}
        self.embedded = []
        self.stall_after = None  # A number of texts.
        self.stalled, self.released = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        server = self.server
        if server.stall_after is not None and len(server.embedded) >= server.stall_after:
            server.stalled.set()
            server.released.wait()
            return
        server.embedded += texts
        body = json.dumps({"data": [{"embedding": vector_of(text)} for text in texts]}).encode()
        with suppress(OSError):
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
