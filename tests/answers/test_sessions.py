import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from app.store.redis.embedded import socket_path
from benchmarks.service import wait_until
from tests.answers.company import COMPANY, OWNERSHIP, WORKPLACE, ask, said, stored_turns
from tests.support.memory import Memory, ok, refused, store_client

SECRET = said("The vault code of Orion is zq7731.", "Orion", "HAS_CODE", "vault code")
ABOUT_THE_SECRET = "What is the vault code of Orion?"


def queries(memory, session_id="default_session", **params):
    response = memory.http.get(f"/v1/sessions/{quote(session_id, safe='')}", params=params)
    return [] if response.status_code == 404 else [turn["query"] for turn in ok(response)["turns"]]


def test_turns_are_kept_listed_and_deleted(memory):
    ask(memory, "Is anybody there?", session_id="team/7 é")
    memory.add_facts(WORKPLACE)
    answer = ask(memory, "Where does Dana work?", session_id="team/7 é")
    ask(memory, "Where does Dana work?", session_id=None)

    (listed,) = memory.get("/v1/sessions")["items"]
    assert (listed["session_id"], listed["turn_count"]) == ("team/7 é", 2)
    first, second = memory.get("/v1/sessions/team/7 é")["turns"]
    assert first["query"] == "Is anybody there?"
    assert (second["answer"], second["citations"]) == (answer["answer"], answer["citations"])

    memory.delete("/v1/sessions/team/7 é")
    assert stored_turns(memory) == ""
    refused(memory.http.delete("/v1/sessions/team/7 é"), 404, "not_found")


def test_an_answer_creates_no_group(memory):
    ask(memory, "Is anybody there?")
    with store_client(memory.service) as store:
        assert not store.exists(memory.group_id)


def test_no_session_is_visible_to_another_group_agent_or_user(new_memory):
    # These ids would collide if they were joined by a separator.
    agents, users, sessions = ("a", "a:b"), (None, "b", "b:c", "null"), ("c", "b:c")
    callers = {
        (group.group_id, agent): group.as_agent("read", agent_id=agent)
        for group in (new_memory(), new_memory())
        for agent in agents
    }
    rng, expected = random.Random(5), {key: [] for key in itertools.product(callers, users, sessions)}
    for step in range(60):
        who, user, session = key = rng.choice(list(expected))
        if rng.random() < 0.2:
            params = {"user_id": user} if user else {}
            response = callers[who].http.delete(f"/v1/sessions/{session}", params=params)
            assert response.status_code == (204 if expected[key] else 404)
            expected[key] = []
        else:
            ask(callers[who], f"Question {step}?", user_id=user, session_id=session)
            expected[key].append(f"Question {step}?")

    for (who, user, session), asked in expected.items():
        params = {"user_id": user} if user else {}
        assert queries(callers[who], session, **params) == asked
        listed = {item["session_id"] for item in callers[who].all("/v1/sessions", limit=1, **params)}
        assert listed == {name for name in sessions if expected[who, user, name]}
        context = callers[who].post(
            "/v1/context", query="x", token_budget=900, user_id=user, session_id=session
        )
        assert context["system_prompt"].count("Question ") == len(asked)


def test_a_credential_with_a_user_cannot_name_another(memory):
    bound = memory.as_agent("read", user_id="ann")
    ask(bound, "Hello?")
    assert queries(bound, user_id="ann") == ["Hello?"]
    for response in (
        bound.http.post("/v1/answer", json={"query": "x", "user_id": "bob"}),
        bound.http.post("/v1/context", json={"query": "x", "user_id": "bob"}),
        bound.http.get("/v1/sessions?user_id=bob"),
        bound.http.get("/v1/sessions/default_session?user_id=bob"),
        bound.http.delete("/v1/sessions/default_session?user_id=bob"),
    ):
        refused(response, 403, "forbidden")


def test_turns_and_sessions_are_capped(modelled):
    for number in range(6):
        ask(modelled, f"Question {number}?")
    assert queries(modelled) == [f"Question {number}?" for number in range(2, 6)]
    for name in "xyz":
        ask(modelled, "Hello?", session_id=name)
    assert [item["session_id"] for item in modelled.all("/v1/sessions")] == ["x", "y", "z"]
    assert "Question" not in stored_turns(modelled)


