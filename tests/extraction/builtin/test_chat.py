import pytest

from app.domain.model.records import EpisodeKind

FROM_DANA = {"kind": EpisodeKind.MESSAGE, "speaker": "Dana"}


def test_i_is_the_speaker(facts_of):
    (fact,) = facts_of("Hi Ben! I work at Acme.", **FROM_DANA)
    assert (fact.text, fact.start, fact.end) == ("Dana: I work at Acme.", 8, 23)
    assert (fact.subject.name, fact.subject.labels, fact.relation) == ("Dana", ("Person",), "WORKS_AT")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My manager is Priya.", ["Dana HAS_MANAGER Priya"]),
        ("My sister Ana lives in Porto.", ["Ana IS_SISTER_OF Dana", "Ana LIVES_IN Porto"]),
        ("I love hiking and pottery.", ["Dana LOVES hiking", "Dana LOVES pottery"]),
        ("Have you tried the espresso machine, Ben?", ["Dana ASKS_ABOUT espresso machine"]),
        ("Wow! [photo: a red canoe on a lake]", ["Dana MENTIONS red canoe"]),
        ("I'm exhausted.", ["Dana MENTIONS Dana"]),
    ],
)
def test_links_a_message(links_of, text, expected):
    assert links_of(text, **FROM_DANA) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Hey Ben!",
        "Thanks so much, Maria!",
        "Good morning, Ben. How are you?",
        "Hi team, hope you are well.",
        "OK, sounds good. See you tomorrow!",
        "👍",
    ],
)
def test_small_talk_yields_nothing(facts_of, text):
    assert facts_of(text, **FROM_DANA) == ()


def test_a_transcript_names_its_speakers(facts_of):
    content = "Ann: I live in Oslo.\nBob Stone: Hi Ann! I work for Acme.\nNote: I start early."
    facts = facts_of(content, kind=EpisodeKind.MESSAGE)
    assert [(fact.subject.name, content[fact.start : fact.end]) for fact in facts] == [
        ("Ann", "I live in Oslo."),
        ("Bob Stone", "I work for Acme."),
        ("Bob Stone", "Note: I start early."),
    ]
