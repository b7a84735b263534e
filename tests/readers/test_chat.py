import json

import pytest

from app.readers.reading import Format

ASKED, ANSWERED = "I moved to Oslo.", "Noted."
TURNS = [{"role": "user", "content": ASKED}, {"role": "assistant", "content": ANSWERED}]


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def node(role, text, parent):
    content = {"content_type": "text", "parts": [text]}
    return {"parent": parent, "message": {"author": {"role": role, "name": None}, "content": content}}


SHAPES = {
    "list": json.dumps(TURNS, indent=2),
    "lines": lines(*TURNS),
    "wrapper": lines({"model": "m", "messages": [{"role": "system", "content": "Be brief."}, *TURNS]}),
    "speakers": lines({"Speaker": "user", "Text": ASKED}, {"Speaker": "assistant", "Text": ANSWERED}),
    "from and value": lines(
        [{"conversations": [{"from": "user", "value": ASKED}, {"from": "assistant", "value": ANSWERED}]}]
    ),
    "parts": lines(
        {
            "role": "user",
            "content": [{"type": "text", "text": ASKED}, {"type": "image_url", "image_url": {}}],
        },
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "user", "content": [{"type": "tool_result", "content": "42"}]},
        {"role": "assistant", "parts": [{"text": "Hmm.", "thought": True}, {"text": ANSWERED}]},
    ),
    "envelopes": lines(*({"type": "event", "message": turn} for turn in TURNS)),
    "tree": lines(
        {
            "current_node": "c",
            "mapping": {
                "root": {"message": None},
                "a": node("user", ASKED, "root"),
                "b": node("assistant", "A reply that was replaced.", "a"),
                "c": node("assistant", ANSWERED, "a"),
            },
        }
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_common_shapes_give_the_same_turns(read, shape):
    episodes = read.episodes("talk.json", SHAPES[shape])
    assert [(e["kind"], e["session_id"], e["speaker"], e["content"]) for e in episodes] == [
        ("message", "talk", "user", ASKED),
        ("message", "talk", "assistant", ANSWERED),
    ]
    assert episodes == read.episodes("talk.json", SHAPES["list"])


def test_what_is_left_out_is_reported(read):
    assert read.document("a.json", SHAPES["wrapper"]).notes == ["left out system and tool messages: 1"]
    assert read.document("a.json", SHAPES["parts"]).notes == [
        "left out parts that are not text: 3",
        "left out turns without text: 2",
    ]


def test_names_times_and_sessions_are_kept(read):
    turn = {"role": "user", "name": "Dana", "content": ASKED, "createdAt": 1742774400}
    (episode,) = read.episodes("a.json", lines({"id": "call-7", "messages": [turn]}))
    assert (episode["speaker"], episode["session_id"]) == ("Dana", "call-7")
    assert episode["reference_time"] == "2025-03-24T00:00:00Z"


def test_equal_turns_are_all_kept_and_appending_changes_no_id(read):
    yes = {"speaker": "Dana", "text": "Yes."}
    first = read.values("external_id", "a.jsonl", lines(yes, yes, yes))
    assert len(set(first)) == 3
    assert read.values("external_id", "moved.jsonl", lines(yes, yes, yes, yes))[:3] == first


def test_conversations_in_one_file_keep_apart(read):
    talks = [
        {"messages": [{"role": "assistant", "content": q}, {"role": "user", "content": "Yes."}]} for q in "AB"
    ]
    assert read.values("session_id", "a.jsonl", lines(*talks)) == ["a", "a", "a-2", "a-2"]
    assert len(set(read.values("external_id", "a.jsonl", lines(*talks)))) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lines(*TURNS) + '{"role": "user", "cont', "line 3, column 18: not valid JSON"),
        ('{"role": "user", "content": "A", "content": "B"}', 'line 1: an object has the key "content" twice'),
        ('[{"role": "user", "content": "A", "time": "03/04/2025"}]', "item 1: day and month are ambiguous"),
        ('[{"role": "user", "content": "\\ud83d"}]', "item 1: content"),
        ('{"plan": "Enterprise"}', "line 1: it has no content, text or messages"),
        ("[" * 100_000, "line 1: the JSON is nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_names_its_place(read, text, message):
    assert read.error("a.json", text).startswith(message)


def test_records_of_facts_are_not_taken_for_turns(read):
    record = {"content": "Acme pays by card.", "valid_at": "2025-03-04", "source": "user"}
    assert "who speaks" in read.error("a.json", lines(record))


def test_other_json_is_stored_as_it_is_when_asked(read):
    episodes = read.episodes("a.json", '[{"name": "Acme"}, {"name": "Globex"}]', format=Format.JSON)
    assert [(e["kind"], e["content"]) for e in episodes] == [
        ("json", '{"name": "Acme"}'),
        ("json", '{"name": "Globex"}'),
    ]
