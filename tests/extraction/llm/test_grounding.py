import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.domain.model.records import EpisodeKind
from app.domain.model.vocabulary import Vocabulary
from app.extraction.blocks.cutting import cut
from app.extraction.llm.chunks import split
from app.extraction.llm.grounding.judge import Claim, Judge
from app.extraction.llm.grounding.verdicts import grounded_summary, may_be_same, may_repeat, usable_labels
from tests.extraction.llm.known_memory import entity, fact
from tests.extraction.samples import WEDNESDAY, day, episode


def judge_of(content, vocabulary=None, earlier=(), **fields):
    [chunk] = split(cut(episode(content, **fields)), earlier, 5000)
    return Judge(chunk, WEDNESDAY, vocabulary or Vocabulary(), ())


@pytest.mark.parametrize(
    ("content", "link", "wording"),
    [
        ("Acme upgraded to Pro on a 2-year term.", "Acme|UPGRADED_TO|Pro", "Acme upgraded to Pro."),
        ("Dana works at Acme and lives in Oslo.", "Dana|LIVES_IN|Oslo", "Dana lives in Oslo."),
        ("Dana, the CTO of Acme, lives in Oslo.", "Dana|LIVES_IN|Oslo", "Dana lives in Oslo."),
        ("Dana likes tea and coffee.", "Dana|LIKES|coffee", "Dana likes coffee."),
        ("Dana left. She now works at Acme.", "Dana|WORKS_AT|Acme", "Dana works at Acme."),
        ("Dana doesn’t work at Acme.", "Dana|DOES_NOT_WORK_AT|Acme", "Dana does not work at Acme."),
        ("Acme was founded by Dana.", "Dana|FOUNDED|Acme", "Acme was founded by Dana."),
        ("Dana is Acme’s CTO.", "Dana|IS_CTO_OF|Acme", "Dana is Acme's CTO."),
        ("Dana plans to join Acme.", "Dana|PLANS_TO_JOIN|Acme", "Dana plans to join Acme."),
        ("Dana joined Acme in May.", "Dana|JOINED|Acme", "Dana joined Acme."),
        ("Will runs IT.", "Will|RUNS|IT", "Will runs IT."),
        ("Dana Lee left. Dana joined Acme.", "Dana Lee|JOINED|Acme", "Dana Lee joined Acme."),
        ("佐藤さんは東京で働いています。", "佐藤|RELATES_TO|東京", "佐藤さんは東京で働いています。"),
    ],
)
def test_what_the_passage_says_is_kept_as_worded(content, link, wording):
    judge = judge_of(content)
    [kept] = judge.facts([Claim(*link.split("|"), wording)])
    assert f"{kept.subject.name}|{kept.relation}|{kept.object.name}" == link
    assert kept.text == wording
    assert content[kept.start : kept.end] == content.split(". ")[-1]
    assert judge.rejected == []


@pytest.mark.parametrize(
    ("content", "link", "wording"),
    [
        ("Dana works at Acme.", "Dana|WORKS_AT|Initech", "Dana works at Initech."),
        ("Dana works at Acme.", "Dana|OWNS|Acme", "Dana owns Acme."),
        ("Dana does not work at Acme.", "Dana|WORKS_AT|Acme", "Dana works at Acme."),
        ("Dana no longer works at Acme.", "Dana|WORKS_AT|Acme", "Dana works at Acme."),
        ("Dana works at Acme.", "Dana|DOES_NOT_WORK_AT|Acme", "Dana does not work at Acme."),
        ("Dana hired Bob.", "Bob|HIRED|Dana", "Bob hired Dana."),
        ("Dana was hired by Bob.", "Dana|HIRED|Bob", "Dana hired Bob."),
        ("Dana works at Acme and Bob works at Beta.", "Dana|WORKS_AT|Beta", "Dana works at Beta."),
        ("Dana's brother works at Acme.", "Dana|WORKS_AT|Acme", "Dana works at Acme."),
        ("The brother of Dana works at Acme.", "Dana|WORKS_AT|Acme", "Dana works at Acme."),
        ("Dana hired Bob's sister.", "Dana|HIRED|Bob", "Dana hired Bob."),
        ("Dana moved from Oslo to Rome.", "Dana|MOVED_TO|Oslo", "Dana moved to Oslo."),
        ("Dana might join Acme.", "Dana|JOINED|Acme", "Dana joins Acme."),
        ("If Dana joins Acme, we win.", "Dana|JOINS|Acme", "Dana joins Acme."),
        ("Dana joined Acme?", "Dana|JOINED|Acme", "Dana joined Acme."),
        ("Dana sings. Acme grows.", "Dana|SINGS|Acme", "Dana sings Acme."),
        ("Acme paid INV-2024-0042.", "Acme|PAID|INV-2024", "Acme paid INV-2024."),
        ("Acme uses C++.", "Acme|USES|C", "Acme uses C."),
        ("Danae joined Acme.", "Dana|JOINED|Acme", "Dana joined Acme."),
        ("She joined Acme.", "She|JOINED|Acme", "She joined Acme."),
        ("Dana Lee left. Dana Roy joined Acme.", "Dana Lee|JOINED|Acme", "Dana Lee joined Acme."),
    ],
)
def test_what_the_passage_does_not_say_is_rejected(content, link, wording):
    judge = judge_of(content)
    assert judge.facts([Claim(*link.split("|"), wording)]) == []
    assert (judge.rejected[-1].kind, judge.rejected[-1].text) == ("fact", wording)


