from tests.support.memory import texts, triple


def test_each_filter_narrows_each_list(memory):
    refs = [{"system": "crm", "id": "7"}]
    first = memory.add_fact(
        triple("Dana", "KNOWS", "Omar", external_refs=refs),
        tags=["a", "b"],
        session_id="s1",
        external_id="one",
    )
    second = memory.add_fact(
        triple("Omar", "KNOWS", "Priya"), tags=["b"], session_id="s2", source="approved_rule"
    )
    dana = first["source_entity"]["uuid"]
    cases = [
        ({"approved": True}, [second], ["Omar", "Priya"]),
        ({"approved": False}, [first], ["Dana", "Omar"]),
        ({"tags": ["a", "b"]}, [first], ["Dana", "Omar"]),
        ({"tags": ["a", "b"], "tag_mode": "any"}, [second, first], ["Dana", "Omar", "Priya"]),
        ({"session_id": "s2"}, [second], ["Omar", "Priya"]),
        ({"entity_uuid": dana}, [first], ["Dana", "Omar"]),
        ({"external_ref": "crm:7"}, [first], ["Dana", "Omar"]),
        ({"external_ref": "7"}, [first], ["Dana", "Omar"]),
        ({"external_id": "one"}, [first], ["Dana", "Omar"]),
        ({"external_id": "none"}, [], []),
        ({"entity_uuid": dana, "session_id": "s2"}, [], []),
    ]
    for wanted, facts, names in cases:
        assert memory.all("/v1/facts", limit=1, **wanted) == facts, wanted
        assert [entity["name"] for entity in memory.all("/v1/entities", limit=1, **wanted)] == names, wanted
        episodes = memory.all("/v1/episodes", limit=1, **wanted)
        assert [episode["content"] for episode in episodes] == sorted(texts(facts)), wanted


def test_a_credential_lists_only_its_own_groups(memory):
    memory.add_fact("Dana knows Omar.")
    assert memory.as_agent("read").all("/v1/groups") == [{"group_id": memory.group_id}]
    assert {"group_id": memory.group_id} in memory.all("/v1/groups")
