import json

from tests.readers.made import SAMPLES


def test_mem0_memories_keep_their_words_dates_and_users(read):
    episodes = read.sample("mem0-export.json").episodes
    assert [(e["content"], e["user_id"], e["reference_time"]) for e in episodes] == [
        ("Is allergic to peanuts", "nora", "2025-01-10T14:30:00Z"),
        ("Lives in Leeds", "omar", "2025-02-11T09:00:00Z"),
    ]
    assert episodes[1]["external_facts"] == [{"content": "omar: Lives in Leeds", "subject": "omar"}]


def test_mem0s_other_fields_and_its_relations_apply(read):
    memory = {
        "memory": "Nora lives in Leeds",
        "user_id": "nora",
        "run_id": "call-1",
        "categories": ["Home"],
        "metadata": {"app": "chat", "nested": {"a": 1}},
        "created_at": "2025-01-01T00:00:00-08:00",
        "updated_at": "2025-02-01T00:00:00-08:00",
        "expiration_date": "2026-01-01",
    }
    relation = {"source": "nora", "relationship": "lives_in", "target": "leeds"}
    document = read.document("a.json", json.dumps({"results": [memory], "relations": [relation]}))
    first, second = document.episodes
    assert (first["session_id"], first["tags"], first["metadata"]) == ("call-1", ["home"], {"app": "chat"})
    assert first["reference_time"] == "2025-02-01T08:00:00Z"
    assert first["external_facts"] == [
        {"content": "Nora lives in Leeds", "subject": "nora", "invalid_at": "2026-01-01T00:00:00Z"}
    ]
    assert second["content"] == "nora lives in leeds."
    assert "nested" in document.notes[0]


def test_the_mcp_servers_file_and_its_read_graph_reply_give_the_same_facts(read):
    text = (SAMPLES / "mcp-memory.jsonl").read_text()
    facts = read.facts("memory.json", text)
    assert [(fact["content"], fact["subject"], fact["subject_labels"]) for fact in facts] == [
        ("Nora Vik: Speaks Norwegian and Spanish", "Nora Vik", ["Person"]),
        ("Contoso: Founded in 1998", "Contoso", ["Company"]),
        ("Nora Vik works at Contoso.", "Nora Vik", ["Person"]),
    ]
    assert (facts[2]["relation"], facts[2]["object_labels"]) == ("works_at", ["Company"])
    *entities, relation = map(json.loads, text.splitlines())
    assert read.facts("graph.json", json.dumps({"entities": entities, "relations": [relation]})) == facts


def test_a_broken_record_names_its_line(read):
    text = (SAMPLES / "mcp-memory.jsonl").read_text() + '{"type": "relation", "relationType": "owns"}'
    assert read.error("a.jsonl", text) == "line 4: a relation needs a type and both of its ends"
