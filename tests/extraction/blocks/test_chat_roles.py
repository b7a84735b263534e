"""These tests send conversations, threads and echoes to the service."""

import json

import pytest

from tests.support.memory import ok, refused, texts

OPENAI = [
    {"role": "developer", "content": "You are Pip. You live in Oslo."},
    {"role": "user", "content": [{"type": "text", "text": "I live in Bergen."}, {"type": "image_url"}]},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "c1", "function": {"name": "weather"}}]},
    {"role": "tool", "tool_call_id": "c1", "content": '{"sky": "rain"}'},
    {"role": "assistant", "content": "Great question! I recommend the Fjellsko boots. Anything else?"},
]
ANTHROPIC = [
    OPENAI[0] | {"role": "system"},
    {"role": "user", "content": "I live in Bergen."},
    {
        "role": "assistant",
        "content": [
            {"type": "thinking", "thinking": "The user lives in Narnia."},
            {"type": "tool_use", "id": "c1", "name": "weather", "input": {}},
        ],
    },
    {
        "role": "user",
        "content": [
            {
                "type": "tool_result",
                "tool_use_id": "c1",
                "content": [{"type": "text", "text": '{"sky": "rain"}'}],
            }
        ],
    },
    OPENAI[-1],
]


def send(memory, *turns, **options):
    messages = [{"role": "user", "content": turn} if isinstance(turn, str) else turn for turn in turns]
    return memory.post("/v1/messages?wait=true", messages=messages, **options)["jobs"]


def said(jobs):
    return [sorted(set(texts(job["edges"]))) for job in jobs]


@pytest.mark.parametrize("messages", [OPENAI, ANTHROPIC], ids=["openai", "anthropic"])
def test_a_conversation_is_read_by_role(memory, messages):
    jobs = send(memory, *messages, user_id="u1", metadata={"app": "pip"})
    assert said(jobs) == [
        [],
        ["user (u1): I live in Bergen."],
        ["weather: sky = rain"],
        ["assistant: I recommend the Fjellsko boots."],
    ]
    episodes = [memory.get(f"/v1/episodes/{job['episode_uuid']}") for job in jobs]
    assert [episode["role"] for episode in episodes] == ["system", "user", "tool", "assistant"]
    assert len({episode["session_id"] for episode in episodes}) == 1
    assert {episode["metadata"]["app"] for episode in episodes} == {"pip"}
    assert "Fjellsko" in memory.search("What did you recommend?")[0]["fact"]


def test_two_users_called_user_are_two_people(memory):
    [[bergen]] = (job["edges"] for job in send(memory, "I live in Bergen.", user_id="u1"))
    [[madrid]] = (job["edges"] for job in send(memory, "I moved to Madrid.", user_id="u2"))
    assert bergen["source_entity"]["uuid"] != madrid["source_entity"]["uuid"]
    assert memory.fact(bergen)["invalid_at"] is None


def test_a_later_turn_corrects_an_earlier_one_at_the_same_reference_time(memory):
    jobs = send(memory, "I live in Bergen.", "I moved to Madrid.", reference_time="2026-01-05")
    assert [memory.fact(job["edges"][0])["status"] for job in jobs] == ["ended", "current"]


def test_a_conversation_that_is_sent_again_adds_only_its_new_turns(memory):
    first = send(memory, "I live in Bergen.", external_id="chat-1")
    again = send(memory, "I live in Bergen.", "I work at Acme.", external_id="chat-1")
    assert again[0]["uuid"] == first[0]["uuid"]
    assert len(memory.all("/v1/episodes")) == 2


def test_a_pronoun_reaches_only_its_own_sessions_turns(memory):
    send(memory, "My mum Edith Marsh is 82.", session_id="s1")
    assert said(send(memory, "She takes warfarin.", session_id="s1")) == [["user: [Edith] takes warfarin."]]
    assert said(send(memory, "She takes aspirin.", session_id="s2")) == [["user: She takes aspirin."]]


