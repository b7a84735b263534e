import pytest

from app.domain.model.records import EpisodeKind


@pytest.mark.parametrize(
    ("turns", "last"),
    [
        (["Ann: Edith had a fall.", "Bob: She is on losartan."], "Bob: [Edith] is on losartan."),
        (
            ["Ann: Edith saw Dr Paul Okoro.", "Ann: He works in Leeds."],
            "Ann: [Dr Paul Okoro] works in Leeds.",
        ),
        (["Ann: Edith met Priya.", "Bob: She works at Acme."], "Bob: She works at Acme."),
        (["Ann: Edith called my sister.", "Bob: She works at Acme."], "Bob: She works at Acme."),
        (["Ann: Edith had a fall.", "Bob: He works at Acme."], "Bob: He works at Acme."),
        (["Ann: Acme uses Redis.", "Bob: It runs on Linux."], "Bob: It runs on Linux."),
        (["Ann: I fell.", "Bob: Ann needs help.", "Eve: She works at Acme."], "Eve: She works at Acme."),
        (
            [
                "Ann: Edith had a fall.",
                *["Bob: The bus is late.", "Eve: So is the train."] * 2,
                "Ann: She works at Acme.",
            ],
            "Ann: She works at Acme.",
        ),
        (["Ann: Dr Okoro upped her metformin. she's on losartan"], "Ann: she's on losartan"),
        (
            ["Ann: Dr Okoro called. he's stopped the lisinopril, she's on losartan"],
            "Ann: he's stopped the lisinopril, she's on losartan",
        ),
    ],
)
def test_a_pronoun_reaches_earlier_turns_only_when_one_person_fits(facts_of, turns, last):
    assert facts_of("\n".join(turns), kind=EpisodeKind.MESSAGE)[-1].text == last


@pytest.mark.parametrize("fields", [{}, {"kind": EpisodeKind.MESSAGE, "speaker": "Nora"}])
def test_the_patient_is_not_taken_for_the_doctor(facts_of, fields):
    text = "Dr Okoro upped her metformin. and he's stopped the lisinopril, she's on losartan"
    facts = facts_of(text, **fields)
    assert any("she's on losartan" in fact.text for fact in facts)
    assert not [fact for fact in facts if (fact.subject.name, fact.object.name) == ("Dr Okoro", "losartan")]
