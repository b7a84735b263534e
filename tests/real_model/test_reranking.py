import os

import pytest

from tests.support.memory import Memory, texts

pytestmark = pytest.mark.llm


def test_a_local_cross_encoder_reranks(own_service):
    model = os.environ.get("MEMORY_RERANKER_MODEL")
    if not model:
        pytest.skip("Set MEMORY_RERANKER_MODEL, for example to cross-encoder/ms-marco-MiniLM-L6-v2.")
    memory = Memory(own_service(RERANKER_MODEL=model), "cities")
    answering = "Berlin had 3,520,031 registered inhabitants at the last count."
    memory.add_facts(
        "Many people ask how to live in Berlin.", "People in Berlin live in many ways.", answering
    )

    def best(recipe):
        query = "How many people live in Berlin?"
        return texts(memory.post("/v1/graph/search", query=query, recipe=recipe, limit=1)["edges"])

    assert best("hybrid") != [answering]
    assert best("cross_encoder") == [answering]
