import os

import pytest

from tests.answers.company import COMPANY, TWO_HOPS, WORKPLACE, ask, cited
from tests.support.memory import Memory, texts

pytestmark = pytest.mark.llm


def test_an_answer_and_a_follow_up(own_service, capsys):
    names = ("LLM_PROVIDER", "LLM_MODEL", "LLM_BASE_URL", "LLM_API_KEY")
    settings = {name: os.environ.get(f"MEMORY_{name}") for name in names}
    assert settings["LLM_MODEL"], "Set MEMORY_LLM_BASE_URL and MEMORY_LLM_MODEL, or run `make test-llm`."
    memory = Memory(own_service(**settings, LLM_TIMEOUT_SECONDS=900), "company")
    memory.http.timeout = 2_700  # Sized for a small model on two cores.
    facts = {fact["uuid"]: fact["fact"] for fact in memory.add_facts(*COMPANY)}

    for session_id, query, word, evidence in (
        (None, TWO_HOPS, "lisbon", WORKPLACE["content"]),
        ("chat", "What medication does Alice take?", "metformin", "Alice takes metformin."),
        ("chat", "Where does she live?", "madrid", "Alice lives in Madrid."),
    ):
        answer = ask(memory, query, session_id=session_id)
        quoted = [facts[uuid] for uuid in cited(answer)]
        with capsys.disabled():
            print(f"\n{query}\n  {answer['answer']}\n  cites {quoted}")
        assert answer["generated"]
        assert word in answer["answer"].lower()
        assert evidence in quoted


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
