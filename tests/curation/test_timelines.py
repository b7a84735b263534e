from itertools import permutations

import pytest

from tests.support.memory import refused, state, texts, triple


def lives_in(city, year, **more):
    return state("Dana", "LIVES_IN", city, f"{year}-01-01", **more)


def spans(memory):
    return {
        (f["target_entity"]["name"], f["valid_at"][:4], (f["invalid_at"] or "")[:4])
        for f in memory.all("/v1/facts")
    }


@pytest.mark.parametrize("order", list(permutations([("Oslo", 2020), ("Rome", 2021), ("Oslo", 2022)])))
def test_states_form_one_timeline_in_any_order(memory, order):
    for city, year in order:
        memory.add_fact(lives_in(city, year))
    assert spans(memory) == {("Oslo", "2020", "2021"), ("Rome", "2021", "2022"), ("Oslo", "2022", "")}
    assert memory.all("/v1/conflicts") == []


def test_events_end_nothing_and_are_not_ended_by_states(memory):
    memory.add_facts(
        *(
            triple("Dana", "LIVES_IN", city, valid_at=f"{y}-01-01")
            for city, y in (("Oslo", 2020), ("Rome", 2021))
        )
    )
    memory.add_fact(lives_in("Lima", 2022))
    assert {end for _, _, end in spans(memory)} == {""}


@pytest.mark.parametrize(
    "pair",
    [
        [lives_in("Oslo", 2020, source="user"), lives_in("Rome", 2021)],
        [lives_in("Rome", 2021), lives_in("Oslo", 2020, source="user")],
        [lives_in("Oslo", 2021), lives_in("Rome", 2021)],
    ],
)
def test_what_may_not_end_its_rival_is_a_conflict_until_resolved(memory, pair):
    stored = {fact["target_entity"]["name"]: fact for fact in map(memory.add_fact, pair)}
    (conflict,) = memory.all("/v1/conflicts")
    assert [fact["conflict_uuids"] for fact in conflict["facts"]] == [[conflict["uuid"]]] * 2
    assert [fact["invalid_at"] for fact in conflict["facts"]] == [None, None]

    path = f"/v1/conflicts/{conflict['uuid']}/resolve"
    refused(memory.http.post(path, json={"keep": "neither"}), 422, "invalid_request")
    memory.post(path, keep=stored["Rome"]["uuid"], reason="She told us.")
    assert memory.fact(stored["Oslo"])["invalid_at"] == "2021-01-01T00:00:00Z"
    assert memory.fact(stored["Rome"])["conflict_uuids"] == memory.all("/v1/conflicts") == []
    refused(memory.http.post(path, json={"keep": stored["Rome"]["uuid"]}), 404, "not_found")


def test_conflicts_page_and_close_when_a_side_ends_or_goes(memory):
    facts = memory.add_facts(*(lives_in(city, 2020) for city in ("Oslo", "Rome", "Lima", "Pune")))
    assert len({conflict["uuid"] for conflict in memory.all("/v1/conflicts", limit=2)}) == 6
    memory.post(f"/v1/facts/{facts[0]['uuid']}/invalidate")
    memory.delete(f"/v1/facts/{facts[1]['uuid']}")
    (conflict,) = memory.all("/v1/conflicts")
    assert conflict["fact_uuids"] == [facts[2]["uuid"], facts[3]["uuid"]]


def test_approving_ends_nothing_but_shields_a_fact(memory):
    oslo, rome = memory.add_facts(lives_in("Oslo", 2020), lives_in("Rome", 2020))
    memory.post(f"/v1/facts/{oslo['uuid']}/approve")
    assert memory.fact(rome)["invalid_at"] is None
    memory.add_fact(lives_in("Lima", 2021, source="application"))
    assert spans(memory) == {("Oslo", "2020", ""), ("Rome", "2020", "2021"), ("Lima", "2021", "")}


def test_a_revoked_rule_ranks_as_an_observation(memory):
    rule = memory.add_fact(lives_in("Oslo", 2020, source="approved_rule"))
    assert memory.post(f"/v1/facts/{rule['uuid']}/revoke")["source"] == "approved_rule"
    memory.add_fact(lives_in("Rome", 2021))
    assert memory.fact(rule)["invalid_at"] == "2021-01-01T00:00:00Z"