@pytest.mark.parametrize(
    "wording",
    [
        "Acme paid Dana $5,000 on Monday.",
        "Acme paid Dana €500 only for travel.",
        "Acme paid Dana $500.",
        "Acme gladly paid Dana $500 only for travel.",
    ],
)
def test_a_supported_link_with_other_wording_gets_the_passages_words(wording):
    judge = judge_of("Hello. Acme paid Dana $500, only for travel.")
    [kept] = judge.facts([Claim("Acme", "PAID", "Dana", wording)])
    assert (kept.text, kept.relation) == ("Acme paid Dana $500, only for travel.", "PAID")
    assert [rejection.text for rejection in judge.rejected] == [wording]


def test_an_unsupported_relation_name_is_replaced():
    judge = judge_of("Dana visited Acme.")
    [kept] = judge.facts([Claim("DANA", "OWNS", " acme\x07", "Dana visited Acme.")])
    assert (kept.subject.name, kept.relation, kept.object.name) == ("Dana", "RELATES_TO", "Acme")
    assert [rejection.text for rejection in judge.rejected] == ["Dana OWNS Acme"]


def test_the_speaker_is_the_first_person():
    judge = judge_of("I work at Acme.", speaker="Dana")
    worded, bare = judge.facts(
        [Claim("Dana", "WORKS_AT", "Acme", "Dana works at Acme."), Claim("I", "work at", "Acme")]
    )
    assert worded.text == "Dana works at Acme."
    assert (bare.subject.name, bare.text) == ("Dana", "Dana: I work at Acme.")


@pytest.mark.parametrize(
    ("turn", "fields", "text"),
    [
        ("Bob: Hi. I work at Acme.", {"kind": EpisodeKind.MESSAGE}, "Bob: I work at Acme."),
        ("Bob: Hi. I work at Acme.", {"kind": EpisodeKind.TEXT}, "Bob: I work at Acme."),
        ("Bob: Hi. I work at Acme.", {"speaker": "Dana"}, "Bob: I work at Acme."),
        ("Bob: I work at Acme.", {"kind": EpisodeKind.MESSAGE}, "Bob: I work at Acme."),
        ("[10:02] Bob: I work at Acme.", {"kind": EpisodeKind.MESSAGE}, "Bob: I work at Acme."),
        ("Bob: Hi.\nNote: I work at Acme.", {"kind": EpisodeKind.MESSAGE}, "Bob: Note: I work at Acme."),
    ],
)
def test_each_turn_of_a_transcript_has_its_own_speaker(turn, fields, text):
    judge = judge_of(f"Dana: Hello.\n{turn}", **fields)
    kept = judge.facts([Claim(name, "WORKS_AT", "Acme") for name in ("Dana", "Bob")])
    assert [(one.subject.name, one.text) for one in kept] == [("Bob", text)]


def test_an_earlier_episode_lends_a_name_only_to_a_reference():
    earlier = [episode("Dana called.")]
    assert judge_of("She joined Acme.", earlier=earlier).name("Dana") == "Dana"
    assert judge_of("Bob joined Acme.", earlier=earlier).name("Dana") is None


