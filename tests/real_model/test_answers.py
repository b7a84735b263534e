import pytest

from tests.answers.company import COMPANY, TWO_HOPS, WORKPLACE, ask, cited
from tests.support.memory import Memory

pytestmark = pytest.mark.llm


def test_an_answer_and_a_follow_up(own_service, llm_settings, capsys):
    memory = Memory(own_service(**llm_settings), "company")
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
