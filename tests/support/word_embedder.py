"""A second embedder, on loopback: texts are near if they share words. It can stall, to be interrupted."""

import re
import threading
import zlib

from tests.support.scripted_llm import Fault, ScriptedLlm

DIMENSION = 96


def vector_of(text):
    vector = [0.01] * DIMENSION
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode()) % DIMENSION] += 1
    return vector


class WordEmbedder(ScriptedLlm):
    def __init__(self):
        super().__init__()
        self.on_embeddings = self._embed
        self.embedded = []
        self.stall_after = None  # A number of texts.
        self.stalled = threading.Event()

    @property
    def settings(self):
        return {"EMBEDDING_BASE_URL": self.base_url, "EMBEDDING_MODEL": "words"}

    def _embed(self, body):
        if self.stall_after is not None and len(self.embedded) >= self.stall_after:
            self.stalled.set()
            return Fault(delay_seconds=threading.TIMEOUT_MAX)  # Until the server stops.
        self.embedded += body["input"]
        return {"data": [{"embedding": vector_of(text)} for text in body["input"]]}
