"""Requests in the shapes of Graphiti's REST server, from a client that only has a new base URL and a key."""

import json

import pytest

from tests.support.memory import ok, state, texts


def client(memory, *others, scopes=("read", "write", "admin")):
    key = memory.service.new_key([other.group_id for other in (memory, *others)], scopes)
    http = memory.service.client(key=key)
    http.base_url = f"{memory.service.url}/graphiti"
    return http


@pytest.fixture
def graphiti(memory):
    return client(memory)


def said(content, role="Dana", role_type="user", **more):
    return {"content": content, "role_type": role_type, "role": role, **more}


def send(graphiti, memory, *messages):
    result = ok(graphiti.post("/messages", json={"group_id": memory.group_id, "messages": messages}), 202)
    assert result["success"] is True
    memory.add("Thanks!")  # A group's jobs run in order.
    (marker,) = [e for e in memory.all("/v1/episodes") if e["content"] == "Thanks!"]
    memory.delete(f"/v1/episodes/{marker['uuid']}")


def episodes(graphiti, memory, last_n=10):
    return ok(graphiti.get(f"/episodes/{memory.group_id}", params={"last_n": last_n}))


def search(graphiti, query, **more):
    return ok(graphiti.post("/search", json={"query": query, **more}))["facts"]


def detail(response, status):
    assert response.headers["content-type"] == "application/json"
    (text,) = ok(response, status).values()
    assert response.json() == {"detail": text}
    return text


def test_the_healthcheck_needs_no_key(service):
    assert ok(service.client(key=None).get("/graphiti/healthcheck")) == {"status": "healthy"}


def test_a_message_becomes_a_fact_that_is_found_read_and_deleted(graphiti, memory):
    send(graphiti, memory, said("I work at Acme.", timestamp="2025-03-04T10:00:00+01:00", unknown=1))
    (episode,) = episodes(graphiti, memory)
    (fact,) = search(graphiti, "Where does Dana work?", group_ids=[memory.group_id], unknown=1)
    assert fact == {
        "uuid": episode["entity_edges"][0],
        "name": "WORKS_AT",
        "fact": memory.fact(fact)["fact"],
        "valid_at": "2025-03-04T09:00:00Z",
        "invalid_at": None,
        "expired_at": None,
        "created_at": memory.fact(fact)["created_at"],
        "source_node_uuid": memory.entity("Dana")["uuid"],
        "target_node_uuid": memory.entity("Acme")["uuid"],
        "episodes": [episode["uuid"]],
    }
    assert ok(graphiti.get(f"/entity-edge/{fact['uuid']}")) == fact
    assert ok(graphiti.delete(f"/entity-edge/{fact['uuid']}"))["success"]
    assert "no fact" in detail(graphiti.get(f"/entity-edge/{fact['uuid']}"), 404)


def test_episodes_are_the_latest_by_time_and_keep_what_the_client_put_in_them(graphiti, memory):
    kept = json.dumps({"notes": "é  x" * 900})
    send(
        graphiti,
        memory,
        said("hello", name=kept, source_description=kept, timestamp="2025-03-02T00:00:00Z"),
        said("Hi!", None, "assistant", timestamp="2025-03-02T00:00:00Z"),
        said("", "", "assistant"),
        said("Sent late.", timestamp="2025-03-01T00:00:00"),
    )
    first, second = episodes(graphiti, memory, last_n=2)
    assert first | {"uuid": "", "created_at": ""} == {
        "uuid": "",
        "name": kept,
        "group_id": memory.group_id,
        "labels": [],
        "created_at": "",
        "source": "message",
        "source_description": kept,
        "content": "Dana(user): hello",
        "valid_at": "2025-03-02T00:00:00Z",
        "entity_edges": [],
    }
    assert (second["content"], second["name"], second["source_description"]) == ("(assistant): Hi!", "", "")
    assert len(episodes(graphiti, memory)) == 3
    assert ok(graphiti.delete(f"/episode/{first['uuid']}"))["success"]
    assert len(episodes(graphiti, memory)) == 2


def test_a_messages_uuid_makes_a_retry_safe_and_deletes_it(graphiti, memory):
    for _ in range(2):
        send(graphiti, memory, said("I work at Acme.", uuid="m-1"))
    assert len(episodes(graphiti, memory)) == 1
    ok(graphiti.delete("/episode/m-1"))
    assert episodes(graphiti, memory) == search(graphiti, "Acme") == []
    detail(graphiti.delete("/episode/m-1"), 404)


def test_a_later_message_with_the_same_timestamp_corrects_an_earlier_one(graphiti, memory):
    at = "2025-03-02T00:00:00Z"
    send(graphiti, memory, said("I live in Oslo.", timestamp=at), said("I moved to Rome.", timestamp=at))
    current = [fact for fact in search(graphiti, "Where does Dana live?") if fact["invalid_at"] is None]
    assert [fact["target_node_uuid"] for fact in current] == [memory.entity("Rome")["uuid"]]