def test_messages_without_text_store_nothing(memory):
    assert send(memory, {"role": "assistant", "content": None}, "  ") == []


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"role": "wizard", "content": "Hi"}, "role"),
        ({"role": "user", "content": "x" * 200_001}, "messages[1]"),
    ],
)
def test_one_bad_message_refuses_all(memory, message, cause):
    response = memory.http.post("/v1/messages", json={"messages": [OPENAI[1], message]})
    refused(response, 422, "invalid_request")
    assert cause in response.text
    assert memory.all("/v1/episodes") == []


def test_turns_that_have_already_expired_are_refused(memory):
    response = memory.http.post("/v1/messages", json={"messages": OPENAI, "expires_at": "2000-01-01"})
    refused(response, 422, "invalid_request")
    assert "expires_at" in response.text


@pytest.mark.parametrize(
    ("field", "value"), [("external_id", "x" * 501), ("reference_time", "9999-12-31T23:59:59.999999Z")]
)
def test_a_value_that_leaves_no_room_for_the_turns_is_refused(memory, field, value):
    response = memory.http.post("/v1/messages", json={"messages": OPENAI, field: value})
    refused(response, 422, "invalid_request")
    assert field in response.text


def test_our_own_prompts_make_no_facts_when_they_are_echoed(memory):
    send(memory, 'Dana Ortiz works at Acme, the "best" firm.', session_id="s")
    memory.add("Acme must be paid by transfer.", source="approved_rule")
    recalled = memory.post("/v1/recall", query="Acme")
    context = memory.post("/v1/context", query="Acme", session_id="s")["system_prompt"]
    [prompt] = [value for value in recalled.values() if str(value).startswith("Relevant memory:")]
    assert "Recent turns:" in context
    for echo in (prompt, context, " ".join(prompt.split())):
        assert said(send(memory, f"{echo}\nI live in Bergen.")) == [["user: I live in Bergen."]]
    assert said(send(memory, {"role": "tool", "content": json.dumps(recalled)})) == [[]]


@pytest.mark.parametrize("together", [True, False])
def test_a_quoted_reply_makes_facts_only_if_it_is_new(memory, together):
    first = "From: Ana Ruiz <ana@gmail.com>\nSubject: Flat\n\nI live in Oslo and work at Acme."
    reply = (
        "From: Ben Holt <ben@gmail.com>\nSubject: Re: Flat\n\nThe flat is free.\n\n"
        "Ana Ruiz wrote:\n> I live in Oslo and work at Acme.\n> I do not work at Acme."
    )
    episodes = [{"content": first}, {"content": reply}]
    job = memory.add_all(episodes)[1] if together else [memory.add(**episode) for episode in episodes][1]
    assert said([job]) == [
        ["Ben Holt, quoting Ana Ruiz, re Flat: I do not work at Acme.", "Ben Holt: The flat is free."]
    ]


def test_a_job_warns_of_a_secret_without_quoting_it(memory):
    [plain, secret] = send(memory, "I forgot my password.", "My password is Tr0ub4dor&3x.")
    assert plain["warnings"] == []
    [warning] = ok(memory.http.get(f"/v1/jobs/{secret['uuid']}"))["warnings"]
    assert "password" in warning
    assert "Tr0ub4dor" not in warning


@pytest.mark.parametrize("together", [True, False])
def test_mum_is_the_one_whom_the_same_user_named(memory, together):
    turns = [
        ("u1", "I look after my mum, Edith."),
        ("u1", "Mum moved to Leeds."),
        ("u1", "Her mum lives in York."),
        ("u2", "Mum moved to Hull."),
    ]
    episodes = [{"content": text, "speaker": "user", "user_id": user} for user, text in turns]
    jobs = memory.add_all(episodes) if together else [memory.add(**episode) for episode in episodes]
    assert said(jobs[1:]) == [
        ["user (u1): Mum [Edith] moved to Leeds."],
        ["user (u1): Her mum lives in York."],
        ["user (u2): Mum moved to Hull."],
    ]
    assert jobs[1]["edges"][0]["source_entity"]["name"] == "Edith"


def test_a_listener_is_not_taken_for_a_relative(memory):
    turns = [("Ana", "I miss my dad, Sam."), ("Sam", "Where is he?"), ("Ana", "Dad moved to Leeds.")]
    jobs = memory.add_all({"content": text, "speaker": who, "session_id": "s"} for who, text in turns)
    assert said(jobs[2:]) == [["Ana: Dad moved to Leeds."]]
