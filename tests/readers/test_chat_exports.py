import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from app.readers.reading import DateOrder
from tests.readers.made import SAMPLES, turns, zipped

SLACK = {
    "users.json": json.dumps([{"id": "U02BBB", "name": "omar", "profile": {"real_name": "Omar Haddad"}}]),
    "channels.json": json.dumps([{"id": "C1", "name": "general", "topic": {"value": "Work"}}]),
    "general/2023-03-14.json": (SAMPLES / "slack-day.json").read_text(),
    "quiet/2023-03-14.json": '[{"type": "message", "subtype": "channel_join", "ts": "1.0"}]',
}
SLACK_TURNS = [
    ("Nora Vik", "I manage the R&D budget with Omar Haddad.", "user", "U01AAA", "general"),
    ("bot", "Build 88 failed.", "tool", None, "general"),
]


def test_telegram_keeps_every_span(read):
    assert turns(read.sample("telegram-links.json"), "reference_time") == [
        ("Nora Vik", "Please do not pay Contoso.", "2023-03-14T09:05:00Z"),
        ("Omar Haddad", "My address is omar@example.org", "2023-03-14T09:06:00Z"),
    ]


def test_a_whole_telegram_account_is_read_and_a_forward_is_a_quotation(read):
    said = {"id": 2, "type": "message", "date": "2023-03-14T10:05:00", "from": "Nora", "from_id": "user7"}
    link = {"type": "text_link", "text": "here", "href": "https://example.org"}
    messages = [
        {"id": 1, "type": "service", "date": said["date"], "actor": "Nora", "text": ""},
        said | {"text": ["I moved ", link], "forwarded_from": "Omar"},
    ]
    document = read.document(
        "result.json", json.dumps({"chats": {"list": [{"id": 5, "messages": messages}]}})
    )
    assert turns(document, "user_id") == [
        ("Nora", "Omar wrote:\n> I moved here (https://example.org)", "user7")
    ]
    assert document.notes == ["left out notices: 1"]


@pytest.mark.parametrize("name", ["whatsapp-android.txt", "whatsapp-ios.txt"])
def test_whatsapp_gives_turns_with_speakers_and_times(read, name):
    found = turns(read.sample(name), "user_id", "role", "reference_time")
    assert [(*turn[:-1], turn[-1][:16]) for turn in found[1:3]] == [
        ("Omar Haddad", "I work at Contoso", "Omar Haddad", "user", "2023-03-14T09:06"),
        ("Nora Vik", "I moved to Madrid yesterday.", "Nora Vik", "user", "2023-06-20T18:40"),
    ]
    assert len(found) == 4


@pytest.mark.parametrize(
    "stamp",
    [
        "3/14/23, 9:05\u202fPM - ",
        "14.03.23, 21:05 - ",
        "14/3/2023, 9:05 p. m. - ",
        "14/03/2023 à 21:05 - ",
        "2023-03-14 21:05 - ",
        "\u200e[3/14/23, 9:05:00\u202fPM] ~\u202f",
        "[14.3.2023 klo 21.05.00] ",
        "[9:05 PM, 3/14/2023] ",
        "[2023/3/14 下午9:05:00] ",
    ],
)
def test_whatsapp_is_read_in_each_phones_own_way(read, stamp):
    document = read.document("a.txt", f"{stamp}Nora: Note: two\nlines", timezone=ZoneInfo("America/New_York"))
    assert turns(document, "reference_time") == [("Nora", "Note: two\nlines", "2023-03-14T21:05:00-04:00")]


def test_what_whatsapp_wrote_itself_is_left_out_with_a_note(read):
    lines = [
        "Messages and calls are end-to-end encrypted.",
        'Nora changed the subject to "Trip: Oslo"',
        "Team: \u200eNora created this group",
        "Nora: <Media omitted>",
        "Nora: IMG-1.jpg (file attached)\nOur new office",
        "Nora: The receipt \u200e<attached: 1.jpg>",
        "Nora: At nine <This message was edited>",
    ]
    document = read.document("a.txt", "".join(f"14/03/2023, 09:05 - {line}\n" for line in lines))
    assert [text for _, text in turns(document)] == ["Our new office", "The receipt", "At nine"]
    assert document.notes == ["left out notices and media: 7"]