def test_get_memory_favours_the_centre_and_survives_an_unknown_one(graphiti, memory):
    memory.add_facts(*(state(name, "LIVES_IN", "Oslo", "2024-01-01") for name in ("Dana", "Omar")))

    def best(centre):
        body = {"group_id": memory.group_id, "messages": [said("Who lives in Oslo?", None)], "max_facts": 1}
        return texts(ok(graphiti.post("/get-memory", json=body | {"center_node_uuid": centre}))["facts"])

    for name in ("Dana", "Omar"):
        assert best(memory.entity(name)["uuid"]) == [f"{name} lives in Oslo."]
    assert best("unknown") == best(None) != []


def test_an_entity_node_keeps_its_uuid_and_gets_the_later_facts(graphiti, memory):
    def save(uuid, name, status=201, **more):
        body = {"uuid": uuid, "group_id": memory.group_id, "name": name, **more}
        return ok(graphiti.post("/entity-node", json=body), status)

    assert save("n-1", "Dana", summary="A buyer.")["uuid"] == "n-1"
    assert memory.get("/v1/entities/n-1")["summary"] == "A buyer."
    send(graphiti, memory, said("I work at Acme."))
    (fact,) = search(graphiti, "Acme")
    assert fact["source_node_uuid"] == save("n-2", "dana")["uuid"] == "n-1"
    assert "has that name" in save("n-1", "Acme", 409)["detail"]
    save("n-1", "Dana Reed")
    assert memory.fact(fact)["source_entity"] == {"uuid": "n-1", "name": "Dana Reed"}
    memory.post(f"/v1/facts/{fact['uuid']}/approve")
    assert "authority" in save("n-1", "Someone Else", 403)["detail"]
    save("n-3", "Globex")
    memory.delete("/v1/entities/n-3")
    assert memory.get("/v1/group")["entity_count"] == 2


def test_a_route_without_a_group_uses_the_keys_groups_and_no_others(new_memory):
    first, second, foreign = new_memory(), new_memory(), new_memory()
    facts = [memory.add_fact("Acme pays by transfer.") for memory in (first, second, foreign)]
    graphiti = client(first, second)
    assert {fact["uuid"] for fact in search(graphiti, "Acme", max_facts=500)} == {
        f["uuid"] for f in facts[:2]
    }
    assert [fact["uuid"] for fact in search(graphiti, "Acme", group_id=second.group_id)] == [facts[1]["uuid"]]
    ok(graphiti.get(f"/entity-edge/{facts[1]['uuid']}"))
    detail(graphiti.delete(f"/entity-edge/{facts[2]['uuid']}"), 404)
    ok(graphiti.delete(f"/group/{first.group_id}"))
    assert [memory.get("/v1/group")["fact_count"] for memory in (first, second, foreign)] == [0, 1, 1]
    ok(graphiti.post("/clear"))
    assert [memory.get("/v1/group")["fact_count"] for memory in (first, second, foreign)] == [0, 0, 1]


def test_a_wildcard_key_needs_the_header_which_a_named_group_overrides(memory, new_memory):
    memory.add_fact("Acme pays by transfer.")
    wildcard, elsewhere = memory.service.client(), new_memory().http
    assert "X-Group-Id" in detail(wildcard.post("/graphiti/clear"), 400)
    assert "X-Group-Id" in detail(wildcard.post("/graphiti/search", json={"query": "Acme"}), 400)
    ok(elsewhere.post("/graphiti/clear"))
    body = {"query": "Acme", "group_ids": [memory.group_id]}
    assert len(ok(elsewhere.post("/graphiti/search", json=body))["facts"]) == 1


def test_a_prefix_key_reads_its_shared_group_and_changes_nothing_in_it(memory):
    rule = memory.add_fact("Acme pays by transfer.")
    own = f"{memory.group_id}_u1"
    key = memory.service.new_key(
        [f"{memory.group_id}_*"], ["read", "write", "admin"], read_groups=[memory.group_id]
    )
    assert "X-Group-Id" in detail(memory.service.client(key=key).post("/graphiti/clear"), 400)
    graphiti = memory.service.client(own, key)
    graphiti.base_url = f"{memory.service.url}/graphiti"
    ok(graphiti.post("/messages", json={"group_id": own, "messages": [said("Hi")]}), 202)
    detail(graphiti.post("/messages", json={"group_id": memory.group_id, "messages": [said("Hi")]}), 403)
    detail(graphiti.post("/entity-node", json={"group_id": memory.group_id, "uuid": "n", "name": "X"}), 403)
    detail(graphiti.delete(f"/group/{memory.group_id}"), 403)
    detail(graphiti.delete(f"/entity-edge/{rule['uuid']}"), 404)
    ok(graphiti.post("/clear"))
    assert texts(search(graphiti, "Acme")) == [rule["fact"]]


@pytest.mark.parametrize(
    ("message", "named"),
    [
        (said("Hi", role_type="bot"), "role_type"),
        (said("a\0b"), "content"),
        (said("Hi", name="a\0b"), "name"),
        (said("Hi", timestamp="03/04/2025"), "timestamp"),
        ({"role_type": "user"}, "content"),
    ],
)
def test_a_bad_message_is_refused_by_its_field_and_nothing_is_stored(graphiti, memory, message, named):
    response = graphiti.post(
        "/messages", json={"group_id": memory.group_id, "messages": [said("Hi"), message]}
    )
    assert detail(response, 422).startswith(f"messages[1].{named}:")
    assert episodes(graphiti, memory) == search(graphiti, " ") == []
