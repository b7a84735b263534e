"""What an agent is told when a later fact has replaced, or may have replaced, an earlier one."""

from tests.support.memory import state, texts

OLD, NEW = "The gateway timeout is 30 seconds.", "The gateway timeout is 45 seconds."


def test_a_likely_successor_comes_first_on_every_route_and_the_older_is_marked(memory):
    memory.add(OLD, reference_time="2026-01-01")
    memory.add("The gateway timeout is 40 seconds.", reference_time="2026-02-01")
    memory.add(NEW, reference_time="2026-03-01")
    for query in ("What is the gateway timeout?", "30 seconds"):
        assert texts(memory.search(query, max_facts=1)) == [NEW]
        assert texts(memory.post("/v1/recall", query=query)["facts"])[0] == NEW
        for recipe in ("hybrid", "rrf", "mmr"):
            assert texts(memory.post("/v1/graph/search", query=query, recipe=recipe)["edges"])[0] == NEW
    answer = memory.post("/v1/answer", query="What is the gateway timeout?")["answer"]
    assert NEW in answer
    assert OLD not in answer
    lines = memory.post("/v1/context", query="What is the gateway timeout?")["system_prompt"].splitlines()
    assert NEW in lines[1]
    assert [("outdated" in line or "ended" in line) for line in lines[1:]] == [False] + [True] * (
        len(lines) - 2
    )


def test_a_successor_does_not_pass_a_filter(memory):
    memory.add(OLD, reference_time="2026-01-01", tags=["ops"])
    memory.add(NEW, reference_time="2026-03-01")
    assert texts(memory.search("gateway timeout", tags=["ops"])) == [OLD]
    assert texts(memory.search("gateway timeout", as_of="2026-02-01")) == [OLD]


def test_both_sides_of_a_conflict_are_shown(memory):
    memory.add_fact(state("Dana", "LIVES_IN", "Oslo", "2020-01-01"), source="application")
    memory.add_fact(state("Dana", "LIVES_IN", "Rome", "2022-01-01", content="She moved south."))
    assert set(texts(memory.search("Oslo"))) == {"Dana lives in Oslo.", "She moved south."}
    assert memory.post("/v1/answer", query="Who lives in Oslo?")["answer"].count("disputed") == 2


def test_a_question_about_a_day_finds_that_day(memory):
    memory.add("The billing export failed.", reference_time="2026-03-18T09:00:00Z")
    memory.add("The cafeteria reopened.", reference_time="2026-02-02T09:00:00Z")
    query = "What happened on March 18, 2026?"
    assert texts(memory.search(query)) == ["The billing export failed."]
    assert texts(memory.post("/v1/recall", query=query)["facts"]) == ["The billing export failed."]
    assert "billing export" in memory.post("/v1/answer", query=query)["answer"]


def test_an_assistants_turn_is_found_when_asked_for_and_otherwise_ranks_below_people(memory):
    turns = [
        {"role": "user", "content": "I need a dinner idea, and I dislike fish."},
        {"role": "assistant", "content": "For dinner I recommend a mushroom risotto."},
    ]
    memory.post("/v1/messages?wait=true", messages=turns, user_id="nora")
    assert "risotto" in texts(memory.search("What did you recommend for dinner?"))[0]
    assert "risotto" in texts(memory.search("mushroom risotto"))[0]
    assert "risotto" not in texts(memory.search("dinner"))[0]