def test_the_ontology_supplies_preferred_names():
    vocabulary = Vocabulary(names={"big blue": "IBM", "ibm": "IBM"}, relations={"works for": "EMPLOYED_BY"})
    [kept] = judge_of("Dana works for Big Blue.", vocabulary).facts([Claim("Dana", "EMPLOYED_BY", "IBM")])
    assert (kept.relation, kept.object.name) == ("EMPLOYED_BY", "IBM")


@pytest.mark.parametrize(
    ("ending", "given", "kept", "rejections"),
    [
        ("", (day(2020, 1, 1), day(2027, 1, 1)), (None, None), 2),
        ("", (WEDNESDAY, None), (None, None), 0),
        (" in March 2024", (day(2024, 3, 17), None), (day(2024, 3, 1), None), 0),
        (" in March 2024", (day(2023, 3, 1), day(2024, 3, 31)), (None, None), 2),
        (" yesterday at 3 pm", (day(2024, 6, 11, 15), None), (day(2024, 6, 11, 15), None), 0),
        (" from 2019 to 2021", (day(2019, 1, 1), day(2021, 12, 31)), (day(2019, 1, 1), day(2022, 1, 1)), 0),
        (" until March 2024", (day(2024, 3, 1), day(2024, 3, 1)), (None, day(2024, 3, 1)), 1),
    ],
)
def test_a_date_is_kept_only_if_the_passage_names_it(ending, given, kept, rejections):
    judge = judge_of(f"Dana led Acme{ending}.")
    [dated] = judge.facts([Claim("Dana", "LED", "Acme", None, *given)])
    assert (dated.valid_at, dated.invalid_at) == kept
    assert len(judge.rejected) == rejections


@pytest.mark.parametrize(
    ("name", "stored", "same"),
    [
        ("Dana", "Dana Whitfield", True),
        ("Acme Corp.", "Acme Corporation", True),
        ("IBM", "International Business Machines", True),
        ("Dana Smith", "Dana Whitfield", False),
        ("Java", "JavaScript", False),
        ("iPhone", "iPhone 15", False),
        ("INV-2024-0042", "INV-2024-0043", False),
        ("C", "C++", False),
    ],
)
def test_only_related_names_may_be_one_entity(name, stored, same):
    assert may_be_same(name, entity(stored)) is same


@pytest.mark.parametrize(
    ("text", "repeats"),
    [
        ("Acme receives 30 days to pay.", True),
        ("Acme gets 60 days to pay.", False),
        ("Acme never gets 30 days to pay.", False),
        ("Acme might get 30 days to pay.", False),
        ("Acme gets 30 days to pay Beta.", False),
    ],
)
def test_a_repeat_adds_nothing(text, repeats):
    acme = entity("Acme")
    assert may_repeat(text, ["Acme"], fact(acme, "GETS", acme, "Acme gets 30 days to pay.")) is repeats


def test_a_summary_keeps_only_supported_sentences():
    statements = ["Dana works at Acme as an engineer.\nBob lives in Oslo.", "Dana does not drive."]
    written = "Dana works at Acme. Dana lives in Oslo. Dana drives."
    assert grounded_summary(written, statements) == (
        "Dana works at Acme.",
        ["Dana lives in Oslo.", "Dana drives."],
    )


def test_only_plain_labels_are_usable():
    assert usable_labels(["Person", "Entity", "Episodic", "Two words", "Café", "A" * 65]) == ("Person",)


_PIECES = "Dana Acme she not and , . ? 's by 5 東 \n \x07 - _ a"
_phrases = st.lists(st.sampled_from(_PIECES.split(" ")), max_size=9)


@given(content=_phrases.map(" ".join), parts=st.tuples(*[_phrases.map(" ".join) | st.just("Dana")] * 4))
def test_any_claim_ends_in_a_storable_fact_or_a_rejection(content, parts):
    judge = judge_of(content := f"Dana {content}")
    facts = judge.facts([Claim(*parts)])
    assert facts or judge.rejected
    for kept in facts:
        assert 0 <= kept.start < kept.end <= len(content)
        assert kept.subject.name.isprintable()
        assert kept.subject.name in " ".join(content.split())