def test_a_title_or_a_fence_around_a_whatsapp_chat_changes_no_turn(read):
    chat = (SAMPLES / "whatsapp-ios.txt").read_text()
    clean = turns(read.document("a.txt", chat), "reference_time")
    assert turns(read.document("a.txt", f"```txt\n{chat}```\n"), "reference_time") == clean
    titled = turns(read.document("a.txt", f"Team chat\n\n{chat}"), "reference_time")
    assert titled == [(None, "Team chat", None), *clean]


def test_styled_spans_are_kept_in_any_transcript(read):
    turn = {"speaker": "Nora", "text": ["Do ", {"type": "bold", "text": "not"}, " pay."]}
    assert read.values("content", "a.json", json.dumps([turn])) == ["Do not pay."]


@pytest.mark.parametrize(
    "more", [{"memory": "x"}, {"timestamp_ms": 1}, {"type": "message", "ts": 1678784700}]
)
def test_a_transcript_is_not_taken_for_an_export_that_shares_a_key(read, more):
    said = [{"role": "user", "content": "Hi"} | more]
    for value in (said, {"messages": said, "entities": [{"entityType": "person"}]}):
        assert turns(read.document("a.json", json.dumps(value))) == [("user", "Hi")]


def test_a_whatsapp_date_that_could_be_two_is_not_guessed(read):
    chat = "03/04/25, 09:05 - Nora: Hi"
    assert "line 1: day and month are ambiguous" in read.error("a.txt", chat)
    assert read.values("reference_time", "a.txt", chat, date_order=DateOrder.MDY) == ["2025-03-04T09:05:00Z"]


@pytest.mark.parametrize("line", ["[2023-03-14 09:05:11] ERROR: disk full", "14/03/2023, 09:05 - Called Bo."])
def test_a_log_or_a_diary_is_not_taken_for_a_chat(read, line):
    assert turns(read.document("a.txt", line)) == [(None, line)]


def test_captions_are_dated_from_the_start_of_the_recording(read):
    start = datetime.fromisoformat("2025-03-04T09:00:00+01:00")
    assert turns(read.sample("teams.vtt", reference_time=start), "reference_time") == [
        ("Nora Vik", "I manage the Contoso account.", "2025-03-04T09:00:02.100000+01:00"),
        ("Omar Haddad", "I moved to Leeds.", "2025-03-04T09:00:05.400000+01:00"),
    ]
    undated = read.sample("teams.vtt")
    assert undated.episodes[1]["name"] == "Said at 00:00:05"
    assert "--reference-time" in undated.notes[0]


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (["Nora: I run", "Nora: R&amp;D.", "Dr. Bo: Yes."], [("Nora", "I run R&D."), ("Dr. Bo", "Yes.")]),
        (["<v Nora>Ready?</v>\n<v Bo>Yes.</v>"], [("Nora", "Ready?"), ("Bo", "Yes.")]),
        (
            ["we sell", "we sell\n<00:00:01.000><c>boats</c>", "Note: in Oslo"],
            [(None, "we sell boats Note: in Oslo")],
        ),
    ],
)
def test_cues_are_joined_into_turns(read, cues, expected):
    vtt = "WEBVTT\n\n" + "".join(f"00:00:01.000 --> 00:00:02.000\n{cue}\n\n" for cue in cues)
    srt = "".join(f"{n}\n00:00:01,000 --> 00:00:02,000\n{cue}\n\n" for n, cue in enumerate(cues, 1))
    assert turns(read.document("a.vtt", vtt)) == turns(read.document("a.srt", srt)) == expected


def test_a_broken_cue_is_refused(read):
    assert "malformed" in read.error("a.vtt", "WEBVTT\n\n00:01 --> soon\n<v Nora>Hello</v>\n")