def test_restating_adds_evidence_while_the_fact_holds(memory):
    said = triple("Dana", "KNOWS", "Omar")
    first = memory.add_fact(said, reference_time="2020-01-01")
    memory.add_all({"content": "Again.", "external_facts": [said]} for _ in range(24))
    again = memory.add_fact(said, source="user", tags=["new"])
    assert (again["uuid"], again["episode_count"], len(again["episode_uuids"])) == (first["uuid"], 26, 20)
    assert (again["source"], again["tags"], again["reference_time"]) == (
        "user",
        ["new"],
        "2020-01-01T00:00:00Z",
    )

    assert memory.add_fact(said | {"valid_at": "2021-01-01"})["episode_count"] == 1
    assert memory.add_fact(said | {"external_refs": [{"system": "a", "id": "b"}]})["episode_count"] == 1


def test_restating_an_ended_fact_makes_a_new_one(memory):
    ended = memory.add_fact("Dana knows Omar.")
    memory.post(f"/v1/facts/{ended['uuid']}/invalidate")
    again = memory.add_fact("Dana knows Omar.")
    assert (again["invalid_at"], again["episode_count"]) == (None, 1)


def test_history_says_who_changed_what_when_and_why(memory):
    fact = memory.as_agent("write", "read", agent_id="scribe").add_fact(lives_in("Oslo", 2020))
    reviewer = memory.as_agent("approve", "write", agent_id="reviewer", user_id="u7")
    reviewer.post(f"/v1/facts/{fact['uuid']}/approve", reason="Checked.")
    too_early = reviewer.http.post(f"/v1/facts/{fact['uuid']}/invalidate", json={"invalid_at": "2019-01-01"})
    refused(too_early, 422, "invalid_request")
    ended = reviewer.post(f"/v1/facts/{fact['uuid']}/invalidate", invalid_at="2024-01-01", reason="Moved.")

    history = memory.all(f"/v1/facts/{fact['uuid']}/history", limit=2)
    assert [(entry["action"], entry["agent_id"], entry["user_id"], entry["reason"]) for entry in history] == [
        ("created", "scribe", None, None),
        ("approved", "reviewer", "u7", "Checked."),
        ("invalidated", "reviewer", "u7", "Moved."),
    ]
    assert (history[0]["at"], history[-1]["at"]) == (ended["created_at"], ended["expired_at"])


def test_a_merge_joins_timelines_and_keeps_the_old_name(memory):
    memory.add_facts(lives_in("Oslo", 2020), state("D. Whitfield", "LIVES_IN", "Rome", "2021-01-01"))
    merged = memory.post(
        f"/v1/entities/{memory.entity('D. Whitfield')['uuid']}/merge", into=memory.entity("Dana")["uuid"]
    )
    assert spans(memory) == {("Oslo", "2020", "2021"), ("Rome", "2021", "")}
    assert memory.add_fact(triple("d. whitfield", "KNOWS", "Omar"))["source_entity"]["uuid"] == merged["uuid"]
    assert memory.search("lives in Rome")[0]["source_entity"]["name"] == "Dana"


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(
    ("earlier", "later", "ends"),
    [
        ("Dana lives in Oslo.", "Dana moved to Rome.", True),
        ("Dana works at Acme.", "Dana now works at Globex.", True),
        ("Dana works at Acme.", "Dana no longer works at Acme.", True),
        ("Dana works at Acme in Berlin.", "Dana now works at Globex.", True),
        ("Dana works at Acme.", "Dana no longer works at Globex.", False),
        ("Dana works at Acme.", "Dana works at Globex.", False),
        ("Dana lives in Oslo.", "Dana might move to Rome.", False),
        ("Dana lives in Oslo.", "Omar moved to Rome.", False),
    ],
)
def test_plain_changes_in_text_end_the_earlier_state(memory, earlier, later, ends, reverse):
    episodes = [(earlier, "2023-01-01"), (later, "2024-01-01")]
    for content, when in reversed(episodes) if reverse else episodes:
        memory.add(content, reference_time=when)
    assert (earlier in texts(memory.search(earlier, as_of="2025-01-01"))) is not ends
    assert earlier in texts(memory.search(earlier, as_of="2023-06-01"))


def test_ending_one_state_of_a_sentence_leaves_its_other_state(memory):
    memory.add("Dana works at Acme and lives in Oslo.", reference_time="2023-01-01")
    memory.add("Dana moved to Rome.", reference_time="2024-01-01")
    assert spans(memory) == {("Acme", "2023", ""), ("Oslo", "2023", "2024"), ("Rome", "2024", "")}