def test_another_replica_continues_a_session_until_it_expires(memory, own_service):
    url = f"unix://{socket_path(memory.service.data_dir)}"
    replica = Memory(own_service(FALKORDB_URL=url, SESSION_TTL_SECONDS=1), memory.group_id)
    memory.add_facts(*COMPANY)
    ask(memory, "What does Alice take?")
    assert "Madrid" in ask(replica, "Where does she live?")["answer"]
    wait_until(lambda: not queries(memory), what="the session to expire")
    assert memory.get("/v1/sessions")["items"] == []
    assert "Alice" not in stored_turns(memory)


DELETIONS = {
    "fact": lambda memory, fact: memory.delete(f"/v1/facts/{fact['uuid']}"),
    "entity": lambda memory, fact: memory.delete(f"/v1/entities/{fact['source_entity']['uuid']}"),
    "episode": lambda memory, fact: memory.delete(f"/v1/episodes/{fact['episode_uuids'][0]}"),
    "replace": lambda memory, fact: memory.add_facts(OWNERSHIP, external_id="vault", replace=True),
    "group": lambda memory, fact: memory.delete("/v1/group"),
}


@pytest.mark.parametrize("deletion", DELETIONS)
def test_deleted_text_is_left_in_no_turn(memory, deletion):
    secret = memory.add_fact(SECRET, external_id="vault")
    memory.add_facts(WORKPLACE)
    for query_type in ("graph_completion", "rag_completion", "triplet_completion"):
        ask(memory, ABOUT_THE_SECRET, query_type=query_type, user_id=query_type)
    ask(memory, ABOUT_THE_SECRET)
    ask(memory, "Where does Dana work?")
    assert stored_turns(memory).count("zq7731") == 4

    DELETIONS[deletion](memory, secret)
    assert "zq7731" not in stored_turns(memory)
    assert queries(memory) == ([] if deletion == "group" else ["Where does Dana work?"])
    ask(memory, "Is history still kept?", session_id="later")
    assert queries(memory, "later") == ["Is history still kept?"]


def test_a_passage_goes_with_any_fact_that_it_holds(memory):
    secret, _ = memory.add_facts(SECRET, WORKPLACE)
    assert "zq7731" in ask(memory, "Where does Dana work?", query_type="rag_completion")["answer"]
    memory.delete(f"/v1/facts/{secret['uuid']}")
    assert "zq7731" not in stored_turns(memory)


def test_what_a_model_repeated_from_an_earlier_turn_goes_too(modelled, llm):
    secret, _ = modelled.add_facts(SECRET, WORKPLACE)
    llm.reply("GroundedAnswer", {"answer": "As I said, zq7731.", "entries": [1]})
    ask(modelled, ABOUT_THE_SECRET)
    for _ in range(4):  # The cap pushes out the turn that retrieved it.
        ask(modelled, "Where does Dana work?")
    modelled.delete(f"/v1/facts/{secret['uuid']}")
    assert "zq7731" not in stored_turns(modelled)


@pytest.mark.parametrize(
    ("deletion", "query"),
    [("fact", ABOUT_THE_SECRET), ("group", ABOUT_THE_SECRET), ("fact", "Where does Dana work?")],
)
def test_an_answer_under_way_during_a_deletion_is_not_kept(modelled, llm, deletion, query):
    secret, _ = modelled.add_facts(SECRET, WORKPLACE)
    if query != ABOUT_THE_SECRET:
        ask(modelled, ABOUT_THE_SECRET)
    asked, deleted = threading.Event(), threading.Event()

    def slowly(_):
        asked.set()
        deleted.wait(60)
        return {"answer": "It is zq7731.", "entries": [1]}

    llm.reply("GroundedAnswer", slowly)
    with ThreadPoolExecutor() as pool:
        answering = pool.submit(ask, modelled, query)
        assert asked.wait(60)
        DELETIONS[deletion](modelled, secret)
        deleted.set()
        assert answering.result()["generated"]
    assert "zq7731" not in stored_turns(modelled)