def test_messenger_is_put_in_order_and_its_accents_are_repaired(read):
    assert turns(read.sample("messenger.json"), "reference_time") == [
        ("Nora Vik", "I live in Bergen.", "2023-03-14T09:05:00Z")
    ]
    name, text = (each.encode().decode("latin-1") for each in ("Zoë", "Voilà"))
    newest_first = [
        {"sender_name": name, "timestamp_ms": 1678784800000, "content": text},
        {"sender_name": "Bo", "timestamp_ms": 1678784700000, "content": "Hi"},
    ]
    assert turns(read.document("a.json", json.dumps({"messages": newest_first}))) == [
        ("Bo", "Hi"),
        ("Zoë", "Voilà"),
    ]


def test_a_day_of_slack_has_names_and_plain_text_and_says_what_it_lacks(read):
    document = read.sample("slack-day.json")
    assert turns(document) == [
        ("Nora Vik", "I manage the R&D budget with U02BBB."),
        ("bot", "Build 88 failed."),
    ]
    assert "users.json" in document.notes[0]
    assert document.notes[1] == "left out notices: 1"


def test_slacks_links_and_a_bots_cards_become_text(read):
    text = "See <https://example.org/a|the plan> in <#C1|ops>, <!here> &amp;lt; <mailto:a@b.org|a@b.org>"
    card = {"title": "Disk full", "fields": [{"title": "Host", "value": "db-1"}]}
    messages = [{"user": "U1", "text": text}, {"bot_id": "B1", "username": "Pager", "attachments": [card]}]
    day = json.dumps([{"type": "message", "ts": "1678784700.1"} | each for each in messages])
    assert turns(read.document("a.json", day)) == [
        ("U1", "See the plan (https://example.org/a) in #ops, @here &lt; a@b.org"),
        ("Pager", "Disk full\nHost: db-1"),
    ]


def test_a_slack_export_is_read_as_a_folder_and_as_an_archive(read):
    day, folder = read.folder_of(SLACK)
    archive = read.document("slack.zip", zipped({f"Acme/{name}": text for name, text in SLACK.items()}))
    for document in (day, archive):
        assert turns(document, "role", "user_id", "session_id") == SLACK_TURNS
    assert (folder.error, folder.notes) == (
        None,
        ["left out files that hold no chat: 3, such as channels.json"],
    )
    assert [each["external_id"] for each in day.episodes] == [
        each["external_id"] for each in archive.episodes
    ]


def test_chatgpts_marks_are_removed_but_not_the_names_in_them(read):
    assert turns(read.sample("chatgpt-citation-marks.json"), "role") == [
        ("user", "Where is Contoso based?", "user"),
        ("assistant", "Contoso is based in Oslo.", "assistant"),
    ]
    marked = 'Visit \ue200entity\ue202["city","Oslo",0]\ue201【4†source】 \ue200cite\ue202turn0search1\ue201.'
    assert read.values("content", "a.json", json.dumps([{"role": "assistant", "content": marked}])) == [
        "Visit Oslo."
    ]


def test_claudes_attachments_are_documents_of_the_conversation(read):
    assert turns(read.sample("claude-attachment.json"), "role", "name", "session_id") == [
        ("user", "Here are my notes.", "user", "claude-attachment.json", "c1"),
        (None, "Nora Vik manages the Contoso account.", None, "paste.txt", "c1"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "note"),
    [
        ("claude-one-empty-chat.json", "I live in Bergen.", "left out empty conversations: 1"),
        ("claude-code-session.jsonl", "We use PostgreSQL.", "left out records that are not turns: 1"),
    ],
)
def test_an_empty_chat_or_a_summary_line_refuses_nothing(read, name, text, note):
    document = read.sample(name)
    assert (turns(document), document.notes) == ([("user", text)], [note])


def test_a_turn_keeps_the_id_that_the_first_release_gave_it(read):
    turn = {"role": "human", "content": "I moved.", "timestamp": "2025-03-04T22:30:00-04:00"}
    (episode,) = read.episodes("a.json", json.dumps([turn]))
    assert episode["external_id"] == "ingest:e8936462795419e597282886c9dab860"
    assert (episode["role"], episode["reference_time"]) == ("user", turn["timestamp"])
