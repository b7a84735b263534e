from zlib import crc32

import numpy as np

from tests.support.memory import Memory, refused, texts
from tests.support.scripted_llm import ScriptedLlm


def bag_of_words(text):
    """Larger than the 1,024 that Graphiti's own client cuts vectors to, and empty below that."""
    vector = np.zeros(1536)
    for word in text.lower().strip(".").split():
        vector[1024 + crc32(word.encode()) % 512] += 1
    return vector.tolist()


def test_an_endpoint_embeds_and_a_group_of_another_embedder_says_so(own_service):
    service = own_service()
    Memory(service, "local").add_fact("Dana works at Acme.")
    service.stop()
    with ScriptedLlm() as provider:
        provider.on_embeddings = lambda body: {
            "data": [{"embedding": bag_of_words(text)} for text in body["input"]]
        }
        service.settings |= {"EMBEDDING_BASE_URL": provider.base_url, "EMBEDDING_MODEL": "bag-of-words"}
        service.start()
        own, other = Memory(service, "remote"), Memory(service, "local")
        own.add_facts("Omar repairs bicycles.", "Priya bakes bread.")
        assert texts(own.search("bakes bread")) == ["Priya bakes bread."]

        for response in (
            other.http.post("/v1/facts/search", json={"query": "Dana"}),
            other.http.post("/v1/episodes", json={"content": "More."}),
        ):
            detail = refused(response, 409, "conflict")
            assert "all-MiniLM-L6-v2" in detail
            assert "bag-of-words" in detail
        assert texts(other.all("/v1/facts")) == ["Dana works at Acme."]
